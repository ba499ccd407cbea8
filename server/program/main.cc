// covey-server, the coordinator.
#include "common/base/program.h"
#include "server/service/authority.h"
#include "server/service/coordinator.h"

namespace covey {
namespace {

struct ServerOptions {
  Path folder;
  std::string address;
};

void DefineServerCommands(CLI::App& app) {
  const auto [init, of_init] =
      AddCommand<ServerOptions>(app, "init", "Make a federation's CA and its admin's profile", [](const auto& options) {
        Authority::Create(options.folder, options.address);
        fmt::print(
            "Start the coordinator with:  covey-server run --dir {}\nUse it with:                 export "
            "COVEY_PROFILE={}\n",
            ShellWord(options.folder.string()),
            ShellWord(std::filesystem::absolute(Authority::AdminProfile(options.folder)).string()));
      });
  init->add_option("--dir", of_init->folder, "A folder for its keys and state")->required();
  init->add_option("--address", of_init->address, "The HOST:PORT that owners and analysts dial")->required();

  const auto [run, of_run] = AddCommand<ServerOptions>(app, "run", "Serve until stopped", [](const auto& options) {
    const StopSignals signals;
    RunCoordinator(options.folder, options.address, [&] { signals.Wait(); });
  });
  run->add_option("--dir", of_run->folder, "The folder that init made")->required();
  run->add_option("--listen", of_run->address, "The HOST:PORT to bind, if not that of the address");
}

}  // namespace
}  // namespace covey

int main(int argc, char** argv) {
  return covey::RunProgram("covey-server", "Covey's coordinator: adds up owners' sums", argc, argv,
                           covey::DefineServerCommands);
}
