// An owner's folder. Only its user can read it.
#pragma once

#include <string>

#include "common/base/files.h"
#include "common/link/profile.h"

namespace covey {

class Home {
 public:
  // Fails unless the folder has been set up.
  explicit Home(Path folder);
  static bool IsSetUp(const Path& folder);
  // Sets up a folder for the owner of `data`, unless it has been.
  static Home Create(const Path& folder, const Path& data);

  const Path& folder() const { return folder_; }
  const Path& data() const { return data_; }
  const std::string& fold_secret() const { return fold_secret_; }

  Path profile() const { return folder_ / "identity.toml"; }
  Path policy() const { return folder_ / "policy.toml"; }
  Path state() const { return folder_ / "state.db"; }
  Path bandits() const { return folder_ / "bandits.db"; }
  Path application_socket() const { return folder_ / "app.sock"; }
  Path command_socket() const { return folder_ / "command.sock"; }
  // The first is held while a daemon runs. The second is held while one starts, and by a command that may have to
  // open the state itself.
  Path daemon_lock() const { return folder_ / "daemon.lock"; }
  Path turn_lock() const { return folder_ / "turn.lock"; }

 private:
  Path folder_;
  Path data_;
  std::string fold_secret_;
};

}  // namespace covey
