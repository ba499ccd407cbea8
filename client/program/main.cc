// covey-client, the owner's daemon and its commands.
#include <csignal>
#include <future>

#include "client/daemon/daemon.h"
#include "client/program/commands.h"

namespace covey {
namespace {

void RunDaemon(const Path& folder) {
  const StopSignals signals;
  const Home home(folder);
  if (!std::filesystem::exists(home.profile())) {
    Fail("{} has not joined a federation; run `covey-client join` with a token from `covey invite`", folder.string());
  }
  const FileLock lock(folder / "lock", fmt::format("another covey-client already runs in {}; stop it first", folder.string()));
  Policy::Read(home.policy());
  Owner owner(home);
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
  const auto [join, of_join] = AddHomeCommand<Join>(app, "join", "Enrol with a token from `covey invite`", [](const Join& options) {
    const std::string name = JoinFederation(options.token, options.folder, options.data);
    fmt::print("Joined as {}. Nothing is shared until you run `covey-client share TABLE --dir {}`.\n", Printable(name),
               ShellWord(options.folder.string()));
  });
  join->add_option("token", of_join->token, "The token")->required();
  join->add_option("--db", of_join->data, "The SQLite file that holds your data")->required();

  AddHomeCommand<HomeOptions>(app, "run", "Serve the federation until stopped", [](const auto& options) { RunDaemon(options.folder); });
  DefineImportCommand(app);
  DefinePolicyCommands(app);
  DefineAuditCommands(app);
}

}  // namespace
}  // namespace covey

int main(int argc, char** argv) {
  return covey::RunProgram("covey-client", "Covey's daemon for a data owner", argc, argv, covey::DefineClientCommands);
}
