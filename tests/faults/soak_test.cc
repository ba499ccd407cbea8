// Kills real processes at random, under a steady load of fits and rewards. COVEY_KILLS says how many.
#include <csignal>
#include <random>

#include "tests/faults/reward_sums.h"
#include "tests/support/fleet.h"

namespace covey {
namespace {

using namespace std::chrono_literals;

class Soak : public FederationTest {
 protected:
  // Chooses and rewards until it is stopped. It repeats a reward until that is acknowledged.
  template <class Client>
  void Serve(const std::stop_token& stop, const Path& path, const std::string& bandit) {
    v1::ChooseRequest request;
    request.set_bandit(bandit);
    for (int round = 0; !stop.stop_requested(); ++round, std::this_thread::sleep_for(10ms)) {
      v1::ChooseReply::Choice choice;
      if (!ErrorOf([&] { choice = Client(path).Choose(request).choices(0); }).empty()) continue;
      v1::RewardRequest reward;
      reward.set_decision(choice.decision());
      reward.set_reward(round % 7 - 2);
      std::string error;
      ASSERT_TRUE(Eventually([&] { return (error = ErrorOf([&] { Client(path).Reward(reward); })).empty(); })) << error;
      const std::lock_guard lock(mutex_);
      tallies_[bandit].Add(choice.arm().id(), reward.reward());
    }
  }

  // Each job that is accepted is to end with the pooled fit over the owners that it names.
  void FitAgainAndAgain(const std::stop_token& stop) {
    v1::Task task;
    task.set_wait(true);
    *task.mutable_fit()->mutable_query() =
        ParseQuery({.formula = "y ~ x", .from = "t", .quorum = "2"}, Session({.files = {At("a.db")}}).ListTables());
    for (; !stop.stop_requested(); std::this_thread::sleep_for(100ms))
      ErrorOf([&] { jobs_.push_back(Remote(At("hub/admin.toml")).Submit(task)); });
  }

  std::mutex mutex_;
  std::map<std::string, RewardSums> tallies_;  // Under mutex_.
  std::vector<std::string> jobs_;
};

TEST_F(Soak, NothingIsLostOrCountedTwiceUnderKills) {
  const std::vector<std::string> parties = {"hub", "a", "b", "c"};
  for (const std::string& owner : std::span(parties).subspan(1)) {
    Sql(owner + ".db", ArmsAndRows(owner[0]));
    AddOwner(owner);
  }
  SetPolicy("a b c", "min_owners=1 min_rows=1 max_terms_per_row=10 bandits=global");
  Ok("for mode in local global; do covey bandit create $mode '~ x - 1' --arms t --id k --reward value --raw "
     "--half-life none --sync-every 0.1s --mode $mode; done");

  const int kills = Amount("COVEY_KILLS", 16);
  {
    std::vector<std::jthread> load;
    for (const char* owner : {"a", "b", "c"}) {
      load.emplace_back(
          [this, owner](const std::stop_token& stop) { Serve<SocketClient>(stop, At(owner) / "app.sock", "local"); });
    }
    load.emplace_back([this](const std::stop_token& stop) { Serve<Remote>(stop, At("hub/admin.toml"), "global"); });
    load.emplace_back([this](const std::stop_token& stop) { FitAgainAndAgain(stop); });
    std::mt19937 random(kills);
    for (int kill = 0; kill < kills; ++kill) {
      std::this_thread::sleep_for(std::chrono::milliseconds(random() % 1000));
      const std::string& party = parties[random() % parties.size()];
      EXPECT_FALSE(processes_[party]->Poll()) << Log(party);
      processes_[party]->Signal(SIGKILL);
      processes_[party]->Wait();
      processes_[party] =
          Start(party, fmt::format("covey-{} run --dir {}", party == "hub" ? "server" : "client", party));
    }
    ASSERT_TRUE(Eventually([&] { return IsListening(port_); }));
  }

  int failed = 0;
  for (const std::string& id : jobs_) {
    v1::Fit fit;
    const std::string error = ErrorOf([&] { fit = Session({At("hub/admin.toml")}).Show(id); });
    failed += !error.empty();
    EXPECT_THAT(error, testing::AnyOf("", HasSubstr("offline"), HasSubstr("dropped out")));
    if (error.empty())
      ExpectSameFit(fit, FitFiles(Map(fit.owners(), [&](const auto& owner) { return At(owner.name() + ".db"); }),
                                  {"y ~ x", "t"}));
  }
  EXPECT_LT(failed, Size(jobs_));
  EXPECT_TRUE(Eventually([&] { return OkJson("covey bandit show local")["pulls"] >= tallies_["local"].sums[0]; }));
  Stop("hub", SIGTERM);
  Ledger ledger(At("hub/bandits.db"));
  for (const char* bandit : {"local", "global"}) {
    EXPECT_GT(tallies_[bandit].sums[0], 0);
    tallies_[bandit].ExpectIn(ledger, bandit);
  }
  fmt::print("{} kills; {} fits, of which {} failed; {} local and {} global rewards\n", kills, jobs_.size(), failed,
             tallies_["local"].sums[0], tallies_["global"].sums[0]);
}

}  // namespace
}  // namespace covey
