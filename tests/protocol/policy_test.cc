// Each key of the policy, as the owners enforce it.
#include "client/data/snapshot.h"
#include "client/policy/sharing.h"
#include "common/model/counts.h"
#include "tests/support/live_federation.h"
#include "tests/support/table_top.h"

namespace covey {
namespace {

class Policies : public WorkbenchTest {
 protected:
  Path Owner(const std::string& name, int seed) const {
    return Sql(name + ".db",
               SampleTable(seed) +
                   fmt::format("CREATE TABLE d AS SELECT i AS k, noise(i + {}000) AS z FROM n LIMIT 60", seed));
  }
  std::string Problem(const QueryText& text) {
    return ErrorOf([&] { table_.Fit(text); });
  }
  // The job is refused by that rule, until the policy changes.
  void ExpectNeeds(const QueryText& text, const std::string& rule, const std::string& assignment) {
    const std::string problem = Problem(text);
    EXPECT_THAT(problem, AllOf(HasSubstr("\n  " + rule + "\n    a, b: "), HasSubstr("to allow it: covey-client"),
                               Not(HasSubstr("private"))));
    table_.SetPolicy(assignment);
    EXPECT_EQ(Problem(text), "");
  }
  void AtBoth(const std::string& script) const {
    for (const char* file : {"a.db", "b.db"}) Sql(file, script);
  }

