// Bandits across real daemons.
#include "tests/support/fleet.h"

#include <csignal>

namespace covey {
namespace {

TEST_F(Fleet, LocalModeLosesNoRewardAndCountsNoneTwice) {
  SetPolicy("min_rows=1 max_terms_per_row=10");
  Ok(kCreateLocal);
  // One device's rewards alone are never opened.
  double total = PlayAt("a", 30);
  EXPECT_TRUE(
      Eventually([&] { return Show()["last_failure"].get<std::string>().find("min_owners") != std::string::npos; }));
  EXPECT_EQ(Show()["pulls"], 0);

  // Devices choose with no coordinator, and are killed with rewards unsent.
  Stop("hub", SIGKILL);
  total += PlayAt("b", 20) + PlayAt("c", 10);
  Stop("a", SIGKILL);
  Stop("c", SIGKILL);
  StartCoordinator();
  SetPolicy("min_owners=1");
  StartOwner("a");
  EXPECT_TRUE(Eventually([&] { return Show()["pulls"] == 50; }));
  StartOwner("c");
  ExpectSynced(60, total);
  const double at_coordinator = Show()["theta"]["x"];
  EXPECT_TRUE(Eventually([&] {
    return std::abs(OkJson("covey-client bandit show shop --dir b")["theta"]["x"].get<double>() - at_coordinator) <
           1e-9;
  }));
  EXPECT_THAT(Ok("covey-client audit --dir a"), AllOf(HasSubstr("the local bandit shop"), HasSubstr("sums, masked")));
}

TEST_F(Fleet, ASyncWithOneClickStaysClosed) {
  Ok("covey bandit create shop '~ x' --arms t --id k --reward click --mode local --sync-threshold 1e9 --sync-every "
     "0.2s");
  Stop("hub", SIGTERM);
  const Json at_a = OkJson("covey-client bandit choose shop --count 10 --dir a")["choices"];
  Ok("covey-client bandit choose shop --count 10 --dir b");
  const auto click = [&](int choice) {
    Ok("covey-client bandit reward " + at_a[choice]["decision"].get<std::string>() + " 1 --dir a");
  };
  click(0);
  StartCoordinator();
  EXPECT_TRUE(Eventually(
      [&] { return Show()["last_failure"].get<std::string>().find("the sum over clicks") != std::string::npos; }));
  click(1);
  click(2);
  ExpectSynced(20, 3);
}

TEST_F(Fleet, ARestoredDeviceIsNoticedAndCountsNothingTwice) {
  OpenEverySync();
  Ok(kCreateLocal);
  Stop("hub", SIGTERM);
  const double total = PlayAt("a", 10);
  Stop("a", SIGTERM);
  Ok("cp -a a backup");
  StartCoordinator();
  StartOwner("a");
  ExpectSynced(10, total);
  Stop("a", SIGTERM);
  Ok("rm -r a; mv backup a");
  StartOwner("a");
  EXPECT_TRUE(Eventually([&] { return Log("a").find("restored or cloned") != std::string::npos; }));
  ExpectSynced(11, total + PlayAt("a", 1));
}

TEST_F(Fleet, B4AnArmThatIsAddedWhileAnOwnerIsAwayIsExploredAndMergedById) {
  SetPolicy("min_owners=1 min_rows=1 max_terms_per_row=100");
  for (const char* file : {"a.db", "b.db"}) Sql(file, "DELETE FROM t WHERE k > 2");
  Ok("covey bandit create shop '~ factor(k) - 1' --arms t --id k --levels k=1,2 --reward value --half-life none "
     "--mode local --sync-every 0.2s");
  double total = PlayAt("b", 4);
  Stop("b", SIGTERM);
  for (const char* file : {"a.db", "b.db"}) Sql(file, "INSERT INTO t (k) VALUES (9)");
  Ok("covey bandit update shop --levels k=9");
  total += PlayAt("a", 40);
  StartOwner("b");
  ExpectSynced(44, total);
  const auto mean_of_nine = [](const Json& bandit) {
    return bandit["offset"].get<double>() + bandit["theta"].value("k[9]", -99.0);
  };
  EXPECT_NEAR(mean_of_nine(Show()), 9, 0.2);
  EXPECT_TRUE(Eventually([&] { return mean_of_nine(OkJson("covey-client bandit show shop --dir b")) > 8.8; }));
}

TEST_F(Fleet, GlobalModeNeedsConsentAndAnswersWithoutAFrozenOwner) {
  EXPECT_THAT(Ok(kCreateGlobal), HasSubstr("covey-client policy bandits=global"));
  EXPECT_THAT(Refusal("covey bandit choose shop"), HasSubstr("takes no part in global bandits"));
  SetPolicy("bandits=global");
  Ok("covey login $(covey invite till --application) --profile till.toml");
  const double total = Play(Remote(At("till.toml")), 20);
  EXPECT_THAT(Refusal("covey bandit show shop --profile till.toml"), HasSubstr("till is an application"));
  EXPECT_THAT(Refusal("covey tables --profile till.toml"), HasSubstr("till is an application"));

  processes_["b"]->Signal(SIGSTOP);
  const Json chosen = OkJson("covey bandit choose shop --count 3 --eligible 1,2");
  EXPECT_EQ(chosen["choices"].size(), 3);
  EXPECT_EQ(chosen["left_out"], Json{"b"});
  processes_["b"]->Signal(SIGCONT);

  Stop("hub", SIGKILL);
  StartCoordinator();
  Ok("covey bandit reward " + chosen["choices"][1]["decision"].get<std::string>() + " 5");
  ExpectSynced(21, total + 5);
  Ok("covey bandit pause shop");
  EXPECT_THAT(Refusal("covey bandit choose shop"), HasSubstr("paused"));
  Ok("covey bandit delete shop");
  EXPECT_TRUE(Eventually([&] { return OkJson("covey-client bandit list --dir a")["bandits"].empty(); }));
}

TEST_F(Fleet, ABanditWaitsForApproval) {
  SetPolicy("bandits=global approval=manual");
  Ok(std::string(kCreateGlobal) + " --like a.db");
  Ok("covey-client approve 1 --dir c");
  EXPECT_EQ(OkJson("covey bandit choose shop")["left_out"], (Json{"a", "b"}));
  Ok("covey-client approve 1 --dir a; covey-client deny 1 --dir c");
  EXPECT_EQ(OkJson("covey bandit choose shop")["left_out"], (Json{"b", "c"}));
}

TEST_F(Fleet, APriorIsTheFitCountedAsAHundredPulls) {
  const Json fit = OkJson("covey fit 'y ~ x*g' --from t");
  const Json theta = OkJson(
      "covey bandit create shop '~ x*g' --arms t --id k --reward value --mode local --ridge 1e-6 --range x=0:3 "
      "--prior " +
      fit["id"].get<std::string>())["theta"];
  // A range of 3 has the standard deviation √0.75.
  EXPECT_NEAR((theta["x"].get<double>() + theta["x:g[a]"].get<double>()) / std::sqrt(0.75), fit["terms"][1]["estimate"],
              1e-5);
  EXPECT_THAT(Refusal("covey bandit create other '~ k' --arms t --id secret --reward value --mode local --prior " +
                      fit["id"].get<std::string>()),
              HasSubstr("has no number k"));
}

TEST_F(Fleet, ADeviceThatHasLeftABanditAsksForNoSync) {
  Ok("covey bandit create shop '~ x' --arms t --id k --reward value --mode local --sync-every 1h");
  FederationTest::SetPolicy("a", "bandits=none");
  PlayAt("a", 20);
  PlayAt("b", 20);
  const auto has_asked = [&](const std::string& owner) {
    return Ok("covey-client audit --dir " + owner).find("asked for a sync") != std::string::npos;
  };
  EXPECT_TRUE(Eventually([&] { return has_asked("b"); }));
  EXPECT_FALSE(has_asked("a"));
}

TEST_F(Fleet, ABanditThatIsMadeAnewHasItsOwnTimer) {
  OpenEverySync();
  Ok("covey bandit create shop '~ x' --arms t --id k --reward value --mode local --sync-every 9d; covey bandit delete "
     "shop");
  Ok(std::string(kCreateLocal) + " --sync-threshold 1e9");
  ExpectSynced(3, PlayAt("a", 3));
}

TEST_F(Fleet, LevelsComeFromTheArmsThatPassTheFilter) {
  SetPolicy("filter_on=t.k");
  const Json theta = OkJson(std::string(kCreateLocal) + " --where 'k % 3 > 0'")["theta"];
  EXPECT_TRUE(theta.contains("g[b]"));
  EXPECT_FALSE(theta.contains("g[a]"));
}

TEST_F(Fleet, ArmsThatCannotBeReadAreReportedAtCreation) {
  EXPECT_THAT(Ok("covey bandit create shop '~ g' --range g=0:1 --arms t --id k --reward value --mode local"),
              HasSubstr("at a, b, c: g has a value that is text"));
}

}  // namespace
}  // namespace covey
