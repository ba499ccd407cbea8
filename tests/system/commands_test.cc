// The commands that need no set-up, and the manual's examples.
#include <csignal>
#include <regex>

#include "tests/support/live_federation.h"

namespace covey {
namespace {

class Commands : public WorkbenchTest {
 protected:
  Commands() {
    Sql("a.db",
        SampleTable(1) +
            "CREATE TABLE d AS SELECT i AS k, noise(i) AS z FROM n LIMIT 50; UPDATE t SET x = NULL WHERE k < 3");
  }

  // Runs a page's `sh` blocks, in order, as one script.
  void RunExamples(const std::string& page) const {
    const std::string text = ReadFile(Path(COVEY_SOURCE) / page);
    std::string script = "trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT\n";
    int blocks = 0;
    for (size_t at = text.find("```sh\n"); at != std::string::npos; at = text.find("```sh\n", at + 1), ++blocks) {
      script += text.substr(at + 6, text.find("\n```", at) - at - 5);
    }
    EXPECT_GT(blocks, 0);
    Ok(std::regex_replace(script, std::regex(":7700"), fmt::format(":{}", FreePort())));
  }

  std::string IdOf(const std::string& arguments) const { return OkJson("covey fit --db a.db " + arguments)["id"]; }
};

TEST_F(Commands, TheReadmesExamplesRun) { RunExamples("README.md"); }

TEST_F(Commands, TheRegressionManualsExamplesRun) { RunExamples("docs/regression.md"); }

TEST_F(Commands, TheBanditManualsExamplesRun) { RunExamples("docs/bandits.md"); }

TEST_F(Commands, TheDataManualsExamplesRun) { RunExamples("docs/data.md"); }

TEST_F(Commands, TheDemoFindsTheTruth) {
  EXPECT_THAT(Ok("covey demo"), AllOf(testing::ContainsRegex("price +-0.(79|80)"), HasSubstr("600,000 rows"),
                                      HasSubstr("chose 400 times")));
}

TEST_F(Commands, SimPassesOnOutputAndStatusAndCleansUp) {
  Sql("a.db", "CREATE VIEW broken AS SELECT * FROM gone");
  const Outcome outcome = Shell(
      "mkdir tmp; TMPDIR=$PWD/tmp covey sim --open a.db -- sh -c 'covey fit \"y ~ x\" --from t; covey fit \"y ~ x\" "
      "--from broken; exit 7'");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_THAT(outcome.out, HasSubstr("58 at 1 owner"));
  EXPECT_THAT(outcome.err, HasSubstr("no such table: main.gone"));
  EXPECT_TRUE(std::filesystem::is_empty(At("tmp")));
}

TEST_F(Commands, AnInterruptedCommandLeavesNoTemporaryFolder) {
  Ok("mkdir tmp; printf 'id,f\\n1,1\\n' > arms.csv; printf 'f\\n1\\n' > theta.csv");
  const auto command =
      Start("long", "env TMPDIR=$PWD/tmp covey bandit simulate --arms arms.csv --theta theta.csv --rounds 99999999");
  ASSERT_TRUE(Eventually([&] {
    return !Ok("find tmp -ignore_readdir_race -name arms.db -size +40k").empty() &&
           Ok("find tmp -ignore_readdir_race -name '*-journal'").empty();
  }));
  command->Signal(SIGTERM);
  EXPECT_EQ(command->Wait(), 128 + SIGTERM);
  EXPECT_TRUE(std::filesystem::is_empty(At("tmp")));
}

TEST_F(Commands, TheReportSaysWhatWouldMislead) {
  Sql("a.db", "INSERT INTO d SELECT k, -z FROM d");
  EXPECT_THAT(Ok("covey fit 'y ~ x + z + I(2*z)' --from 't NATURAL JOIN d' --db a.db"),
              AllOf(HasSubstr("Gaps leave out 4 rows of the join: 4 in t.x"),
                    HasSubstr("no partner in the join: 10 of 60 in t"), HasSubstr("2 times on average"),
                    HasSubstr("NATURAL JOIN matched on d.k"), HasSubstr("explain them: I(2*z)")));
}

TEST_F(Commands, SummaryEqualsSql) {
  const Json rows = OkJson("covey summary x --by g --from t --db a.db")["columns"];
  Database database(At("a.db"), Database::Access::kRead);
  Statement sql = database.Query(
      "SELECT g, count(x), count(*) - count(x), sum(x), sqrt((sum(x * x) - sum(x) * avg(x)) / (count(x) - 1)) FROM t "
      "GROUP BY g");
  ASSERT_EQ(rows.size(), 3);
  for (const Json& row : rows) {
    sql.Step();
    EXPECT_EQ(row["group"], sql.Text(0));
    EXPECT_EQ(row["count"], sql.Integer(1));
    EXPECT_EQ(row["missing"], sql.Integer(2));
    EXPECT_NEAR(row["sum"], sql.Real(3), 1e-12);
    EXPECT_NEAR(row["std_dev"], sql.Real(4), 1e-12);
  }
  EXPECT_EQ(OkJson("covey summary g --from t --db a.db")["columns"][2]["count"], 20);
}

TEST_F(Commands, ExplainedSqlGivesTheCofactorsOnAStockShell) {
  const std::string from = "t JOIN d a USING (k) JOIN d b ON b.k = t.k";
  const Json sums =
      Json::parse(Ok("covey explain 'y ~ x + a.z:b.z' --from '" + from + "' --db a.db --sql | sqlite3 -json a.db"))[0];
  Database database(At("a.db"), Database::Access::kRead);
  Statement flat = database.Query("SELECT count(*), sum(y * a.z * b.z) FROM " + from + " WHERE x IS NOT NULL");
  flat.Step();
  EXPECT_EQ(sums["1"], flat.Integer(0));
  EXPECT_NEAR(sums["y * a.z * b.z"], flat.Real(1), 1e-12);
  EXPECT_EQ(
      OkJson("covey explain 'a.y ~ 1' --from 't a JOIN t b ON a.x = b.k JOIN t c ON b.x = c.k AND c.x = a.k' --db a.db")
          ["width"],
      1.5);
}

TEST_F(Commands, PredictionsHaveTheFitsError) {
  for (const std::string model : {"'y ~ x*g + log(k) + z'", "'y ~ x + g + z' --fm 2 --ridge 1"}) {
    const std::string id = IdOf(model + " --from 't JOIN d USING (k)'");
    const std::string squares = Ok(fmt::format(
        R"sh(sqlite3 a.db "SELECT avg(pow(y - ($(covey export {} --format sql)), 2)) FROM t JOIN d USING (k)")sh", id));
    EXPECT_NEAR(std::stod(squares), OkJson("covey show " + id)["mean_squared_error"], 1e-12);
    Ok("sqlite3 -csv -header a.db 'SELECT * FROM t JOIN d USING (k)' > flat.csv");
    const Json from_file = OkJson("covey predict " + id + " flat.csv")["predictions"];
    const Json from_database = OkJson("covey predict " + id + " --db a.db")["predictions"];
    EXPECT_TRUE(from_file[0].is_null());
    EXPECT_NEAR(from_file[9], from_database[9], 1e-12);
  }
}

TEST_F(Commands, AnUnseenLevelHasNoPredictionAndTextStaysText) {
  Write("new.csv", "x,g,code,born\n1,=cmd(),-250.10,03/04/55\n");
  const Outcome outcome = Shell("covey predict " + IdOf("'y ~ x + g' --from t") + " new.csv");
  EXPECT_EQ(outcome.out, "x,g,code,born,prediction\n1,'=cmd(),-250.10,03/04/55,\n");
  EXPECT_THAT(outcome.err, HasSubstr("no prediction for 1 row"));
}

TEST_F(Commands, AScoredJoinCanBeScoredAgain) {
  const std::string predict = "covey predict " + IdOf("'p.y ~ p.x + q.x' --from 't p JOIN t q USING (g)'");
  EXPECT_THAT(Ok(predict + " --db a.db > scored.csv; head -1 scored.csv"), HasSubstr(",q.k,q.x,"));
  EXPECT_EQ(OkJson(predict + " scored.csv"), OkJson(predict + " --db a.db"));
  EXPECT_THAT(Refusal(predict + " a.db"), HasSubstr("give it with --db"));
}

TEST_F(Commands, WrongUsageIsStatusTwo) {
  EXPECT_THAT(Refusal("covey fit 'y ~ x'", 2), HasSubstr("--from"));
  EXPECT_THAT(Refusal("covey fit 'y ~ x' --from t --db a.db --db ./a.db", 2), HasSubstr("given twice"));
  EXPECT_THAT(Refusal("covey fit 'y ~ x' --from t --db a.db --ridge -1", 2), HasSubstr("zero or more"));
  EXPECT_THAT(Refusal("covey fit 'y ~ x' --from t --db none.db"), HasSubstr("No such file"));
}

}  // namespace
}  // namespace covey
