// Real processes: enrolment, identities, restarts, approval and cancelling.
#include <csignal>

#include "common/base/settings.h"
#include "server/members/authority.h"
#include "tests/support/live_federation.h"

namespace covey {
namespace {

TEST_F(TwoOwners, AFitIsTheOneOnThePooledFilesAndIsKept) {
  const Json fit = OkJson(kFit);
  EXPECT_EQ(fit["terms"], OkJson(std::string(kFit) + " --db a.db --db b.db")["terms"]);
  EXPECT_EQ(fit["masked"], true);
  EXPECT_EQ(fit["owners"], 2);
  const Json subset = OkJson("covey fit 'x ~ g' --from t");

  for (const char* name : {"a", "b", "hub"}) EXPECT_EQ(Stop(name, SIGTERM), 0) << Log(name);
  StartCoordinator();
  const std::string id = fit["id"];
  EXPECT_EQ(OkJson("covey show " + id), fit);
  EXPECT_NEAR(OkJson("covey refit " + id + " 'x ~ g'")["terms"][1]["estimate"], subset["terms"][1]["estimate"], 1e-14);
  EXPECT_THAT(Refusal("covey refit " + id + " 'y ~ x:g'"), HasSubstr("lack the term x:g"));
  EXPECT_THAT(Refusal(kFit), HasSubstr("a, b are offline"));
}

TEST_F(TwoOwners, N3DaemonsComeBackByThemselves) {
  Stop("hub", SIGKILL);
  EXPECT_THAT(Refusal(kFit), HasSubstr("cannot reach the coordinator"));
  StartCoordinator();
  Stop("a", SIGKILL);
  StartOwner("a");

  EXPECT_EQ(OkJson(kFit)["rows"], 120);
}

TEST_F(TwoOwners, F5AResultLargerThanAGrpcMessageArrives) {
  const auto columns = Map(Iota(400), [](int j) { return fmt::format("noise(random()) AS x{}", j); });
  for (const std::string owner : {"a", "b"}) {
    Sql(owner + ".db", "CREATE TABLE wide AS SELECT " + Join(columns, ", ") + " FROM n LIMIT 700");
    Ok("covey-client share wide --dir " + owner);
  }
  const Json fit = OkJson("covey fit 'x0 ~ .' --from wide");
  EXPECT_GT(fit["bytes_sent"]["a"], 4 << 20);
  EXPECT_EQ(fit["terms"], OkJson("covey fit 'x0 ~ .' --from wide --db a.db --db b.db")["terms"]);
}

TEST_F(TwoOwners, ThePolicyIsFollowedWithoutARestart) {
  const std::string filtered = std::string(kFit) + " --where 'k > 5'";
  EXPECT_THAT(
      Refusal(filtered),
      HasSubstr("a, b: t.k may not pick rows\n      to allow it: covey-client share t --filter-on k --dir DIR"));
  Ok("for DIR in a b; do covey-client share t --filter-on k --dir $DIR; done");
  EXPECT_EQ(OkJson(filtered)["rows"], 110);
  Ok("covey-client unshare t --columns x --dir a");
  EXPECT_THAT(Refusal(kFit), HasSubstr("at a: t has no shared column x"));
  Ok("covey-client unshare t --dir a; covey-client unshare t --dir b");
  EXPECT_THAT(Refusal(kFit), HasSubstr("no owner shares a table t"));
}

TEST_F(TwoOwners, TheAuditAndThePreviewSayWhatLeaves) {
  const std::string preview = Ok("covey-client preview 'y ~ x + g' --from t --dir a");
  EXPECT_THAT(preview, AllOf(HasSubstr("t(y, x, g)"), HasSubstr("the names of levels: a, b, c"), HasSubstr("22 sums")));
  const Json fit = OkJson(kFit);
  const Json job = OkJson("covey-client audit --dir a")["jobs"].at(0);
  EXPECT_EQ(job["analyst"], "admin");
  EXPECT_EQ(job["reads"], "t(y, x, g)");
  EXPECT_THAT(job["events"].dump(), AllOf(HasSubstr("the names of levels: a, b, c"), HasSubstr("22 sums, masked")));
  // The fit's figure also counts each message's address.
  EXPECT_NEAR(job["bytes"], fit["bytes_sent"]["a"], 100);
}

TEST_F(TwoOwners, AJobWaitsForApproval) {
  Ok("covey-client policy approval=manual --dir b");
  const auto decide = [&](const std::string& decision) {
    const auto fit = Start(decision, kFit);
    EXPECT_TRUE(
        Eventually([&] { return Log(decision).find("b: waiting for its owner's approval") != std::string::npos; }));
    const Json pending = OkJson("covey-client pending --dir b")["jobs"].at(0);
    EXPECT_EQ(pending["bytes"], 0);
    Ok(fmt::format("covey-client {} {} --dir b", decision, pending["number"].get<int>()));
    return fit->Wait();
  };
  EXPECT_EQ(decide("approve"), 0);
  EXPECT_EQ(decide("deny"), 1);
  EXPECT_THAT(Log("deny"), HasSubstr("the owner denied the job"));
}

TEST_F(TwoOwners, InterruptingAFitStopsItAtTheOwners) {
  const auto fit = StartEndlessFit();
  fit->Signal(SIGINT);
  EXPECT_TRUE(Eventually([&] { return Ok("covey-client audit --dir a").find("cancelled") != std::string::npos; }));
  EXPECT_EQ(OkJson(kFit)["rows"], 120);
}

TEST_F(TwoOwners, AnOwnersCertificateGivesNoAnalystsRights) {
  EXPECT_THAT(Refusal(std::string(kFit) + " --profile a/identity.toml"), HasSubstr("a is an owner"));
  EXPECT_THAT(Refusal("covey --profile a/identity.toml invite c"), HasSubstr("a is an owner"));
}

TEST_F(TwoOwners, AnAnalystHasTheirOwnFitsAndNoAdminsRights) {
  Ok("covey login $(covey invite ana --analyst) --profile ana.toml");
  const std::string admins = OkJson(kFit)["id"];
  EXPECT_EQ(OkJson(std::string(kFit) + " --profile ana.toml")["rows"], 120);
  EXPECT_THAT(Refusal("covey show --profile ana.toml " + admins), HasSubstr("ana has no fit"));
  EXPECT_THAT(Refusal("covey invite c --profile ana.toml"), HasSubstr("needs an admin's profile"));

  // Revoking ends a call that is open.
  Ok("covey-client policy approval=manual --dir b");
  const auto fit = Start("fit", std::string(kFit) + " --profile ana.toml");
  EXPECT_TRUE(Eventually([&] { return !OkJson("covey-client pending --dir b")["jobs"].empty(); }));
  Ok("covey revoke ana");
  EXPECT_EQ(fit->Wait(), 1);
  EXPECT_THAT(Log("fit"), HasSubstr("ana has been revoked"));
}

TEST_F(FederationTest, ASharedTokenNeverGivesARevokedAnalystsName) {
  Ok("covey login $(covey invite team --analyst --uses 2) --profile first.toml");
  Ok("covey revoke team-1");
  Ok("covey login $(covey invite team --analyst --uses 2) --profile second.toml");
  EXPECT_THAT(Ok("covey analysts"), AllOf(HasSubstr("team-2"), testing::Not(HasSubstr("team-1"))));
}

TEST_F(TwoOwners, RevokingAnOwnerEndsItsStream) {
  Ok("covey revoke a");
  EXPECT_EQ(processes_["a"]->Wait(), 1);
  EXPECT_THAT(Log("a"), HasSubstr("a has been revoked"));
  EXPECT_EQ(OkJson("covey owners")["owners"].size(), 1);
}

TEST_F(TwoOwners, AnExpiredCertificateRenewsItself) {
  Stop("a", SIGTERM);
  Profile profile = Profile::Read(At("a/identity.toml"));
  Settings hub(At("hub/coordinator.toml"));
  const Certificate authority = Certificate::FromPem(profile.authority);
  profile.certificate = Certificate::Issue({"a", role::kOwner, std::chrono::days(-1)}, Key::FromPem(profile.key),
                                           &authority, Key::FromPem(hub.Text("key")))
                            .Pem();
  profile.Write(At("a/identity.toml"));
  StartOwner("a");
  EXPECT_FALSE(
      Certificate::FromPem(Profile::Read(At("a/identity.toml")).certificate).ExpiresWithin(std::chrono::days(60)));
  EXPECT_EQ(OkJson(kFit)["owners"], 2);
}

TEST_F(TwoOwners, KeysAndStateArePrivate) {
  OkJson(kFit);
  EXPECT_EQ(Ok("find hub a -perm /077"), "");
}

TEST_F(FederationTest, ATokenWorksAsOftenAndAsLongAsItSays) {
  Sql("data.db", SampleTable(1));
  const auto join = [](const std::string& folder) {
    return "covey-client join $(cat token) --db data.db --dir " + folder;
  };
  Ok("covey invite one > token");
  Write("prices.csv", "a,b\n1,2\n");
  EXPECT_THAT(Refusal("covey-client join $(cat token) --db prices.csv --dir one"), HasSubstr("not a SQLite database"));
  Ok(join("one"));
  EXPECT_THAT(Refusal(join("again")), HasSubstr("already been used"));
  Ok("covey invite late --expires 0.001s > token");
  EXPECT_THAT(Refusal(join("late")), HasSubstr("expired"));
  Ok("covey invite till --uses 2 > token");
  EXPECT_THAT(Ok(join("first") + ";" + join("second")), AllOf(HasSubstr("till-1"), HasSubstr("till-2")));
  EXPECT_THAT(Refusal(join("third")), HasSubstr("already been used"));
  EXPECT_THAT(Refusal("covey-client join $(head -c 50 token) --db data.db --dir cut", 2),
              HasSubstr("not a whole token"));
}

TEST_F(FederationTest, ATokenPinsItsCoordinator) {
  Sql("data.db", SampleTable(1));
  Ok("covey invite one > token");
  EXPECT_THAT(Refusal("covey-server run --dir hub"), HasSubstr("already runs"));
  Ok(fmt::format("covey-server init --dir other --address 127.0.0.1:{}", port_));
  EXPECT_THAT(Refusal("covey-server run --dir other"), HasSubstr("the port is taken"));
  Stop("hub", SIGTERM);
  const auto impostor = Start("other", "covey-server run --dir other");
  ASSERT_TRUE(Eventually([&] { return IsListening(port_); }));
  EXPECT_THAT(Refusal("covey-client join $(cat token) --db data.db --dir one"), testing::ContainsRegex("[Hh]andshake"));
}

TEST_F(TwoOwners, ASummaryIsGroupedByANameInALookupTable) {
  for (const std::string owner : {"a", "b"}) {
    Sql(owner + ".db", "CREATE TABLE kinds AS SELECT DISTINCT g, upper(g) AS kind FROM t");
    Ok("covey-client share kinds --categories kind --dir " + owner);
  }
  SetPolicy("a b", "min_rows=6");
  const std::string summary = "covey summary x --by kind --from 't JOIN kinds USING (g)'";
  EXPECT_EQ(Ok(summary), Ok(summary + " --db a.db --db b.db"));
}

}  // namespace
}  // namespace covey
