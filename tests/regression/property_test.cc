// Random schemas, joins, formulas and data, held against the flat join. --gtest_random_seed=N draws others.
#include <random>
#include <regex>

#include "common/base/quoting.h"
#include "common/model/model.h"
#include "tests/support/flat_fit.h"
#include "tests/support/workbench.h"

namespace covey {
namespace {

class RandomFit : public WorkbenchTest, public testing::WithParamInterface<int> {
 protected:
  RandomFit() : random_(GetParam() + 1000 * GTEST_FLAG_GET(random_seed)), tables_(1 + Below(4)) {
    std::string schema;
    for (int t = 0; t < tables_; ++t) {
      schema += fmt::format("CREATE TABLE t{} (k0 {}, k1 {}, x0 REAL, x1 {}, g TEXT, h INTEGER, w REAL);", t, KeyType(),
                            KeyType(), OneOf({"REAL", "TEXT", ""}));
    }
    for (int owner = 1 + Below(3); owner > 0; --owner) {
      std::string script = schema;
      for (int t = 0; t < tables_; ++t) script += Rows(t);
      files_.push_back(Sql(fmt::format("owner{}.db", owner), script));
    }
    DrawJoin();
    DrawFormula();
  }

  int Below(int bound) { return static_cast<int>(random_() % bound); }
  std::string OneOf(std::initializer_list<const char*> choices) { return choices.begin()[Below(Size(choices))]; }
  std::string KeyType() {
    return OneOf({"INTEGER", "INTEGER", "INTEGER", "REAL", "TEXT", "", "TEXT COLLATE NOCASE", "TEXT COLLATE RTRIM"});
  }

  std::string Rows(int table) {
    const auto key = [&] {
      return Below(4) > 0 ? std::to_string(Below(3))
                          : OneOf({"NULL", "'1'", "'01'", "1.0", "'a'", "'A'", "'a '", "x'61'", "2.5"});
    };
    const auto or_gap = [&](const std::string& value) { return Below(15) > 0 ? value : OneOf({"NULL", "''"}); };
    const auto number = [&] { return or_gap(fmt::format("{}", 1 + Below(4000) / 1000.0)); };
    std::string sql;
    for (int row = 4 + Below(tables_ > 2 ? 14 : 40); row > 0; --row) {
      sql += fmt::format("INSERT INTO t{} VALUES ({}, {}, {}, {}, {}, {}, {});", table, key(), key(), number(),
                         number(), or_gap(OneOf({"'p'", "'q'", "'P'"})), or_gap(OneOf({"10", "9"})),
                         OneOf({"1", "0.3", "2.5", "0", "7", "NULL"}));
    }
    return sql;
  }

  // Each table joins one or two earlier ones, which makes cycles; a table may come twice.
  void DrawJoin() {
    text_.from = "t0 a0";
    for (int a = 1; a < tables_; ++a) {
      std::vector<std::string> conditions;
      for (int count = 1 + Below(2); count > 0; --count) {
        std::vector sides = {fmt::format("a{}.k{}", a, count - 1), fmt::format("a{}.k{}", Below(a), Below(2))};
        std::ranges::shuffle(sides, random_);
        conditions.push_back(Join(sides, " = "));
      }
      text_.from += fmt::format(" JOIN t{} a{} ON {}", Below(4) > 0 ? a : Below(tables_), a, Join(conditions, " AND "));
    }
    if (Below(4) == 0)
      text_.where = fmt::format("a{0}.x0 > 1.5 AND a{0}.x0 != '' AND a{1}.g != 'q'", Below(tables_), Below(tables_));
    if (Below(4) == 0) text_.weights = fmt::format("a{}.w", Below(tables_));
  }

