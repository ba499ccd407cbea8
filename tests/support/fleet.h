// Three real daemons, for a bandit named `shop`.
#pragma once

#include "client/bandit/sockets.h"
#include "tests/support/live_federation.h"

namespace covey {

inline constexpr const char* kCreateLocal =
    "covey bandit create shop '~ x + g' --arms t --id k --reward value --half-life none --mode local --sync-every 0.2s";
inline constexpr const char* kCreateGlobal =
    "covey bandit create shop '~ x + g' --arms t --id k --reward value --mode global";

class Fleet : public FederationTest {
 protected:
  Fleet() {
    for (const char* owner : {"a", "b", "c"}) AddOwner(owner);
  }

  void SetPolicy(const std::string& assignments) const { FederationTest::SetPolicy("a b c", assignments); }
  void OpenEverySync() const { SetPolicy("min_owners=1 min_rows=1 max_terms_per_row=10"); }
  Json Show() const { return OkJson("covey bandit show shop"); }
  double PlayAt(const std::string& owner, int rounds) const {
    return Play(SocketClient(At(owner + "/app.sock")), rounds);
  }

  void ExpectSynced(int pulls, double reward) const {
    EXPECT_TRUE(Eventually([&] { return Show()["pulls"] >= pulls; })) << Show();
    EXPECT_EQ(Show()["pulls"], pulls);
    EXPECT_NEAR(Show()["reward"], reward, 1e-9);
  }
};

}  // namespace covey
