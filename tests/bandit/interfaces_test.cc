// The experiment, the portable SQL, the extension, replay and the example applications.
#include <csignal>

#include "tests/support/live_federation.h"

namespace covey {
namespace {

class BanditInterfaces : public WorkbenchTest {
 protected:
  BanditInterfaces() {
    Sql("world.db",
        "CREATE TABLE arms AS SELECT i AS id, noise(i) AS p, noise(-i) AS q, noise(99 * i) AS r FROM n LIMIT 25");
    Ok("sqlite3 -csv -header world.db 'SELECT * FROM arms' > arms.csv; printf 'r,p,q\\n0.2,1,-0.5\\n' > theta.csv");
  }

  Json Simulate(const std::string& options) const {
    return OkJson("covey bandit simulate --arms arms.csv --theta theta.csv --noise 0.3 --rounds 150 " + options);
  }

  // The portable SQL over the same arms, in a stock shell.
  std::string Portable(const std::string& script) const {
    Write(
        "script.sql",
        fmt::format(".read {0}/sql/portable/linucb.sql\n.read {0}/sql/portable/experiment.sql\nATTACH 'world.db' AS w;"
                    "INSERT INTO main.arms SELECT id, 1, p FROM w.arms UNION SELECT id, 2, q FROM w.arms UNION SELECT "
                    "id, 3, r FROM w.arms;"
                    "INSERT INTO settings (gamma, delta, noise) VALUES (0.01, 0.001, 0.3);\n{1}",
                    COVEY_SOURCE, script));
    return Ok("sqlite3 -bail < script.sql");
  }
};

TEST_F(BanditInterfaces, ThePortableSqlPullsTheSameArmsAsEitherTunedMode) {
  for (const char* mode : {"--mode single", "--mode global --owners 4"}) {
    const Json result = Simulate(mode);
    std::string script;
    std::string expected;
    for (const Json& pull : result["pulls"]) {
      if (!script.empty()) expected += pull["arm"].dump() + "\n";
      if (!script.empty()) script += "SELECT arm FROM best;\n";
      script +=
          fmt::format("INSERT INTO pulls (arm, reward) VALUES ({}, {});\n", pull["arm"].dump(), pull["reward"].dump());
    }
    EXPECT_EQ(Portable(script + fmt::format("SELECT abs(value - {}) < 1e-9 FROM theta WHERE feature = 3",
                                            result["theta"][0].dump())),
              expected + "1\n");
  }
}

TEST_F(BanditInterfaces, ThePortableExperimentFindsTheBestArm) {
  EXPECT_EQ(
      Portable("INSERT INTO truth VALUES (1, 10), (2, -5), (3, 2); INSERT INTO experiment (rounds) VALUES (300);"
               "SELECT rounds FROM experiment; SELECT arm FROM pulls GROUP BY arm ORDER BY count(*) DESC LIMIT 1"),
      "300\n" + Ok("sqlite3 world.db 'SELECT id FROM arms ORDER BY 10 * p - 5 * q + 2 * r DESC LIMIT 1'"));
}

TEST_F(BanditInterfaces, LocalModeSyncsAndDrawsItsRegret) {
  const Json result = Simulate("--mode local --owners 3 --plot regret.svg");
  EXPECT_GT(result["syncs"], 2);
  EXPECT_NEAR(result["theta"][1], 1, 0.3);
  EXPECT_THAT(ReadFile(At("regret.svg")), AllOf(HasSubstr("points=\"70.0,350.0"), HasSubstr("610.0,30.0")));
}

TEST_F(BanditInterfaces, TheExperimentRefusesBadFiles) {
  const std::string simulate = "covey bandit simulate --arms arms.csv --theta bad.csv --rounds 1";
  Write("bad.csv", "p,q\n1,2\n");
  EXPECT_THAT(Refusal(simulate), HasSubstr("the dimensions differ"));
  Write("bad.csv", "p,q,r\n1,NaN,2\n");
  EXPECT_THAT(Refusal(simulate), HasSubstr("column q"));
}

TEST_F(BanditInterfaces, TheExtensionLoadsIntoTheShell) {
  const std::string shell = fmt::format("sqlite3 -cmd '.load {}/lib/covey' world.db ", COVEY_BUILD);
  const Json cofactors = Json::parse(Ok(shell + "'SELECT covey_cofactors(p, q) FROM arms'"));
  EXPECT_EQ(cofactors[0][0], 25);
  EXPECT_NEAR(cofactors[1][2], std::stod(Ok(shell + "'SELECT sum(p * q) FROM arms'")), 1e-12);
  // After one pull of (3, 4) with the reward 26, A = I + xx', so that arm has the mean 25 and the variance 25/26.
  const std::string learnt = "covey_learn(covey_solve(covey_scale(NULL, 1, 2), 1, 0), covey_vector(3, 4), NULL, 1, 26)";
  EXPECT_NEAR(std::stod(Ok(shell + "'SELECT covey_ucb(" + learnt + ", covey_vector(3, 4), 2)'")),
              25 + 2 * std::sqrt(25.0 / 26), 1e-12);
  const std::string downdate =
      "covey_downdate(covey_solve(covey_scale(NULL, 1, 2), 1, 0), covey_vector(3, 4), NULL, 1)";
  EXPECT_NEAR(Json::parse(Ok(shell + "'SELECT covey_json(" + downdate + ")'"))[1], 4 / std::sqrt(26), 1e-12);
  EXPECT_THAT(Refusal(shell + "'SELECT covey_ucb(" + learnt + ", covey_vector(3), 2)'"), HasSubstr("wrong dimension"));
  EXPECT_THAT(Ok(fmt::format("nm -C {}/lib/covey.so", COVEY_BUILD)), Not(HasSubstr("grpc")));
}

TEST_F(BanditInterfaces, ReplayCorrectsForTheLoggingPolicy) {
  // Arm 0 is shown nine times in ten and earns 0.1; arm 1 earns 0.5.
  Sql("log.db",
      "CREATE TABLE log AS SELECT arm, noise(-i) < 0.8 * arm - 0.8 AS reward, 0.9 - 0.8 * arm AS propensity FROM "
      "(SELECT i, noise(i) > 0.8 AS arm FROM n LIMIT 20000)");
  Ok("sqlite3 -csv -header log.db 'SELECT * FROM log' > log.csv");
  const Json random = OkJson("covey bandit replay log.csv --reward click --policy random");
  EXPECT_NEAR(random["logged"], 0.14, 0.01);
  EXPECT_THAT(0.3, AllOf(testing::Gt(random["low"].get<double>()), testing::Lt(random["high"].get<double>())));
  EXPECT_LT(random["high"].get<double>() - random["low"].get<double>(), 0.04);
  EXPECT_NEAR(OkJson("covey bandit replay log.csv --reward click")["estimate"], 0.5, 0.04);
}

TEST_F(BanditInterfaces, TheExampleApplicationsRunAndTheirRewardsSurviveAKill) {
  Ok("covey-client bandit create window '~ p + q:hour' --arms arms --context hour=0:23 --reward click --dir device "
     "--db world.db");
  const auto daemon = Start("device", "covey-client run --dir device --socket shop.sock --socket-group $(id -gn)");
  ASSERT_TRUE(Eventually([&] { return ReadFile(At("device.log")).find("serving") != std::string::npos; }));
  EXPECT_EQ(Ok("stat -c %a shop.sock device/command.sock"), "660\n600\n");
  EXPECT_THAT(Ok(fmt::format("{}/examples/shop_window shop.sock window 9", COVEY_BUILD)), HasSubstr("showing item"));
  EXPECT_THAT(Ok(fmt::format("protoc -I {0}/proto --python_out=. covey/v1/application.proto\n"
                             "PYTHONPATH=. /usr/bin/python3 {0}/examples/shop_window.py shop.sock window 17",
                             COVEY_SOURCE)),
              HasSubstr("showing item"));
  EXPECT_THAT(Refusal("covey-client bandit delete window --socket shop.sock"), HasSubstr("does not offer this call"));
  daemon->Signal(SIGKILL);
  daemon->Wait();
  EXPECT_EQ(OkJson("covey-client bandit show window --dir device")["reward"], 2);
}

}  // namespace
}  // namespace covey
