#include "client/bandit/sockets.h"

#include <fcntl.h>
#include <grp.h>
#include <grpcpp/grpcpp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/link/status.h"
#include "covey/v1/application.grpc.pb.h"
#include "covey/v1/bandit.grpc.pb.h"

namespace covey {
namespace {

Path FolderOf(const Path& socket) { return std::filesystem::absolute(socket).parent_path(); }

// A socket's path may have only 107 bytes, so it is reached through its open folder.
std::string SocketAddress(const Descriptor& folder, const Path& socket) {
  return fmt::format("unix:/proc/self/fd/{}/{}", folder.get(), socket.filename().string());
}

}  // namespace

class DeviceService final : public v1::Bandits::Service {
 public:
  explicit DeviceService(Device& device) : device_(device) {}

  grpc::Status Choose(grpc::ServerContext* /*context*/, const v1::ChooseRequest* request,
                      v1::ChooseReply* reply) override {
    return StatusOf([&] { *reply = device_.Choose(*request); });
  }
  grpc::Status Reward(grpc::ServerContext* /*context*/, const v1::RewardRequest* request,
                      v1::RewardReply* reply) override {
    return StatusOf([&] { *reply = device_.Reward(*request); });
  }

 private:
  Device& device_;
};

class DeviceAdmin final : public v1::BanditAdmin::Service {
 public:
  explicit DeviceAdmin(Device& device) : device_(device) {}

  grpc::Status Manage(grpc::ServerContext* /*context*/, const v1::BanditCommand* command,
                      v1::BanditReports* reports) override {
    return StatusOf([&] { *reports = device_.Manage(*command); });
  }

 private:
  Device& device_;
};

class Sockets::Listener {
 public:
  Listener(const Path& socket, Device& device, bool with_commands)
      // Binding would unlink another daemon's socket.
      : lock_(socket.string() + ".lock",
              fmt::format("another covey-client serves {}; choose another --socket", socket.string())),
        folder_(FolderOf(socket), O_PATH),
        service_(device),
        admin_(device) {
    grpc::ServerBuilder builder;
    builder.AddListeningPort(SocketAddress(folder_, socket), grpc::InsecureServerCredentials())
        .RegisterService(&service_);
    // Otherwise a thread is started and ended for each call.
    builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 16);
    if (with_commands) builder.RegisterService(&admin_);
    const mode_t mask = umask(0177);
    server_ = builder.BuildAndStart();
    umask(mask);
    if (!server_)
      Fail("cannot listen on {}; check that its folder can be written, and that no other file has that name",
           socket.string());
  }
  ~Listener() { server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1)); }

 private:
  FileLock lock_;
  Descriptor folder_;
  DeviceService service_;
  DeviceAdmin admin_;
  std::unique_ptr<grpc::Server> server_;
};

Sockets::Sockets(const Home& home, Device& device, const Options& options) {
  if (!options.group.empty() && options.socket.empty()) {
    Fail<UsageError>(
        "another user cannot reach into {}; with --socket-group, also give --socket, in a folder that they can",
        home.folder().string());
  }
  const Path socket = options.socket.empty() ? home.application_socket() : options.socket;
  application_ = std::make_unique<Listener>(socket, device, /*with_commands=*/false);
  commands_ = std::make_unique<Listener>(home.command_socket(), device, /*with_commands=*/true);
  if (options.group.empty()) return;
  const group* entry = getgrnam(options.group.c_str());
  if (entry == nullptr)
    Fail("there is no group {}; make it with groupadd, and add this user and the application's", options.group);
  if (chown(socket.c_str(), -1, entry->gr_gid) != 0 || chmod(socket.c_str(), 0660) != 0)
    FailOn("give the group " + options.group, socket);
}

Sockets::~Sockets() = default;

SocketClient::SocketClient(const Path& socket) : folder_(FolderOf(socket), O_PATH) {
  // Otherwise it could be given a connection to whichever folder had this descriptor's number before.
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  channel_ = grpc::CreateCustomChannel(SocketAddress(folder_, socket), grpc::InsecureChannelCredentials(), arguments);
  address_ = "unix:" + socket.string();
}

}  // namespace covey
