#include "server/program/coordinator.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include "common/base/clock.h"
#include "common/base/process.h"
#include "common/link/channel.h"
#include "server/api/enrolment.h"
#include "server/api/services.h"
#include "server/web/dashboard.h"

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

Address DefaultListener(const Authority& authority) {
  const std::vector<Address> addresses = Map(authority.addresses(), Address::Parse);
  return std::ranges::all_of(addresses, &Address::IsLoopback) ? addresses[0] : Address{"::", addresses[0].port};
}

}  // namespace

void RunCoordinator(const CoordinatorOptions& options) {
  const StopSignals signals;
  AllowManyFiles();
  const Path& folder = options.folder;
  const Authority authority(folder);
  const FileLock lock(folder / "lock",
                      fmt::format("another covey-server already runs in {}; stop it first", folder.string()));
  const std::string listen = options.listen.value_or(DefaultListener(authority)).Text();
  Store store(Authority::State(folder));
  if (const auto made = store.TakeBackupMark()) {
    LogWarning(fmt::format(
        "this folder was restored from a backup of {} UTC; repeat any invitations and revocations since then",
        Timestamp(*made)));
  }
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();

  grpc::ServerBuilder builder;
  // Otherwise two coordinators would share a port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, Milliseconds(options.ping));
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, Milliseconds(kCoordinatorsPatience));
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 500);
  builder.AddListeningPort(listen, MutualTls(authority));
  Hub hub(store, builder);
  JobBoard jobs(store, hub);
  BanditDesk desk(Authority::Bandits(folder), store, hub);
  Dashboard dashboard({store, hub, jobs, desk}, options.dashboard);
  AnalystService analysts(authority, store, hub, jobs, std::bind_front(&Dashboard::LogIn, &dashboard));
  EnrolmentService enrolment(authority, store, hub);
  ApplicationService applications(store, desk);
  BanditAdminService bandits(store, desk);
  builder.RegisterService(&analysts)
      .RegisterService(&enrolment)
      .RegisterService(&applications)
      .RegisterService(&bandits);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 16);

  // Before any call can ask for them.
  jobs.Resume();
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) {
    Fail(
        "cannot listen on {}: the port is taken, or the address is not this machine's; stop what uses it, or choose "
        "another with --listen",
        listen);
  }
  JobStore(store).CountStart();
  hub.Start({std::bind_front(&BanditDesk::OnOnline, &desk), std::bind_front(&BanditDesk::OnSyncWanted, &desk)});
  LogInfo("listening on " + listen);
  signals.Wait();
  jobs.Suspend();
  server->Shutdown(std::chrono::system_clock::now());
  hub.Stop();
  LogInfo("stopped");
}

}  // namespace covey
