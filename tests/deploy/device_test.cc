// Devices and fleets: status, doctor, caps, and enrolling without anyone there.
#include <csignal>

#include "client/policy/policy.h"
#include "common/link/address.h"
#include "tests/support/live_federation.h"
#include "tests/support/relay.h"

namespace covey {
namespace {

class Devices : public TwoOwners {
 protected:
  // The subjects of the faults that `doctor` finds.
  std::string Faults(const std::string& prefix = "") const {
    const Outcome outcome = Shell(prefix + " covey-client doctor --dir a --json");
    const Json report = Json::parse(outcome.out);
    std::vector<std::string> faults;
    for (const Json& check : report["checks"]) {
      if (!check["ok"]) faults.push_back(check["check"]);
    }
    EXPECT_EQ(outcome.status, faults.empty() ? 0 : 1);
    return Join(faults, " ");
  }
};

TEST_F(Devices, StatusShowsTheLinkTheSharesAndTheLastJobs) {
  Ok(kFit);
  const Json status = OkJson("covey-client status --dir a");
  EXPECT_EQ(status["link"], "up");
  EXPECT_EQ(status["shares"]["t"], Json({"k", "x", "y", "g", "secret"}));
  EXPECT_THAT(status["jobs"][0]["request"].get<std::string>(), HasSubstr("y ~ x + g"));
  EXPECT_EQ(status["policy"], OkJson("covey owners")["owners"][0]["policy"]);
  Stop("hub", SIGTERM);
  EXPECT_TRUE(Eventually([&] { return OkJson("covey-client status --dir a")["link"] == "down"; }));
  Stop("a", SIGKILL);
  EXPECT_THAT(Ok("covey-client status --dir a"), HasSubstr("no daemon runs"));
}

TEST_F(Devices, OwnersShowsWhosePolicyDiffers) {
  const auto hashes = [&] {
    const Json owners = OkJson("covey owners")["owners"];
    EXPECT_EQ(owners[0]["version"], COVEY_VERSION);
    return std::pair<std::string, std::string>(owners[0]["policy"], owners[1]["policy"]);
  };
  Ok("echo '# A comment.' >> a/policy.toml");
  EXPECT_EQ(hashes().first, hashes().second);
  SetPolicy("a", "min_rows=11");
  EXPECT_NE(hashes().first, hashes().second);
}

TEST_F(Devices, DoctorFindsAnUnreadableDatabase) {
  EXPECT_EQ(Faults(), "");
  Write("a.db", "This is no database, though it has the name of one.");
  EXPECT_EQ(Faults(), "database");
}

TEST_F(Devices, DoctorFindsAWrongClock) {
  if (kHasSanitizerRuntime) GTEST_SKIP() << "faketime cannot share a process with it";
  for (const char* shift : {"-3y", "+2h", "+40y"}) {
    EXPECT_EQ(Faults(fmt::format("FAKETIME_DONT_FAKE_MONOTONIC=1 faketime -f {}", shift)), "clock") << shift;
  }
}

TEST_F(Devices, DoctorTellsAnAddressACertificateAndAProxyApart) {
  const std::string other = fmt::format("127.0.0.1:{}", FreePort());
  const auto behind = [&](const std::string& server) {
    const auto child = Start("server", server);
    EXPECT_TRUE(Eventually([&] { return IsListening(Address::Parse(other).port); }));
    return Faults();
  };
  Redirect("a", other);
  EXPECT_EQ(Faults(), "address");
  EXPECT_EQ(behind(fmt::format("python3 -m http.server --bind 127.0.0.1 {}", Address::Parse(other).port)), "address");
  Ok("covey-server init --dir other --address " + other);
  EXPECT_EQ(behind("covey-server run --dir other"), "certificate");
  Ok("openssl req -x509 -newkey ed25519 -nodes -subj /CN=gateway -keyout gateway.pem -out gateway.pem");
  EXPECT_EQ(behind("openssl s_server -www -cert gateway.pem -accept " + other), "proxy");

  const Relay proxy(port_, {.is_proxy = true});
  Ok(fmt::format("echo \"proxy = 'http://{}'\" >> a/identity.toml", proxy.address()));
  EXPECT_EQ(Faults(), "proxy");
  Redirect("a", fmt::format("127.0.0.1:{}", port_));
  EXPECT_EQ(Faults(), "");
}

TEST_F(Devices, AJobPastTheMemoryCapIsRefusedAndTheDaemonLives) {
  if (kHasSanitizerRuntime) GTEST_SKIP() << "it inflates memory";
  Sql("a.db",
      "CREATE VIEW keys AS WITH RECURSIVE up (k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM up) SELECT k, k / 2 AS z "
      "FROM up");
  Sql("b.db", "CREATE TABLE keys (k, z)");
  Ok("covey-client share keys --dir a; covey-client share keys --dir b");
  Stop("a", SIGTERM);
  StartOwner("a", "--memory 64MB --threads 1");
  Ok(kFit);
  // UndefinedBehaviorSanitizer's build starts out larger.
  const double most = COVEY_INSTRUMENTED ? StatusKilobytes(processes_["a"]->pid(), "VmRSS") + 8000 : 30'000;
  EXPECT_THAT(Refusal("covey fit 'y ~ z' --from 't JOIN keys USING (k)'"),
              HasSubstr("at a: the job needs more memory"));
  EXPECT_LT(StatusKilobytes(processes_["a"]->pid(), "VmHWM"), 100 << 10);
  EXPECT_EQ(OkJson(kFit)["rows"], 120);
  EXPECT_TRUE(Eventually([&] { return StatusKilobytes(processes_["a"]->pid(), "VmRSS") < most; }));
}

TEST_F(FederationTest, AFleetJoinsUnattendedBeforeItHasRows) {
  Write("fleet.toml", "tables = ['t']\ncolumns = ['t.x', 't.y', 't.g']\ncategories = ['t.g']\n");
  Ok("covey invite till --uses 2 > token");
  const auto join = [](const std::string& name) {
    return fmt::format("covey-client join $(cat token) --dir {0} --db {0}.db --name {0} --policy fleet.toml", name);
  };
  for (const std::string name : {"a", "b"}) {
    Sql(name + ".db", SampleTable(1, 0));
    EXPECT_THAT(Ok(join(name)), HasSubstr("Joined as " + name + ". It shares t."));
    EXPECT_THAT(Ok(join(name)), HasSubstr("Already joined as " + name));
    StartOwner(name);
  }
  EXPECT_THAT(Refusal(kFit), HasSubstr("the join is empty"));
  for (const std::string name : {"a", "b"}) Sql(name + ".db", "DROP TABLE t;" + SampleTable(name[0]));
  EXPECT_EQ(OkJson(kFit)["rows"], 120);

  // What an owner has withdrawn stays withdrawn, and a repeat needs no coordinator.
  Stop("hub", SIGTERM);
  Ok("covey-client unshare t --dir a;" + join("a"));
  EXPECT_TRUE(Policy::Read(At("a/policy.toml")).tables.names.empty());
}

TEST_F(FederationTest, AJoinWhoseAnswerIsLostDoesNotCostTheToken) {
  Sql("a.db", SampleTable(1));
  const Relay proxy(port_, {.is_proxy = true, .passes = [&](const Relay::Flow& flow, bool upward) {
                              if (!upward && flow.turns > 1)
                                std::this_thread::sleep_for(std::chrono::milliseconds(300));
                              return upward || Log("hub").find("certified") == std::string::npos;
                            }});
  const std::string join = "covey-client join $(cat token) --dir a --db a.db";
  Refusal("covey invite a > token;" + join + " --proxy http://" + proxy.address());
  EXPECT_THAT(Ok(join), HasSubstr("Joined as a"));
}

TEST_F(Devices, AFitFinishesThroughAProxyThatCutsTunnels) {
  // The first few tunnels are cut ever later, and so in the middle of the fit.
  std::atomic<int> cuts = 0;
  const Relay proxy(port_, {.is_proxy = true, .passes = [&](const Relay::Flow& flow, bool /*upward*/) {
                              return flow.number == 0 || flow.number > 3 || flow.turns < 8 + 2 * flow.number ||
                                     ++cuts < 0;
                            }});
  Sql("c.db", SampleTable(3));
  Ok("no_proxy=127.0.0.1 covey-client join $(covey invite c) --dir c --db c.db --proxy http://" + proxy.address() +
     "; covey-client share t --dir c");
  StartOwner("c");
  EXPECT_EQ(OkJson(kFit)["terms"], OkJson(std::string(kFit) + " --db a.db --db b.db --db c.db")["terms"]);
  EXPECT_GE(cuts, 2);
}

TEST_F(Devices, AReimagedDeviceTakesItsOwnPlace) {
  EXPECT_THAT(Refusal("covey invite a"), HasSubstr("--replace"));
  EXPECT_THAT(Refusal("covey invite --replace nobody"), HasSubstr("is none"));
  Ok("covey invite --replace a > token");
  EXPECT_EQ(OkJson(kFit)["owners"], 2);
  Ok("covey-client join $(cat token) --dir fresh --db a.db; covey-client share t --dir fresh");
  EXPECT_EQ(processes_["a"]->Wait(), 1);
  const auto fresh = Start("fresh", "covey-client run --dir fresh");
  EXPECT_EQ(OkJson(std::string(kFit) + " --wait")["rows"], 120);
  EXPECT_EQ(OkJson("covey owners")["owners"].size(), 2);
}

}  // namespace
}  // namespace covey
