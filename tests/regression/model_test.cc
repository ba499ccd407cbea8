// What formulas, joins and awkward data mean.
#include "tests/support/flat_fit.h"
#include "tests/support/live_federation.h"

namespace covey {
namespace {

class Models : public WorkbenchTest {
 protected:
  v1::Fit Fit(const std::string& formula, const std::string& from = "t") const {
    return FitFiles({file_}, {formula, from});
  }
  std::string Problem(const std::string& formula, const std::string& from = "t", const std::string& where = "") const {
    return ErrorOf([&] { FitFiles({file_}, {formula, from, where}); });
  }

  Path file_ = Sql("one.db", SampleTable(1) +
                                 "CREATE TABLE d AS SELECT i AS k, noise(i) AS z, date('2024-12-29', (9 * i) || ' "
                                 "days') AS day FROM n LIMIT 60;");
};

TEST_F(Models, TermsAreNamedOrderedAndCodedAsInR) {
  EXPECT_THAT(TermNames(Fit("y ~ x*g")), ElementsAre("(Intercept)", "x", "g[b]", "g[c]", "x:g[b]", "x:g[c]"));
  EXPECT_THAT(TermNames(Fit("y ~ x:g + k")), ElementsAre("(Intercept)", "k", "x:g[a]", "x:g[b]", "x:g[c]"));
  EXPECT_THAT(TermNames(Fit("y ~ g - 1")), ElementsAre("g[a]", "g[b]", "g[c]"));
  EXPECT_THAT(TermNames(Fit("y ~ 0 + g/x")), ElementsAre("g[a]", "g[b]", "g[c]", "g[a]:x", "g[b]:x", "g[c]:x"));
  EXPECT_THAT(TermNames(Fit("y ~ relevel(g, ref = 'b')")), ElementsAre("(Intercept)", "g[a]", "g[c]"));
  EXPECT_THAT(TermNames(Fit("y ~ . - secret - g")), ElementsAre("(Intercept)", "k", "x"));
  EXPECT_THAT(TermNames(Fit("y ~ (x + k + z)^2 - k:z", "t NATURAL JOIN d")),
              ElementsAre("(Intercept)", "x", "k", "z", "x:k", "x:z"));
}

TEST_F(Models, FunctionsAreThoseOfR) {
  const v1::Fit fit =
      Fit("log(k) ~ poly(x, 2, raw = TRUE) + I(k / 7):z + I(k %% 4) + I(x > 0) + log1p(k)", "t JOIN d USING (k)");
  FlatJoin(fit, {file_},
           {{"log(k)", "ln(k)"},
            {"poly(x, 2, raw = TRUE)1", "x"},
            {"poly(x, 2, raw = TRUE)2", "x * x"},
            {"I(k / 7)", "k / 7.0"},
            {"I(k %% 4)", "k % 4"},
            {"I(x > 0)", "x > 0"},
            {"log1p(k)", "ln(1 + k)"}})
      .ExpectLeastSquares();
}

TEST_F(Models, DatesHaveParts) {
  const v1::Fit fit = Fit("z ~ year(day) + factor(quarter(day)) + month(day) + weekday(day)", "d");
  FlatJoin(fit, {file_},
           {{"year(day)", "substr(day, 1, 4)"},
            {"quarter(day)", "(substr(day, 6, 2) + 2) / 3"},
            {"month(day)", "substr(day, 6, 2)"},
            {"weekday(day)", "9 * k % 7"}})
      .ExpectLeastSquares();
  EXPECT_THAT(Problem("y ~ month(k)"), HasSubstr("month(k) cannot be computed"));
}

TEST_F(Models, StatisticsAreThoseOfTheTextbook) {
  // With x = 1..5 and y = 2, 4, 5, 4, 5: the slope is 0.6, the residual squares 2.4, and the total 6.
  const Path file =
      Sql("small.db", "CREATE TABLE t (x, y); INSERT INTO t VALUES (1, 2), (2, 4), (3, 5), (4, 4), (5, 5)");
  const v1::Fit fit = FitFiles({file}, {"y ~ x", "t"});
  EXPECT_DOUBLE_EQ(TermOf(fit, "x").std_error(), std::sqrt(0.08));
  EXPECT_NEAR(TermOf(fit, "x").high(), 0.6 + 3.182446305 * std::sqrt(0.08), 1e-9);
  EXPECT_NEAR(TermOf(fit, "x").p(), 0.12402706, 1e-8);
  EXPECT_NEAR(fit.f_p(), TermOf(fit, "x").p(), 1e-12);
  EXPECT_DOUBLE_EQ(fit.f(), 4.5);
  EXPECT_DOUBLE_EQ(fit.adjusted_r_squared(), 1 - 0.4 * 4 / 3);
}

TEST_F(Models, MistakesAreShownAtTheirPlace) {
  EXPECT_THAT(Problem("y ~ k + secrt"),
              AllOf(HasSubstr("did you mean secret?"), HasSubstr("\n  y ~ k + secrt\n          ^^^^^")));
  EXPECT_THAT(Problem("y ~ (x + "), HasSubstr("found the end"));
  EXPECT_THAT(Problem("y ~ lgo(x)"), HasSubstr("no function lgo"));
  EXPECT_THAT(Problem("y ~ k", "t JOIN d ON t.k = d.k"), HasSubstr("write t.k or d.k"));
  EXPECT_THAT(Problem("y ~ I(x * z)", "t JOIN d USING (k)"), HasSubstr("`:` multiplies across tables"));
  EXPECT_THAT(Problem("y ~ x", "t LEFT JOIN d USING (k)"), AllOf(HasSubstr("LEFT"), HasSubstr("view")));
  EXPECT_THAT(Problem("y ~ x", "t JOIN d ON t.k < d.k"), AllOf(HasSubstr("inequality"), HasSubstr("view")));
  EXPECT_THAT(Problem("y ~ x", "t JOIN d USING (k)", "x > 0 OR z > 0"), HasSubstr("on one table"));
  EXPECT_THAT(Problem("z ~ k", "d", "day >= 2025-03-01"), HasSubstr("put a date in quotes"));
  EXPECT_THAT(Problem("y ~ x", "tt"), HasSubstr("did you mean t?"));
  EXPECT_THAT(Problem("y ~ " + std::string(5000, '(') + "x"), HasSubstr("nested too deeply"));
}

TEST_F(Models, UnusableDataIsAnErrorThatNamesIt) {
  EXPECT_THAT(Problem("y ~ log(x)"), HasSubstr("log(x) cannot be computed"));
  EXPECT_THAT(Problem("g ~ x"), HasSubstr("a label must be a number"));
  EXPECT_THAT(Problem("y ~ I(x * 1e60)"), HasSubstr("too large"));
  EXPECT_THAT(Problem("y ~ I(x / 1e60)"), HasSubstr("too small"));
  EXPECT_THAT(Problem("y ~ x", "t", "k < 0"), HasSubstr("t has no rows that pass --where"));
  EXPECT_THAT(Problem("y ~ x", "t JOIN d ON d.day = t.g"), HasSubstr("keys never match"));
  Sql("one.db", "UPDATE d SET z = '12kg' WHERE k = 7");
  EXPECT_THAT(Problem("y ~ z", "t JOIN d USING (k)"),
              AllOf(HasSubstr("d.z holds numbers, but also text"), Not(HasSubstr("12kg"))));
  EXPECT_EQ(Problem("y ~ z", "t JOIN d USING (k)", "t.k != 7"), "");
}

TEST_F(Models, OneValueFarDownDecidesWhatAColumnHolds) {
  Sql("one.db", R"(CREATE TABLE u AS SELECT noise(i) AS y, iif(i = 500, 7, char(97 + i % 2)) AS word,
                                           iif(i < 300, NULL, i) AS gap, iif(i = 400, 'x', '' || (i % 2)) AS digit
                   FROM n LIMIT 600)");
  EXPECT_THAT(Problem("y ~ word", "u"), HasSubstr("word holds numbers, but also text"));
  EXPECT_THAT(TermNames(FitFiles({file_}, {"y ~ gap + digit", "u"})),
              ElementsAre("(Intercept)", "gap", "digit[1]", "digit[x]"));
}

TEST_F(Models, TooLargeAModelIsRefused) {
  std::string sum = "x";
  for (int i = 0; i < 80; ++i) sum += fmt::format(" + I(x + {})", i);
  EXPECT_THAT(Problem("y ~ (" + sum + ")^2"), HasSubstr("more than 2500 terms"));
  const Path many = Sql("many.db", SampleTable(1, 20000));
  EXPECT_THAT(ErrorOf([&] { FitFiles({many}, {"y ~ secret", "t"}); }), HasSubstr("secret alone has 20,000 levels"));
}

TEST_F(Models, F1LevelsInOtherOrdersOrMissingGiveThePooledFit) {
  const std::vector files = {Sql("a.db", SampleTable(1) + "DELETE FROM t WHERE g = 'a'"),
                             Sql("b.db", SampleTable(2) + "UPDATE t SET rowid = -rowid")};
  const v1::Fit fit = FitFiles(files, {"y ~ x + g + .owner", "t"});
  EXPECT_THAT(TermNames(fit), ElementsAre("(Intercept)", "x", "g[b]", "g[c]", ".owner[b]"));
  FlatJoin(fit, files, {{".owner", "iif(t.rowid < 0, 'b', 'a')"}}).ExpectLeastSquares();
}

TEST_F(Models, F2TheLaterOfTwoProportionalTermsIsAliased) {
  const v1::Fit fit = Fit("y ~ I(2 * x) + x + k");
  EXPECT_TRUE(std::isnan(TermOf(fit, "x").estimate()));
  EXPECT_NEAR(2 * TermOf(fit, "I(2 * x)").estimate(), TermOf(Fit("y ~ x + k"), "x").estimate(), 1e-12);
}

TEST_F(Models, ALevelThatTheOthersAddUpToIsAliased) {
  const v1::Fit fit = Fit("y ~ 0 + x + x:g");
  EXPECT_TRUE(std::isnan(TermOf(fit, "x:g[c]").estimate()));
  FlatJoin(fit, {file_}).ExpectLeastSquares();
}

TEST_F(Models, ASlopeIsAliasedIfOnlyAnotherOwnerHasTheLevelInWhichItIsConstant) {
  const std::vector files = {Sql("a.db", SampleTable(1) + "DELETE FROM t WHERE g = 'a'"),
                             Sql("b.db", SampleTable(2) + "UPDATE t SET x = 0.3 WHERE g = 'a'")};
  const v1::Fit fit = FitFiles(files, {"y ~ x*g", "t"});
  EXPECT_TRUE(std::isnan(TermOf(fit, "x:g[c]").estimate()));
  FlatJoin(fit, files).ExpectLeastSquares();
}

TEST_F(Models, F3AGapInADimensionRemovesAllItsFacts) {
  Sql("one.db", "UPDATE t SET k = (k + 2) / 3; UPDATE d SET z = NULL WHERE k = 5");
  const v1::Fit fit = Fit("y ~ x + z", "t JOIN d USING (k)");
  EXPECT_EQ(fit.rows_with_gaps(), 3);
  ExpectSameFit(fit, FitFiles({file_}, {"y ~ x + z", "t JOIN d USING (k)", "t.k != 5"}));
}

TEST_F(Models, AColumnThatIsZeroInTheJoinIsAliasedWhateverItsOtherRowsHold) {
  Sql("one.db", "UPDATE d SET z = iif(k > 40, 0, 0.1 * k); DELETE FROM t WHERE k <= 40");
  EXPECT_TRUE(std::isnan(TermOf(Fit("y ~ x + z", "t JOIN d USING (k)"), "z").estimate()));
}

TEST_F(Models, LargeOffsetsLoseNoDigits) {
  Sql("one.db", "ALTER TABLE t ADD at; UPDATE t SET at = 1790000000000 + k");
  EXPECT_NEAR(TermOf(Fit("y ~ x + at"), "at").estimate(), TermOf(Fit("y ~ x + k"), "k").estimate(), 1e-14);
}

TEST_F(Models, CodesAreCategoriesAndNumbersAsTextAreNumbers) {
  Sql("one.db",
      "ALTER TABLE t ADD zip TEXT; ALTER TABLE t ADD size TEXT; UPDATE t SET zip = iif(k % 2, '02134', '10001'), size "
      "= k");
  EXPECT_THAT(TermNames(Fit("y ~ zip + size")), ElementsAre("(Intercept)", "zip[10001]", "size"));
  EXPECT_EQ(FitFiles({file_}, {"y ~ x", "t", "size > 9"}).rows(), 51);
}

TEST_F(Models, ATableThatIsTheSameAtTwoOwnersIsNotPooled) {
  std::filesystem::copy_file(file_, At("two.db"));
  EXPECT_THAT(ErrorOf([&] {
                FitFiles({file_, At("two.db")}, {.formula = "y ~ z", .from = "t JOIN d USING (k)", .pooled = {"d"}});
              }),
              HasSubstr("d is the same at one and at two"));
}

TEST_F(Models, APooledTableMayLieAtAnOwnerWithNothingElse) {
  std::filesystem::copy_file(file_, At("facts.db"));
  std::filesystem::copy_file(file_, At("dimension.db"));
  const std::vector files = {Sql("facts.db", "DROP TABLE d"), Sql("dimension.db", "DROP TABLE t")};
  ExpectSameFit(FitFiles(files, {.formula = "y ~ x*z", .from = "t JOIN d USING (k)", .pooled = {"d"}}),
                Fit("y ~ x*z", "t JOIN d USING (k)"));
}

TEST_F(Models, AWideTableArrivesWhole) {
  const auto columns = Map(Iota(300), [](int j) { return fmt::format("noise(1000 * i + {0}) AS x{0}", j); });
  const Path wide = Sql("wide.db", "CREATE TABLE t AS SELECT " + Join(columns, ", ") +
                                       " FROM n LIMIT 400; UPDATE t SET x0 = x299 - 3 * x150");
  const v1::Fit fit = FitFiles({wide}, {"x0 ~ .", "t"});
  EXPECT_NEAR(TermOf(fit, "x150").estimate(), -3, 1e-12);
  EXPECT_NEAR(TermOf(fit, "x299").estimate(), 1, 1e-12);
  EXPECT_THAT(ErrorOf([&] { FitFiles({wide}, {.formula = "x0 ~ .", .from = "t", .engine = "sql"}); }),
              HasSubstr("too wide"));
}

TEST_F(WorkbenchTest, AWideDimensionWithFewKeysIsMultipliedInLate) {
  const auto wide = Map(Iota(9), [](int j) { return fmt::format("noise(i + {0}00) AS w{0}", j); });
  const Path file = Sql("late.db", "CREATE TABLE few AS SELECT i % 30 AS f, " + Join(wide, ", ") + R"( FROM n LIMIT 30;
      CREATE TABLE many AS SELECT i AS m, noise(-i) AS z FROM n LIMIT 500;
      CREATE TABLE fact AS SELECT i % 30 AS f, 1 + i % 500 AS m, noise(i) AS y, 1 + i % 4 AS size FROM n LIMIT 5000;
      CREATE INDEX by_m ON many (m))");
  const auto check = [&](const std::string& more, const std::string& weights) {
    const QueryText text{"y ~ . - f - m" + more, "fact JOIN few USING (f) JOIN many USING (m)", "", weights};
    const v1::Fit fit = FitFiles({file}, text);
    FlatJoin(fit, {file}, {{"I(2*z)", "2 * z"}}).ExpectLeastSquares();
  };
  check("", "");
  check(" + I(2*z)", "");  // In double-double.

  // Plain batches then alternate with others.
  Sql("late.db", "UPDATE fact SET y = NULL WHERE rowid = 1500; UPDATE fact SET f = 99 WHERE rowid = 4000");
  check("", "");
  Sql("late.db", "INSERT INTO few SELECT f, w8, w7, w6, w5, w4, w3, w2, w1, NULLIF(w0 > 0, 1) FROM few");
  check("", "size");
}

TEST_F(WorkbenchTest, TextKeysOfEveryLengthMatchOnlyTheirEquals) {
  const Path file = Sql("texts.db", R"(
      CREATE TABLE d AS SELECT substr(hex(zeroblob(50)), 1, i / 3) || CASE i % 3 WHEN 0 THEN '' WHEN 1 THEN char(0) ELSE char(i / 3) END AS k,
                               noise(i) AS z FROM n LIMIT 240;
      CREATE TABLE t AS SELECT iif(i % 7, k, i) AS k, noise(-i) AS y, i % 5 AS size FROM (SELECT i FROM n LIMIT 3000) JOIN d ON d.rowid = i % 241;
      DELETE FROM d WHERE rowid % 11 = 0)");
  const v1::Fit fit = FitFiles({file}, {"y ~ z", "t JOIN d USING (k)", "", "size"});
  FlatJoin(fit, {file}).ExpectLeastSquares();
}

}  // namespace
}  // namespace covey
