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
  // Sets up a folder for the owner of `data`, unless it has been.
  static Home Create(const Path& folder, const Path& data);

  const Path& folder() const { return folder_; }
  const Path& data() const { return data_; }
  const std::string& fold_secret() const { return fold_secret_; }

  Path profile() const { return folder_ / "identity.toml"; }
  Path policy() const { return folder_ / "policy.toml"; }
  Path state() const { return folder_ / "state.db"; }
  // Where `approve` and `deny` leave word for the daemon, which alone writes its state.
  Path decision(int64_t job) const { return folder_ / ("decision-" + std::to_string(job)); }

 private:
  Path folder_;
  Path data_;
  std::string fold_secret_;
};

// Spends a token, and makes `folder` the home of the owner that it names. Returns that name.
std::string JoinFederation(const std::string& token, const Path& folder, const Path& data);

}  // namespace covey
