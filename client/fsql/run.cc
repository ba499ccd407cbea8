#include "client/fsql/run.h"

#include <sqlite3.h>

#include "client/fsql/statements.h"
#include "common/base/limits.h"
#include "common/base/parallel.h"
#include "common/base/quoting.h"
#include "common/base/text.h"

namespace covey {
namespace {

// The entries that one statement gives: those with the same categories.
struct Entries {
  std::vector<std::pair<int, int>> pairs;
  Indices monomial_of_pair;
  std::vector<Indices> monomials;
};

// Nothing if some statement would have too many columns.
std::optional<std::map<Indices, Entries>> EntriesByCategories(const Plan& plan) {
  const Basis& basis = plan.basis();
  std::map<Indices, Entries> statements;
  for (const Indices& set : plan.tallied()) statements[set];
  for (int j = 0; j < basis.size(); ++j) {
    for (int i = 0; i <= j; ++i) {
      Entries& entries = statements[basis.sets()[basis.SetOf(i, j)]];
      Indices monomial;
      std::ranges::merge(basis.blocks()[i].variables, basis.blocks()[j].variables, std::back_inserter(monomial));
      entries.pairs.emplace_back(i, j);
      entries.monomial_of_pair.push_back(AddOnce(entries.monomials, monomial));
      if (entries.monomials.size() > limits::kPlainSqlSums) return std::nullopt;
    }
  }
  return statements;
}

void CountTable(Database& database, const Plan& plan, const PlainSql& sql, int table, LocalSums& local) {
  Statement row = database.Query(sql.Counts(table));
  row.Step();
  local.tables[table] = {row.Real(0), row.Real(1), row.Real(2)};
  if (table == plan.tree().root()) {
    local.rows = row.Real(4);
    local.rows_with_gaps = std::max(0.0, row.Real(3) - row.Real(4));
  }
  if (!row.IsNull(5)) Fail("{}", PlainSql::Complaints(plan.selection(table))[row.Integer(5)]);
  for (int place = 6; const Selected& column : PlainSql::StoredColumns(plan.selection(table))) {
    local.lost[column.id] = row.Real(place++);
  }
}

}  // namespace

bool FitsPlainSql(const Plan& plan) { return !plan.model().folds() && EntriesByCategories(plan).has_value(); }

std::string PlainSqlScript(const Plan& plan) {
  const PlainSql sql(plan, std::vector<double>(plan.basis().variables().size()));
  const auto statements = EntriesByCategories(plan);
  std::string script;
  for (const auto& [categories, entries] : *statements) {
    const auto names =
        Map(categories, [&](int f) { return fmt::format("{} (c{})", plan.model().factors(f).name(), f); });
    script += fmt::format("-- Sums of products over the join{}.\n{};\n\n",
                          names.empty() ? "" : ", by " + Printable(Join(names, " and ")),
                          sql.Sums(categories, entries.monomials));
  }
  return script;
}

LocalSums RunPlainSql(const Snapshot& snapshot, const Plan& plan, const std::vector<double>& centres) {
  if (plan.model().folds()) Fail("--engine sql cannot hash rows into folds; leave out --engine or --cv");
  const auto statements = EntriesByCategories(plan);
  if (!statements) {
    Fail("the model is too wide for --engine sql, which computes at most {} sums at a time; leave that option out",
         WithCommas(limits::kPlainSqlSums));
  }
  const PlainSql sql(plan, centres);
  const auto levels = std::make_shared<Dictionary>();
  const int tables = plan.model().tables_size();
  LocalSums local{.centres = centres,
                  .levels = levels,
                  .tables = std::vector<TableCounts>(tables),
                  .lost = std::vector<double>(plan.model().columns_size())};
  for (const auto& [categories, entries] : *statements)
    local.slabs.push_back({.categories = categories, .pairs = entries.pairs});
  InParallel(tables + Size(local.slabs), snapshot.readers(), [&](int task, int reader) {
    Database& database = snapshot.connection(reader);
    if (task < tables) return CountTable(database, plan, sql, task, local);
    Slab& slab = local.slabs[task - tables];
    const Entries& entries = statements->at(slab.categories);
    const bool tallied = Contains(plan.tallied(), slab.categories);
    const int width = Size(slab.categories);
    for (Statement row = database.Query(sql.Sums(slab.categories, entries.monomials)); row.Step(); ++slab.cells) {
      for (int c = 0; c < width; ++c) slab.codes.push_back(levels->Code(sqlite3_column_value(row.handle(), c)));
      if (tallied) slab.rows.push_back(row.Real(width));
      for (const int monomial : entries.monomial_of_pair) slab.sums.emplace_back(row.Real(width + 1 + monomial));
    }
  });
  return local;
}

}  // namespace covey