  std::string DrawFactor() {
    const std::string table = fmt::format("a{}.", Below(tables_));
    const std::string x = table + OneOf({"x0", "x1"});
    sql_of_["log(" + x + ")"] = "ln(nullif(" + x + ", ''))";
    sql_of_["I(" + x + "^2)"] = "pow(nullif(" + x + ", ''), 2)";
    return std::array{x, x, x, "log(" + x + ")", "I(" + x + "^2)", table + "g", "factor(" + table + "h)"}[Below(7)];
  }

  void DrawFormula() {
    text_.formula = fmt::format("a{}.x0 ~ {}", Below(tables_), OneOf({"1", "1", "1", "0 + a0.x1"}));
    sql_of_.clear();
    for (int terms = 1 + Below(3); terms > 0; --terms) {
      text_.formula += " + " + DrawFactor();
      for (int more = Below(5) - 2; more > 0; --more) text_.formula += OneOf({":", "*"}) + DrawFactor();
    }
  }

  // Nothing if the join is empty, which SQLite must confirm.
  std::optional<v1::Fit> Fit(const QueryText& text, const Relations::Options& reading = {}) {
    std::optional<v1::Fit> fit;
    const std::string error = ErrorOf([&] { fit = FitFiles(files_, text, {}, reading); });
    if (!fit) {
      EXPECT_THAT(error, testing::AnyOf(HasSubstr("join is empty"), HasSubstr("no rows are left"),
                                        HasSubstr("too ill-conditioned")));
    }
    return fit;
  }

  int64_t Count(const std::string& what, const std::string& condition) const {
    int64_t total = 0;
    for (const Path& file : files_) {
      Database database(file, Database::Access::kRead);
      database.Execute("PRAGMA automatic_index = OFF");
      total += database.Integer(fmt::format("SELECT count({}) FROM {} WHERE {} AND {} AND {} IS NOT 0", what,
                                            text_.from, condition, text_.where.empty() ? "1" : text_.where,
                                            text_.weights.empty() ? "1" : text_.weights));
    }
    return total;
  }

  std::string Complete() {
    const v1::Model model = ParseQuery(text_, Session({.files = files_}).ListTables()).model();
    return Join(Map(UsedColumns(model), [&](int column) { return ColumnName(model, column) + " != ''"; }), " AND ");
  }

  void ExpectCounts(const v1::Fit& fit) {
    const v1::Model& model = fit.query().model();
    for (int t = 0; t < tables_; ++t) {
      const std::string distinct = fmt::format("DISTINCT a{}.rowid", t);
      EXPECT_EQ(fit.tables(t).used(), Count(distinct, Complete())) << t;
      EXPECT_EQ(fit.tables(t).rows() - fit.tables(t).unmatched(), Count(distinct, "1")) << t;
    }
    for (const int column : UsedColumns(model)) {
      EXPECT_EQ(fit.lost_to_column(column), Count("*", "coalesce(" + ColumnName(model, column) + ", '') = ''"));
    }
  }

