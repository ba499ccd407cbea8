// What the files that define `covey`'s commands share.
#pragma once

#include "cli/session/session.h"
#include "common/base/program.h"

namespace covey {

struct CommonOptions {
  Target target;
  bool json = false;
};

// Adds a command that takes --profile and --json.
template <class Options>
std::pair<CLI::App*, Options*> AddAnalystCommand(CLI::App& app, const std::string& name, const std::string& description,
                                                 std::function<void(const Options&)> run) {
  const auto added = AddCommand<Options>(app, name, description, std::move(run));
  added.first->add_option("--profile", added.second->target.profile, "Your profile for the federation")
      ->envname("COVEY_PROFILE");
  added.first->add_flag("--json", added.second->json, "Print JSON");
  return added;
}

inline void AddFilesOption(CLI::App& command, Target& target) {
  command.add_option("--db", target.files, "Use your own SQLite files as the owners; one for each --db")
      ->allow_extra_args(false);
}

// fit, explain, summary and tables.
void DefineQueryCommands(CLI::App& app);
// show, refit, export and predict.
void DefineResultCommands(CLI::App& app);
// jobs, cancel and dashboard.
void DefineJobCommands(CLI::App& app);
// invite, login, owners, analysts and revoke.
void DefineMemberCommands(CLI::App& app);
void DefineBanditCommands(CLI::App& app);
// sim and demo. `command` is what follows `--`.
void DefineTrialCommands(CLI::App& app, const std::vector<std::string>& command);

struct SolverText {
  v1::SolveOptions Parse() const;
  void AddTo(CLI::App& command);

  std::string solver = "direct";
  double ridge = 0;
  double lasso = 0;
  std::string cv;
  uint32_t fm = 0;
};

// A fit, a summary or a plan.
void PrintResult(const v1::Event& result, bool json);

}  // namespace covey
