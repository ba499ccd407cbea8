// covey-client, the owner's daemon and its commands.
#include <csignal>
#include <future>

#include "client/bandit/sockets.h"
#include "client/daemon/daemon.h"
#include "client/program/commands.h"

namespace covey {
namespace {

struct RunOptions : HomeOptions {
  Sockets::Options sockets;
};

void RunDaemon(const RunOptions& options) {
  const StopSignals signals;
  const Home home(options.folder);
  std::optional<FileLock> starting(home.turn_lock());
  const FileLock lock(home.daemon_lock(),
                      fmt::format("another covey-client already runs in {}; stop it first", home.folder().string()));
  Policy::Read(home.policy());
  Device device(home);
  const Sockets sockets(home, device, options.sockets);
  starting.reset();
  if (!std::filesystem::exists(home.profile())) {
    LogInfo("serving this device's own bandits; it has joined no federation");
    signals.Wait();
    return;
  }
  Owner owner(home, device);
  std::stop_source stop;
  std::future<void> link = std::async(std::launch::async, [&] {
    // However the link ends, the wait for a signal ends too.
    const std::shared_ptr<void> wake(nullptr, [](void*) { kill(getpid(), SIGTERM); });
    StayLinked(home, owner, stop.get_token());
  });
  signals.Wait();
  stop.request_stop();
  link.get();
  LogInfo("stopped");
}

void DefineClientCommands(CLI::App& app) {
  struct Join : HomeOptions {
    std::string token;
    Path data;
  };
  const auto [join, of_join] =
      AddHomeCommand<Join>(app, "join", "Enrol with a token from `covey invite`", [](const Join& options) {
        const std::string name = JoinFederation(options.token, options.folder, options.data);
        fmt::print("Joined as {}. Nothing is shared until you run `covey-client share TABLE --dir {}`.\n",
                   Printable(name), ShellWord(options.folder.string()));
      });
  join->add_option("token", of_join->token, "The token")->required();
  join->add_option("--db", of_join->data, "The SQLite file that holds your data")->required();

  const auto [run, of_run] =
      AddHomeCommand<RunOptions>(app, "run", "Serve the federation and the application until stopped", RunDaemon);
  run->add_option("--socket", of_run->sockets.socket, "Where the application's socket goes; by default, DIR/app.sock");
  run->add_option("--socket-group", of_run->sockets.group, "A group whose members may use that socket");

  DefineBanditCommands(app);
  DefineImportCommand(app);
  DefinePolicyCommands(app);
  DefineAuditCommands(app);
}

}  // namespace
}  // namespace covey

int main(int argc, char** argv) {
  return covey::RunProgram("covey-client", "Covey's daemon for a data owner", argc, argv, covey::DefineClientCommands);
}
