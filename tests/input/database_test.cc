// Databases that other programs made, and are still writing.
#include <unistd.h>

#include "tests/support/live_federation.h"

namespace covey {
namespace {

class Databases : public WorkbenchTest {};

TEST_F(Databases, EveryKindOfTableGivesTheSameFit) {
  const v1::Fit plain = FitFiles({Sql("a.db", SampleTable(1))}, {"y ~ x + g", "t"});
  Sql("a.db",
      "CREATE VIEW v AS SELECT y, x, coalesce(g, \"none\") AS g FROM t;"
      "CREATE TABLE keyed (k PRIMARY KEY, y, x, g) WITHOUT ROWID; INSERT INTO keyed SELECT k, y, x, g FROM t;"
      "CREATE TABLE strict (y REAL, x ANY, g TEXT) STRICT; INSERT INTO strict SELECT y, x, g FROM t;"
      "CREATE TABLE made (half, x AS (2 * half), y, g, _rowid_); INSERT INTO made SELECT x / 2, y, g, NULL FROM t;"
      "CREATE TABLE texts (G, X TEXT, Y TEXT); INSERT INTO texts SELECT g, x, y FROM t;"
      "CREATE TABLE \"order \"\"é\"\"\" AS SELECT y AS \"select\", x AS \"a b's\", g FROM t;");
  for (const char* table : {"v", "keyed", "strict", "made", "texts"}) {
    ExpectSameFit(FitFiles({At("a.db")}, {"y ~ x + g", table}, {}, {.rows_per_part = 1}), plain);
  }
  for (const char* engine : {"native", "sql"}) {
    const v1::Fit odd =
        FitFiles({At("a.db")}, {.formula = "select ~ `a b's` + g", .from = "\"order \"\"é\"\"\"", .engine = engine});
    EXPECT_NEAR(odd.coefficients(1).estimate(), TermOf(plain, "x").estimate(), 1e-12);
  }
}

// A view is read in one piece, and a table in ranges of rowids.
TEST_F(Databases, EachRowCountsOnceHoweverTheRowidsAreSpread) {
  Sql("a.db",
      "CREATE TABLE d AS SELECT 'key ' || i AS k, noise(i) AS z FROM n LIMIT 50;"
      "CREATE TABLE t (k, y, x, w); CREATE INDEX covering ON t (x, y, k, w); CREATE VIEW v AS SELECT * FROM t");
  for (const char* rowid : {"i", "-i", "3 * i", "i * i", "i + 1000000 * (i > 2048)", "i + 1000000 * (i > 10)",
                            "iif(i % 2, 9223372036854775807 - i, i - 9223372036854775807)"}) {
    SCOPED_TRACE(rowid);
    Sql("a.db",
        fmt::format("DELETE FROM t; INSERT INTO t (rowid, k, y, x, w) SELECT {}, 'key ' || (i % 53), noise(2 * i), "
                    "iif(i % 97, noise(3 * i), NULL), i % 5 FROM n LIMIT 9000",
                    rowid));
    for (const char* weights : {"", "w"}) {
      const auto fit = [&](const char* from) {
        return FitFiles({At("a.db")}, {.formula = "y ~ x + z", .from = from, .weights = weights}, {},
                        {.rows_per_part = 1});
      };
      ExpectSameFit(fit("t JOIN d USING (k)"), fit("v JOIN d USING (k)"));
    }
  }
}

TEST_F(Databases, AVirtualTableNeedNotGiveItsRowsInOrder) {
  Sql("a.db",
      "CREATE VIRTUAL TABLE r USING rtree(id, x, x_end, y, y_end); CREATE VIEW v AS SELECT * FROM r;"
      "INSERT INTO r SELECT i, noise(i), 99, noise(i + 9000), 99 FROM n LIMIT 9000");
  ExpectSameFit(FitFiles({At("a.db")}, {"y ~ x", "r"}, {}, {.rows_per_part = 1}),
                FitFiles({At("a.db")}, {"y ~ x", "v"}));
}

TEST_F(Databases, OwnersThatDifferOnlyInFormAgreeAndARealMismatchIsNamed) {
  const std::vector files = {Sql("a.db", SampleTable(1)), Sql("b #?%.db", SampleTable(2))};
  const QueryText model{"y ~ x + factor(k) + g", "t", "k < 10"};
  const v1::Fit alike = FitFiles(files, model);
  Sql(files[1].filename(),
      "ALTER TABLE t RENAME TO old; CREATE TABLE T (G, K TEXT, Y TEXT, X); INSERT INTO T SELECT g, k * 1.0, y, x FROM "
      "old");
  ExpectSameFit(FitFiles(files, model), alike);
  Sql(files[1].filename(), "UPDATE T SET Y = 'high'");
  EXPECT_THAT(ErrorOf([&] { FitFiles(files, {"x ~ y", "t"}); }), HasSubstr("y holds numbers at a, but text at b"));
  EXPECT_THAT(ErrorOf([&] {
                FitFiles(files, {"x ~ secret", "t"});
              }),
              HasSubstr("at b____: T has no shared column secret"));
}

TEST_F(Databases, TestsOfANumberDoNotDependOnHowItIsStored) {
  const auto fit = [&](const std::string& type) {
    const Path file = Sql("a.db", "DROP TABLE IF EXISTS t; CREATE TABLE t (y, x " + type + ", w " + type +
                                      "); INSERT INTO t SELECT noise(i), iif(i % 2, i % 11, "
                                      "CAST(i % 11 AS TEXT)), iif(i % 5, i % 13, '') FROM n LIMIT 90");
    return FitFiles({file}, {"y ~ I(x > 5) + pmin(x, 3)", "t", "w > 5"});
  };
  const v1::Fit as_text = fit("TEXT");
  EXPECT_EQ(as_text.rows(),
            Database(At("a.db"), Database::Access::kRead).Integer("SELECT count(*) FROM t WHERE w + 0 > 5"));
  ExpectSameFit(fit("REAL"), as_text);
  ExpectSameFit(fit(""), as_text);
}

struct Application {
  const char* journal;
  bool stays_open;
};

class LiveDatabase : public WorkbenchTest, public testing::WithParamInterface<Application> {
 protected:
  // As root, the application and the reader are two other users. Otherwise they can only be this one.
  static std::string As(int user) {
    return geteuid() == 0 ? fmt::format("setpriv --reuid={0} --regid={0} --clear-groups ", user) : "";
  }
};

TEST_P(LiveDatabase, AFitSeesOneSnapshotAndNoWriteFails) {
  // Each transaction moves both tables' first and last rows together, so y − z is always 7.
  Sql("shop.db",
      fmt::format("PRAGMA journal_mode = {}; CREATE TABLE f AS SELECT i AS k, 7.0 + i % 9 AS y FROM n LIMIT 30000;"
                  "CREATE TABLE d AS SELECT k, y - 7 AS z FROM f",
                  GetParam().journal));
  Write("step.sql",
        ".timeout 5000\nBEGIN IMMEDIATE; UPDATE f SET y = y + 100 WHERE rowid IN (1, 30000); UPDATE d SET z = z + 100 "
        "WHERE rowid IN (1, 30000); COMMIT;\n");
  Ok(fmt::format("chmod 777 .; cp $(command -v covey) .; chmod 644 shop.db step.sql; {}",
                 geteuid() == 0 ? "chown 61001 shop.db" : ""));
  Write("write.sh",
        GetParam().stays_open
            ? "while [ ! -e done ]; do cat step.sql; sleep 0.002; done | sqlite3 -bail shop.db"
            : "while [ ! -e done ]; do sqlite3 -bail shop.db < step.sql || exit; sleep 0.0$((RANDOM % 6)); done");
  const auto writer = Start("writer", As(61001) + "bash write.sh");
  std::set<double> seen;
  for (int fits = 0; fits < 25 || seen.size() < 5; ++fits) {
    ASSERT_LT(fits, 1000) << ReadFile(At("writer.log"));
    const Json fit = OkJson(As(61002) + "./covey fit 'y ~ z' --from 'f JOIN d USING (k)' --db shop.db");
    ASSERT_NEAR(fit["terms"][0]["estimate"], 7, 1e-9);
    ASSERT_LT(fit["residual_std_error"], 1e-9);
    seen.insert(OkJson(As(61002) + "./covey summary z --from d --db shop.db")["columns"][0]["sum"].get<double>());
    ASSERT_EQ(Ok("find . -maxdepth 1 -name 'shop.db*' -uid 61002 -ignore_readdir_race"), "");
  }
  Write("done", "");
  EXPECT_EQ(writer->Wait(), 0) << ReadFile(At("writer.log"));
}

INSTANTIATE_TEST_SUITE_P(Modes, LiveDatabase,
                         testing::Values(Application{"wal", true}, Application{"wal", false},
                                         Application{"delete", true}, Application{"delete", false}),
                         [](const auto& run) {
                           return std::string(run.param.journal) + (run.param.stays_open ? "_open" : "_closed");
                         });

TEST_F(Databases, AClosedWalFileIsReadWithNothingLeftBesideIt) {
  Sql("a.db", "PRAGMA journal_mode = WAL;" + SampleTable(1));
  EXPECT_EQ(FitFiles({At("a.db")}, {"y ~ x", "t"}).rows(), 60);
  EXPECT_EQ(Ok("ls a.db*"), "a.db\n");
}

TEST_F(FederationTest, ADaemonOutlivesAFileThatIsCorruptLockedOrReplaced) {
  AddOwner("a");
  AddOwner("b");
  const std::string fit = "covey fit 'y ~ x' --from t";
  Ok("head -c 4096 /dev/zero | tr '\\0' x | dd of=b.db bs=4096 seek=1 conv=notrunc");
  EXPECT_THAT(Refusal(fit), AllOf(HasSubstr("at b: "), HasSubstr("damaged")));
  Sql("new.db", SampleTable(9, 80));
  Ok("mv new.db b.db");
  {
    Database application(At("b.db"), Database::Access::kWrite);
    application.Execute("BEGIN EXCLUSIVE");
    EXPECT_THAT(Refusal(fit), AllOf(HasSubstr("at b: "), HasSubstr("locked by another program")));
  }
  EXPECT_EQ(OkJson(fit)["rows"], 140);
}

}  // namespace
}  // namespace covey
