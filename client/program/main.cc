// covey-client, the owner's daemon and its commands.
#include <absl/cleanup/cleanup.h>
#include <malloc.h>

#include <csignal>
#include <future>

#include "client/bandit/sockets.h"
#include "client/daemon/daemon.h"
#include "client/daemon/join.h"
#include "client/program/commands.h"
#include "common/base/quoting.h"
#include "common/base/resources.h"
#include "common/link/service.h"

namespace covey {
namespace {

struct RunOptions : ServiceOptions {
  Sockets::Options sockets;
  int threads = 0;
  size_t memory = 0;
};

void RunDaemon(const RunOptions& options) {
  const StopSignals signals;
  // Fixed, so that glibc does not raise them and keep what a large job has freed.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 20);
  CapResources(options.threads, options.memory);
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
    const absl::Cleanup wake = [] { kill(getpid(), SIGTERM); };
    StayLinked(home, owner, options.ping, stop.get_token());
  });
  signals.Wait();
  stop.request_stop();
  link.get();
  LogInfo("stopped");
}

void RunJoin(const Joining& joining) {
  const auto [name, before] = JoinFederation(joining);
  const Policy policy = Policy::Read(Home(joining.folder).policy());
  fmt::print("{} as {}. ", before ? "Already joined" : "Joined", Printable(name));
  if (policy.columns.names.empty()) {
    fmt::print("Nothing is shared until you run `covey-client share TABLE --dir {}`.\n",
               ShellWord(joining.folder.string()));
  } else {
    fmt::print("It shares {}.\n", Printable(Listing(policy.tables.names)));
  }
  if (!before && FileLock::IsHeld(Home(joining.folder).daemon_lock()))
    fmt::print("Restart the daemon that runs there, so that it dials the coordinator.\n");
  if (!joining.policy.empty() && Policy::Read(joining.policy).Hash() != policy.Hash()) {
    LogWarning(fmt::format("the policy is kept, though it differs from {}; to change it, copy that over {}",
                           joining.policy.string(), Home(joining.folder).policy().string()));
  }
}

void DefineClientCommands(CLI::App& app) {
  const auto [join, of_join] = AddCommand<Joining>(app, "join", "Enrol with a token from `covey invite`", RunJoin);
  join->add_option("token", of_join->token, "The token")->envname("COVEY_TOKEN")->required();
  AddHomeOption(*join, of_join->folder);
  join->add_option("--db", of_join->data, "The SQLite file that holds your data")->required();
  join->add_option("--name", of_join->name, "This owner's name, if the token is for a fleet");
  join->add_option("--policy", of_join->policy, "A policy file to start with, which says what is shared");
  join->add_option("--proxy", of_join->proxy, "An HTTP proxy for this and every later link: http://HOST:PORT");

  const auto [run, of_run] = AddService(app, "Serve the federation and the application until stopped", RunDaemon);
  run->add_option("--socket", of_run->sockets.socket, "Where the application's socket goes; by default, DIR/app.sock");
  run->add_option("--socket-group", of_run->sockets.group, "A group whose members may use that socket");
  run->add_option("--threads", of_run->threads,
                  "The most threads that compute at one time; by default, one for each core")
      ->check(CLI::Range(1, 4096));
  run->add_option("--memory", of_run->memory, "The memory past which a job is refused, such as 512MB")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description("SIZE"))
      ->check([](const std::string& bytes) { return std::stod(bytes) < 48 << 20 ? "it must be at least 48MB" : ""; });

  DefineBanditCommands(app);
  DefineImportCommand(app);
  DefinePolicyCommands(app);
  DefineAuditCommands(app);
  DefineHealthCommands(app);
}

}  // namespace
}  // namespace covey

int main(int argc, char** argv) {
  return covey::RunProgram("covey-client", "Covey's daemon for a data owner", argc, argv, covey::DefineClientCommands);
}
