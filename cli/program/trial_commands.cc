#include "cli/demo/demo.h"
#include "cli/program/commands.h"
#include "cli/sim/simulation.h"
#include "common/base/quoting.h"

namespace covey {
namespace {

struct SimOptions {
  std::vector<Path> files;
  bool open = false;
};

struct DemoOptions {
  Path path;
  int shop = -1;
};

void Demonstrate(const DemoOptions& options) {
  if (options.path.empty()) return RunDemo();
  options.shop < 0 ? WriteShops(options.path) : WriteShop(options.path, options.shop);
}

void Simulate(const SimOptions& options, const std::vector<std::string>& command) {
  const StopSignals signals;
  const Simulation simulation(options.files, {.open = options.open});
  if (command.empty()) {
    fmt::print("export COVEY_PROFILE={}\n", ShellWord(simulation.profile().string()));
    fmt::print(stderr, "{} online, with their folders in {}. Ctrl-C stops them.\n",
               Counted(Size(options.files), "owner"), simulation.home(0).parent_path().string());
    std::fflush(stdout);
    signals.Wait();
    return;
  }
  // So that the command finds these programs, whether or not they are installed.
  const char* path = std::getenv("PATH");
  setenv("PATH", (ProgramFolder().string() + ":" + (path != nullptr ? path : "/usr/bin:/bin")).c_str(), 1);
  Child child(command, {.environment = {"COVEY_PROFILE=" + simulation.profile().string()}});
  while (!child.Poll()) {
    if (const int signal = signals.WaitOrChild()) child.Signal(signal);
  }
  throw Exit{child.Wait()};
}

}  // namespace

void DefineTrialCommands(CLI::App& app, const std::vector<std::string>& command) {
  const auto [sim, of_sim] =
      AddCommand<SimOptions>(app, "sim", "Run files as a real federation on this machine",
                             [command](const SimOptions& options) { Simulate(options, command); });
  sim->add_option("files", of_sim->files, "A SQLite file for each owner; then, after --, a command to run")->required();
  sim->add_flag("--open", of_sim->open, "No limits and everything allowed, but still masked");

  const auto [demo, of_demo] = AddCommand<DemoOptions>(
      app, "demo", "Make up a chain of shops, and show a fit and a bandit across them", Demonstrate);
  CLI::Option* write = demo->add_option(
      "--write", of_demo->path, "Only write the shops' files, north.db, south.db and west.db, into this folder");
  demo->add_option("--shop", of_demo->shop, "Write only the shop with this number, and take --write as its file")
      ->needs(write)
      ->check(CLI::Range(0, 100'000));
}

}  // namespace covey
