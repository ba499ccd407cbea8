#include "server/service/coordinator.h"

#include <grpcpp/grpcpp.h>

#include "common/base/process.h"
#include "common/link/channel.h"
#include "server/service/services.h"

namespace covey {
namespace {

std::shared_ptr<grpc::ServerCredentials> MutualTls(const Authority& authority) {
  // Enrolment has no certificate to show, so each other call checks that there is one.
  grpc::SslServerCredentialsOptions options(GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
  const Key key = Key::Generate();
  options.pem_root_certs = authority.certificate().Pem();
  options.pem_key_cert_pairs.push_back({key.Pem(), authority.CertifyCoordinator(key).Pem()});
  return grpc::SslServerCredentials(options);
}

}  // namespace

void RunCoordinator(const Path& folder, std::string listen, const std::function<void()>& wait) {
  const Authority authority(folder);
  const FileLock lock(folder / "lock",
                      fmt::format("another covey-server already runs in {}; stop it first", folder.string()));
  if (listen.empty()) {
    const auto [host, port] = Address::Parse(authority.address());
    const bool loopback = host == "localhost" || host == "::1" || host.starts_with("127.");
    listen = loopback ? authority.address() : fmt::format("[::]:{}", port);
  }
  Address::Parse(listen);
  Store store(Authority::State(folder));

  grpc::ServerBuilder builder;
  // Otherwise two coordinators would share a port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kPingInterval.count());
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingInterval.count());
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 500);
  builder.AddListeningPort(listen, MutualTls(authority));
  Hub hub(store, builder);
  AnalystService analysts(authority, store, hub);
  EnrolmentService enrolment(authority, store);
  BanditDesk desk(folder / "bandits.db", store, hub);
  ApplicationService applications(store, desk);
  BanditAdminService bandits(store, desk);
  builder.RegisterService(&analysts)
      .RegisterService(&enrolment)
      .RegisterService(&applications)
      .RegisterService(&bandits);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 16);

  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) {
    Fail(
        "cannot listen on {}: the port is taken, or the address is not this machine's; stop what uses it, or choose "
        "another with --listen",
        listen);
  }
  hub.Start({std::bind_front(&BanditDesk::OnOnline, &desk), std::bind_front(&BanditDesk::OnSyncWanted, &desk)});
  LogInfo("listening on " + listen);
  wait();
  server->Shutdown(std::chrono::system_clock::now());
  hub.Stop();
  LogInfo("stopped");
}

}  // namespace covey
