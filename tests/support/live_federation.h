// A federation that is set up with the commands that a user would type.
#pragma once

#include "tests/support/workbench.h"

namespace covey {

// The coordinator's folder is `hub`. An owner's is its name, and its data NAME.db.
class FederationTest : public WorkbenchTest {
 protected:
  FederationTest();

  void StartCoordinator(const std::string& options = "");
  // Joins, shares the table `t`, and runs. Unless NAME.db exists, `t` gets 60 rows of k, x, y, g and secret.
  void AddOwner(const std::string& name, const std::string& share_options = "");
  void Enrol(const std::string& name, const std::string& share_options = "");
  void StartOwner(const std::string& name, const std::string& options = "");
  // Has it dial this address from its next start on.
  void Redirect(const std::string& name, const std::string& address) const;
  void SetPolicy(const std::string& owners, const std::string& assignments) const;
  void AwaitLog(const std::string& name, const std::string& text) const;
  // Returns its exit status.
  int Stop(const std::string& name, int signal);
  bool IsOnline(const std::string& name) const;
  std::string Log(const std::string& name) const { return ReadFile(At(name + ".log")); }

  int port_;
  std::map<std::string, std::unique_ptr<Child>> processes_;
};

// The table that AddOwner makes, with other numbers for each seed.
std::string SampleTable(int seed, int rows = 60);

inline constexpr const char* kFit = "covey fit 'y ~ x + g' --from t";

class TwoOwners : public FederationTest {
 protected:
  TwoOwners() {
    AddOwner("a");
    AddOwner("b");
  }

  // Gives them a view with no end, and starts a fit on it.
  std::unique_ptr<Child> StartEndlessFit(const std::string& options = "");
};

// Chooses in the bandit `shop`, and rewards with the arm's id. Returns the total reward.
double Play(const BanditClient& bandits, int rounds);

}  // namespace covey
