// covey-server, the coordinator.
#include "common/base/program.h"
#include "common/base/quoting.h"
#include "server/members/authority.h"
#include "server/members/backup.h"
#include "server/program/coordinator.h"

namespace covey {
namespace {

struct ServerOptions {
  Path folder;
  std::vector<std::string> addresses;
  Path copy;
};

void DefineServerCommands(CLI::App& app) {
  const auto [init, of_init] =
      AddCommand<ServerOptions>(app, "init", "Make a federation's CA and its admin's profile", [](const auto& options) {
        Authority::Create(options.folder, options.addresses);
        fmt::print(
            "Start the coordinator with:  covey-server run --dir {}\nUse it with:                 export "
            "COVEY_PROFILE={}\n",
            ShellWord(options.folder.string()),
            ShellWord(std::filesystem::absolute(Authority::AdminProfile(options.folder)).string()));
      });
  init->add_option("--dir", of_init->folder, "A folder for its keys and state")->envname("COVEY_DIR")->required();
  init->add_option("--address", of_init->addresses,
                   "The HOST:PORT that owners and analysts dial; repeat it if there are several")
      ->required();

  const auto [run, of_run] = AddService(app, "Serve until stopped", RunCoordinator);
  CoordinatorOptions& options = *of_run;
  AddSetting(*run, "--listen", "The HOST:PORT to bind, if not that of the address",
             [&options](const std::string& text) { options.listen = Address::Parse(text); });
  AddSetting(*run, "--dashboard",
             "The HOST:PORT of the dashboard and the metrics, or off; by default, a free port on loopback",
             [&options](const std::string& text) {
               options.dashboard = text == "off" ? std::nullopt : std::optional(Address::Parse(text));
             });

  const auto [backup, of_backup] =
      AddCommand<ServerOptions>(app, "backup", "Copy its keys and state, even while it runs", [](const auto& given) {
        CleanUpIfInterrupted();
        BackUp(given.folder, given.copy);
      });
  backup->add_option("copy", of_backup->copy, "A new folder, from which covey-server can run")->required();
  backup->add_option("--dir", of_backup->folder, "The folder that init made")->envname("COVEY_DIR")->required();
}

}  // namespace
}  // namespace covey

int main(int argc, char** argv) {
  return covey::RunProgram("covey-server", "Covey's coordinator: adds up owners' sums", argc, argv,
                           covey::DefineServerCommands);
}
