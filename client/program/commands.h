// What the files that define `covey-client`'s commands share.
#pragma once

#include "client/data/home.h"
#include "client/policy/policy.h"
#include "common/base/program.h"

namespace covey {

struct HomeOptions {
  Path folder;
};

inline void AddHomeOption(CLI::App& command, Path& folder) {
  command.add_option("--dir", folder, "The owner's folder, for its keys, policy and state")
      ->envname("COVEY_DIR")
      ->required();
}

// Adds a command that takes --dir.
template <class Options>
std::pair<CLI::App*, Options*> AddHomeCommand(CLI::App& app, const std::string& name, const std::string& description,
                                              std::function<void(const Options&)> run) {
  const auto added = AddCommand<Options>(app, name, description, std::move(run));
  AddHomeOption(*added.first, added.second->folder);
  return added;
}

void DefineBanditCommands(CLI::App& app);
void DefineImportCommand(CLI::App& app);
// status and doctor.
void DefineHealthCommands(CLI::App& app);
// share, unshare and policy.
void DefinePolicyCommands(CLI::App& app);
// audit, preview, pending, approve and deny.
void DefineAuditCommands(CLI::App& app);

}  // namespace covey