  std::mt19937 random_;
  int tables_;
  std::vector<Path> files_;
  QueryText text_;
  std::map<std::string, std::string> sql_of_;
};

TEST_P(RandomFit, EqualsTheFlatJoin) {
  SCOPED_TRACE(text_.formula + " FROM " + text_.from + " WHERE " + text_.where + " WEIGHTS " + text_.weights);
  const std::optional<v1::Fit> fit = Fit(text_);
  ASSERT_EQ(fit.has_value(), Count("*", Complete()) > 0);
  if (!fit) return;
  FlatJoin(*fit, files_, sql_of_).ExpectLeastSquares();
  ExpectCounts(*fit);

  // On several threads, with nothing kept in memory.
  const v1::Fit streamed = FitFiles(files_, text_, {}, {.cache_bytes = 0, .rows_per_part = 1});
  FlatJoin(streamed, files_, sql_of_).ExpectLeastSquares();
  ExpectCounts(streamed);

  QueryText plain = text_;
  plain.engine = "sql";
  if (const std::optional<v1::Fit> second = Fit(plain)) {
    FlatJoin(*second, files_, sql_of_).ExpectLeastSquares(1e-5);
    ExpectCounts(*second);
  }

  // The folds add up to the whole.
  v1::SolveOptions options;
  options.set_ridge(1);
  const v1::Fit ridge = FitFiles(files_, text_, options);
  options.set_cross_validate(v1::SolveOptions::PENALTY_LASSO);
  std::optional<v1::Fit> validated;
  if (ErrorOf([&] { validated = FitFiles(files_, text_, options); }).empty()) {
    options.set_lasso(validated->options().lasso());
    options.clear_cross_validate();
    EXPECT_NEAR(FitFiles(files_, text_, options).mean_squared_error(), validated->mean_squared_error(), 1e-6);
    EXPECT_EQ(TermNames(*validated), TermNames(ridge));
  }
}

TEST_P(RandomFit, CopiesOfOneTableEqualTheFlatJoin) {
  text_.from = std::regex_replace(text_.from, std::regex("t[0-9]"), "t0");
  // Copies share a scan if one reads all that the others do, and meets no gap.
  const int source = Below(tables_);
  text_.formula += fmt::format(" + a{0}.x1 + a{0}.g + factor(a{0}.h)", source);
  if (Below(3) == 0) text_.weights = fmt::format("a{}.w", source);
  for (const Path& file : files_) {
    if (Below(4) == 0) continue;
    for (const char* column : {"x0", "x1", "g", "h", "w"})
      Sql(file.filename(), fmt::format("DELETE FROM t0 WHERE coalesce({}, '') = ''", column));
  }
  SCOPED_TRACE(text_.formula + " FROM " + text_.from + " WHERE " + text_.where + " WEIGHTS " + text_.weights);
  const std::optional<v1::Fit> fit = Fit(text_, {.rows_per_part = 1 + Below(20)});
  ASSERT_EQ(fit.has_value(), Count("*", Complete()) > 0);
  if (!fit) return;
  FlatJoin(*fit, files_, sql_of_).ExpectLeastSquares();
  ExpectCounts(*fit);
}

TEST_P(RandomFit, PooledTableIsTheUnionOfAllOwners) {
  if (text_.from.find("JOIN t1") == std::string::npos) text_.from += " JOIN t0 extra ON extra.k0 = a0.k1";
  if (text_.from.find("JOIN t1") == std::string::npos) {
    for (const Path& file : files_)
      Sql(file.filename(), "DROP TABLE IF EXISTS pool; CREATE TABLE pool AS SELECT * FROM t0");
    text_.from.replace(text_.from.rfind("t0"), 2, "pool");
  }
  text_.pooled = {text_.from.find("pool") == std::string::npos ? "t1" : "pool"};
  SCOPED_TRACE(text_.formula + " FROM " + text_.from + " WHERE " + text_.where + " WEIGHTS " + text_.weights);
  // Tables this small are sometimes alike in the columns that the model uses.
  if (ErrorOf([&] { FitFiles(files_, text_); }).find("is the same at") != std::string::npos) GTEST_SKIP();
  const std::optional<v1::Fit> fit = Fit(text_);
  const std::vector<Path> apart = files_;
  for (Path& file : files_) {
    std::filesystem::copy_file(file, At("united-" + file.filename().string()));
    std::string script = "DELETE FROM " + text_.pooled[0] + ";";
    for (const Path& other : apart) {
      script += fmt::format("ATTACH {0} AS o; INSERT INTO {1} SELECT * FROM o.{1}; DETACH o;", SqlText(other.string()),
                            text_.pooled[0]);
    }
    file = Sql("united-" + file.filename().string(), script);
  }
  ASSERT_EQ(fit.has_value(), Count("*", Complete()) > 0);
  if (fit) FlatJoin(*fit, files_, sql_of_).ExpectLeastSquares();
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomFit, testing::Range(0, 100));

}  // namespace
}  // namespace covey
