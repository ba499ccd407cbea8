// The life of a job: waiting, deadlines, cancelling, and running beside others.
#include <csignal>

#include "tests/support/fleet.h"

namespace covey {
namespace {

TEST_F(TwoOwners, AJobOutlivesItsTerminalAndTheCoordinatorUntilItIsCancelled) {
  const auto fit = StartEndlessFit();
  fit->Signal(SIGHUP);
  fit->Wait();
  EXPECT_THAT(Log("fit"), HasSubstr("`covey show 1` waits for it"));
  EXPECT_EQ(Stop("hub", SIGTERM), 0);
  StartCoordinator();
  EXPECT_TRUE(Eventually([&] { return OkJson("covey jobs")["jobs"][0]["detail"] == "a, b: working"; }));

  Ok("covey login $(covey invite ana --analyst) --profile ana.toml");
  EXPECT_TRUE(OkJson("covey jobs --profile ana.toml")["jobs"].empty());
  EXPECT_THAT(Refusal("covey cancel 1 --profile ana.toml"), HasSubstr("no open job"));
  Ok("covey cancel 1");
  EXPECT_EQ(OkJson("covey jobs")["jobs"][0]["state"], "cancelled");
  EXPECT_THAT(Refusal("covey show 1"), HasSubstr("cancelled by admin"));
}

TEST_F(TwoOwners, AJobHasADeadline) {
  EXPECT_EQ(StartEndlessFit("--deadline 4s")->Wait(), 1);
  EXPECT_THAT(Log("fit"), HasSubstr("passed its deadline of 4 seconds (a, b: working)"));
}

TEST_F(TwoOwners, AJobWaitsUntilEnoughOwnersAreOnline) {
  Stop("b", SIGTERM);
  EXPECT_THAT(Refusal(std::string(kFit) + " --wait --deadline 1s"), HasSubstr("b is offline"));
  const std::string id = OkJson("covey summary x --by g --from t --wait --quorum 3 --detach")["id"];
  StartOwner("b");
  EXPECT_TRUE(Eventually([&] { return OkJson("covey jobs")["jobs"][0]["state"] == "waiting"; }));
  EXPECT_TRUE(OkJson("covey-client audit --dir a")["jobs"].empty());
  AddOwner("c");
  EXPECT_EQ(Ok("covey show " + id), Ok("covey summary x --by g --from t --db a.db --db b.db --db c.db"));
}

TEST_F(TwoOwners, ALongScanHoldsUpNoOtherJobAndNoDecision) {
  SetPolicy("a b", "bandits=global");
  Ok(kCreateGlobal);
  Ok("covey-client bandit create own '~ x' --arms t --id k --reward click --dir a");
  const auto endless = StartEndlessFit();
  Ok(fmt::format("for i in 1 2 3 4; do {} --json > $i.json & done; wait; covey-client bandit choose own --dir a",
                 kFit));
  for (const char* file : {"1.json", "2.json", "3.json", "4.json"})
    EXPECT_EQ(Json::parse(ReadFile(At(file)))["rows"], 120);
  EXPECT_TRUE(OkJson("covey bandit choose shop")["left_out"].empty());
  EXPECT_FALSE(endless->Poll());
}

TEST_F(Fleet, AnOwnerWhoseFileIsGoneBlocksNoQuorumAndShowsNoPath) {
  Ok("rm c.db");
  EXPECT_THAT(Refusal(kFit), AllOf(HasSubstr("at c: "), Not(HasSubstr(At("").string()))));
  for (const std::string job : {kFit, "covey summary x --from t"})
    EXPECT_THAT(Ok(job + " --quorum 2 2>&1"), HasSubstr("cannot be read: c"));
  EXPECT_THAT(Refusal(std::string(kFit) + " --quorum 100%"), HasSubstr("asks for 3 owners"));
}

TEST_F(TwoOwners, AnAnalystKeepsItsResultsWithANewKey) {
  Ok("covey login $(covey invite ana --analyst) --profile old.toml");
  SetPolicy("a b", "analysts=Ana");
  const Json fit = OkJson(std::string(kFit) + " --profile old.toml");
  EXPECT_EQ(OkJson("covey login $(covey invite ana --analyst --replace) --profile new.toml")["name"], "ana");
  EXPECT_EQ(OkJson("covey show --profile new.toml " + fit["id"].get<std::string>())["terms"], fit["terms"]);
}

}  // namespace
}  // namespace covey