  TableTop table_{{Owner("a", 1), Owner("b", 2)}};
};

TEST_F(Policies, MinRowsCountsATablesOwnRowsAndNotTheJoins) {
  AtBoth("DELETE FROM t WHERE k > 4; UPDATE t SET k = 1; UPDATE d SET k = 1");
  ExpectNeeds({"y ~ z", "t JOIN d USING (k)"}, "min_rows", "min_rows=8");
}

// Rowids also split a scan over the cores, which no result shows.
TEST_F(Policies, RowidsDealEqualRowsIntoDifferentFolds) {
  AtBoth("UPDATE t SET x = 2, y = 3; INSERT INTO t SELECT t.* FROM t, n WHERE i < 5");
  v1::SolveOptions options;
  options.set_cross_validate(v1::SolveOptions::PENALTY_LASSO);
  const v1::Totals totals = table_.Gather(table_.Parse({"y ~ x", "t"}, options), table_.NewExchange());
  const Counts counts(Layout(totals.query().model(), totals.levels()), totals.counts());
  EXPECT_THAT(Map(counts.folds, &Tally::owners), testing::ElementsAreArray(std::vector(10, 2.0)));
}

TEST_F(Policies, MinOwnersCountsOwnersWithRows) {
  Sql("b.db", "UPDATE t SET x = NULL");
  ExpectNeeds({"y ~ x", "t"}, "min_owners", "min_owners=1");
}

TEST_F(Policies, ALevelNeedsRowsAtEnoughOwners) {
  Sql("b.db", "DELETE FROM t WHERE g = 'c'");
  ExpectNeeds({"y ~ g", "t"}, "min_owners", "by_owner=true");
}

TEST_F(Policies, ARareLevelIsNeverNamed) {
  AtBoth("UPDATE t SET g = 'private' WHERE k < 3");
  EXPECT_THAT(Problem({"y ~ g", "t"}), HasSubstr("too rare for any owner to name"));
  for (const auto& message : table_.transcript)
    EXPECT_THAT(message.reply.SerializeAsString(), Not(HasSubstr("private")));
  EXPECT_THAT(TermNames(table_.Fit({"y ~ factor(g, levels = c('a', 'private'))", "t"})),
              ElementsAre("(Intercept)", "g[b]", "g[c]", "g[private]"));
}

TEST_F(Policies, LumpMergesLevelsUntilEachIsLargeEnough) {
  AtBoth("UPDATE t SET g = 'rare' || k WHERE k < 3");
  EXPECT_THAT(TermNames(table_.Fit({.formula = "y ~ g", .from = "t", .lump = true})),
              ElementsAre("(Intercept)", "g[b]", "g[c]", "g[(other)]"));
  // Now (other) would be one owner's, so the smallest named level joins it.
  Sql("b.db", "DELETE FROM t WHERE k < 3 OR k = 5");
  const v1::Fit fit = table_.Fit({.formula = "y ~ g", .from = "t", .lump = true});
  EXPECT_THAT(TermNames(fit), ElementsAre("(Intercept)", "g[b]", "g[(other)]"));
  AtBoth("UPDATE t SET g = 'z' WHERE g NOT IN ('a', 'b')");
  EXPECT_NEAR(fit.coefficients(2).estimate(), TermOf(table_.Fit({"y ~ g", "t"}), "g[z]").estimate(), 1e-12);
}

TEST_F(Policies, CellsOfAnInteractionAreLevels) {
  AtBoth("UPDATE d SET z = iif(k = 3 OR k % 3 AND k > 30, 5, 7)");
  table_.SetPolicy("categories+=d.z");
  EXPECT_EQ(Problem({"y ~ g + factor(z)", "t JOIN d USING (k)"}), "");
  ExpectNeeds({"y ~ g * factor(z)", "t JOIN d USING (k)"}, "min_level_rows", "min_level_rows=2");
}

TEST_F(Policies, ValuesOfAFlagAreLevelsInAnyTable) {
  AtBoth("UPDATE d SET z = k = 1");
  ExpectNeeds({"y ~ z", "t JOIN d USING (k)"}, "min_level_rows", "min_level_rows=2");
}

TEST_F(Policies, CellsOfInteractionsWithFlagsAreLevels) {
  AtBoth("UPDATE t SET x = k % 2; UPDATE d SET z = k = 1 OR k % 6 = 0 OR k % 6 = 2");
  EXPECT_EQ(Problem({"y ~ x*k + z*k", "t JOIN d USING (k)"}), "");
  EXPECT_THAT(Problem({"y ~ z:g", "t JOIN d USING (k)"}), HasSubstr("a cell of d.z:g has fewer than 3 rows"));
  EXPECT_THAT(Problem({"y ~ x:z:k", "t JOIN d USING (k)"}), HasSubstr("fewer than 3 rows"));
  EXPECT_THAT(Problem({"I(z*d.k) ~ g", "t JOIN d USING (k)"}), HasSubstr("fewer than 3 rows"));
  ExpectNeeds({"y ~ x*z", "t JOIN d USING (k)"}, "min_level_rows", "min_level_rows=2");
}

TEST_F(Policies, AFlagAtOneOwnerAloneStaysHiddenInTheCounts) {
  Sql("a.db", "UPDATE t SET x = k % 2");
  const v1::Totals totals = table_.Gather(table_.Parse({"y ~ x:g", "t"}), table_.NewExchange());
  const Counts counts(Layout(totals.query().model(), totals.levels()), totals.counts());
  ASSERT_EQ(counts.flag_cells.size(), 1);
  for (const Tally& cell : counts.flag_cells[0]) EXPECT_GT(cell.rows, counts.rows);
}

TEST_F(Policies, ASelfJoinCannotMakeOneRowCountAsMany) {
  AtBoth("UPDATE t SET k = 1");
  ExpectNeeds({"q.y ~ p.g", "t p JOIN t q USING (k)"}, "filter_on", "filter_on=t.g");
}

TEST(Policy, AValueIsTomlOrElseAnExampleIsGiven) {
  Policy policy;
  policy.Set("min_rows=1_000");
  EXPECT_EQ(policy.min_rows, 1000);
  EXPECT_THAT(ErrorOf([&] { policy.Set("min_rows=FEWER"); }), HasSubstr("such as 10"));
}

TEST_F(Policies, FoldsAreLevels) {
  AtBoth("DELETE FROM t WHERE k > 7");
  v1::SolveOptions options;
  options.set_cross_validate(v1::SolveOptions::PENALTY_LASSO);
  EXPECT_THAT(ErrorOf([&] {
                table_.Gather(table_.Parse({"y ~ x", "t"}, options), table_.NewExchange());
              }),
              HasSubstr("a fold has"));
}

TEST_F(Policies, MaxTermsPerRow) {
  AtBoth("DELETE FROM t WHERE k > 6");
  EXPECT_EQ(Problem({"y ~ x*k", "t"}), "");
  ExpectNeeds({"y ~ x*k + I(x^2)", "t"}, "max_terms_per_row", "max_terms_per_row=0.5");
}

TEST_F(Policies, Categories) {
  table_.SetPolicy("categories=");
  ExpectNeeds({"y ~ g", "t"}, "categories", "categories+=t.g");
}

TEST_F(Policies, FilterOnCoversWhereAndWeights) {
  EXPECT_THAT(Problem({.formula = "y ~ x", .from = "t", .weights = "k"}), HasSubstr("t.k may not weight rows"));
  ExpectNeeds({"y ~ x", "t", "k > 3"}, "filter_on", "filter_on=t.k");
}

TEST_F(Policies, Expressions) {
  EXPECT_EQ(Problem({"log(k) ~ I(x^3) + sqrt(k):I(x * y)", "t"}), "");
  EXPECT_THAT(Problem({"y ~ I(x^2):I(k^2)", "t"}), HasSubstr("expressions"));
  ExpectNeeds({"y ~ I(k == 7)", "t"}, "expressions", "expressions=true");
}

TEST_F(Policies, ByOwner) {
  EXPECT_THAT(Problem({.formula = "y ~ x", .from = "t", .owners = {"a", "b"}}), HasSubstr("by_owner"));
  ExpectNeeds({"y ~ .owner", "t"}, "by_owner", "by_owner=true");
}

TEST_F(Policies, PoolingNeedsAPublicTableAndConsentForItsPartners) {
  const QueryText pooled{.formula = "y ~ z", .from = "t JOIN d USING (k)", .pooled = {"d"}};
  EXPECT_THAT(Problem(pooled),
              AllOf(HasSubstr("d may not be pooled"), HasSubstr("t.k may not be joined to a pooled table")));
  table_.SetPolicy("filter_on=t.k");
  ExpectNeeds(pooled, "public", "public=d");
}

TEST_F(Policies, Analysts) {
  table_.SetPolicy("analysts=someone");
  ExpectNeeds({"y ~ x", "t"}, "analysts", "analysts+=admin");
}

TEST_F(Policies, OneRefusalNamesEveryRule) {
  EXPECT_THAT(Problem({"y ~ secret + exp(x) + .owner", "t", "k > 0"}),
              AllOf(HasSubstr("categories"), HasSubstr("expressions"), HasSubstr("by_owner"), HasSubstr("filter_on")));
}

TEST_F(Policies, AnErrorFromAViewShowsNoValue) {
  AtBoth("CREATE VIEW v AS SELECT y, json_extract('{}', secret) AS x FROM t");
  table_.SetPolicy("tables+=v");
  table_.SetPolicy("columns+=v.x,v.y");
  EXPECT_THAT(Problem({"y ~ x", "v"}), AllOf(HasSubstr("SQLite could not read"), Not(HasSubstr("private"))));
  EXPECT_THAT(table_.Audit("a"), HasSubstr("private"));
}

TEST_F(Policies, TheAuthorizerLetsAJobReadNothingElse) {
  Sql("a.db", "CREATE VIEW v AS SELECT length(secret) AS x FROM (SELECT * FROM t)");
  const DataAccess access{At("a.db"), [](std::string_view, std::string_view column) { return column == "x"; }};
  const auto problem = [&](const std::string& sql) {
    return ErrorOf([&] { ReadData(access, [&](Database& data) { return data.Integer(sql); }); });
  };
  EXPECT_EQ(problem("SELECT sum(t.x) + sum(v.x) FROM t, v"), "");
  EXPECT_THAT(problem("SELECT max(secret) FROM t"), HasSubstr("prohibited"));
  EXPECT_THAT(problem("WITH covey_rows AS (SELECT secret FROM t) SELECT count(*) FROM covey_rows"),
              HasSubstr("prohibited"));
}

TEST_F(Policies, EditingKeepsCommentsAndRefusesWhatItDoesNotKnow) {
  const Path file = Write(
      "policy.toml", "\xEF\xBB\xBF# Agreed by the board.\r\ntables = [\"é\"] # ours\r\nmin_rows = 20  # not fewer\r\n");
  Policy::Edit(file, [](Policy& policy) {
    policy.Set("min_rows=50");
    policy.Set("tables+=b\"c");
    policy.Set("approval=manual");
  });
  EXPECT_EQ(ReadFile(file),
            "# Agreed by the board.\r\ntables = [\"é\", \"b\\\"c\"] # ours\r\nmin_rows = 50  # not fewer\r\n\napproval "
            "= \"manual\"\n");
  EXPECT_THAT(ErrorOf([&] { Policy::Read(Write("p.toml", "min_row = 3")); }), HasSubstr("did you mean min_rows?"));
  EXPECT_THAT(ErrorOf([&] { Policy::Read(Write("p.toml", "by_owner = 1")); }), HasSubstr("true or false"));
}

TEST_F(Policies, SharingAgainDoesNotWidenWhatIsShared) {
  Policy policy;
  Share(policy, At("a.db"), {"t"}, {.columns = {"y", "g"}});
  Share(policy, At("a.db"), {"t"}, {.filter_on = {"y"}});
  EXPECT_THAT(policy.columns.names, ElementsAre("t.y", "t.g"));
  EXPECT_THAT(policy.categories.names, ElementsAre("t.g"));
  Share(policy, At("a.db"), {"t"}, {.columns = {"y"}});
  Share(policy, At("a.db"), {"t"}, {.add_columns = {"x"}});
  EXPECT_THAT(policy.columns.names, ElementsAre("t.y", "t.x"));
  EXPECT_THAT(policy.categories.names, ElementsAre());
}

}  // namespace
}  // namespace covey
