// A federation that is set up with the commands that a user would type.
#pragma once

#include "tests/support/workbench.h"

namespace covey {

// The coordinator's folder is `hub`. An owner's is its name, and its data NAME.db.
class FederationTest : public WorkbenchTest {
 protected:
  FederationTest();

  void StartCoordinator();
  // Joins, shares the table `t`, and runs. Unless NAME.db exists, `t` gets 60 rows of k, x, y, g and secret.
  void AddOwner(const std::string& name, const std::string& share_options = "");
  void StartOwner(const std::string& name);
  // Returns its exit status.
  int Stop(const std::string& name, int signal);
  bool IsOnline(const std::string& name) const;
  std::string Log(const std::string& name) const { return ReadFile(At(name + ".log")); }

  int port_;
  std::map<std::string, std::unique_ptr<Child>> processes_;
};

// The table that AddOwner makes, with other numbers for each seed.
std::string SampleTable(int seed, int rows = 60);

}  // namespace covey
