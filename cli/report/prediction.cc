#include "cli/report/prediction.h"

#include <cmath>

#include "client/data/schema.h"
#include "client/plan/selection.h"
#include "common/base/names.h"
#include "common/base/quoting.h"
#include "common/model/catalog.h"
#include "common/model/model.h"
#include "common/model/value.h"

namespace covey {
namespace {

class PredictionWriter {
 public:
  PredictionWriter(const v1::Fit& fit, ColumnSql stored)
      : fit_(fit), model_(fit.query().model()), stored_(std::move(stored)) {}

  std::string Write() const {
    std::vector<std::string> parts;
    Indices categories;
    for (const v1::Coefficient& term : fit_.coefficients()) {
      if (!std::isnan(term.estimate())) parts.push_back(RealSql(term.estimate()) + Feature(term));
    }
    for (const v1::Term& term : model_.terms()) {
      for (const int factor : FactorsOf(term)) {
        if (model_.factors(factor).category()) AddOnce(categories, factor);
      }
    }
    for (const int factor : categories) {
      const std::string known = Contains(fit_.lumped_factors(), factor) ? " IS NOT NULL" : " IN " + NamedLevels(factor);
      parts.push_back(fmt::format("iif({}{}, 0, NULL)", Factor(factor), known));
    }
    // Σ_{i<j} ⟨vᵢ, vⱼ⟩xᵢxⱼ is half of Σₖ (Σᵢ vᵢₖxᵢ)² − Σᵢ (vᵢₖxᵢ)².
    for (int k = 0; k < fit_.options().fm_rank(); ++k) {
      const auto embedded =
          Map(Filter(fit_.coefficients(), [](const auto& term) { return !term.embedding().empty(); }),
              [&](const v1::Coefficient& term) { return RealSql(term.embedding(k)) + Feature(term); });
      const auto squares = Map(embedded, [](const std::string& part) { return "pow(" + part + ", 2)"; });
      parts.push_back(fmt::format("(pow({}, 2) - ({})) / 2", SumSql(embedded), SumSql(squares)));
    }
    return SumSql(parts);
  }

 private:
  std::string Factor(int f) const {
    const v1::Factor& factor = model_.factors(f);
    if (factor.owner()) Fail("this fit has the term .owner, which no table holds; refit it without that term");
    return ExpressionSql(factor.value(), [&](int column) {
      const std::string stored = stored_(column);
      if (model_.columns(column).text()) return fmt::format("nullif(CAST({} AS TEXT) COLLATE BINARY, '')", stored);
      if (factor.category() && factor.value().has_column()) return fmt::format("nullif({}, '')", NumericSql(stored));
      return fmt::format("iif(CAST({0} AS NUMERIC) = {0}, {0} + 0, NULL)", stored);
    });
  }

  std::string NamedLevels(int factor) const {
    return "(" + Join(Map(fit_.levels().factors(factor).values(), ValueSql), ", ") + ")";
  }

  std::string Feature(const v1::Coefficient& term) const {
    std::string sql;
    for (const v1::Feature::Part& part : term.feature().parts()) {
      const int factor = static_cast<int>(part.factor());
      const std::string test = part.has_level() ? " = " + ValueSql(part.level()) : " NOT IN " + NamedLevels(factor);
      sql += " * " + (model_.factors(factor).category() ? "(" + Factor(factor) + test + ")" : Factor(factor));
    }
    return sql;
  }

  const v1::Fit& fit_;
  const v1::Model& model_;
  ColumnSql stored_;
};

std::string Qualified(const v1::Model& model, int column) {
  return SqlName(model.tables(model.columns(column).table()).alias()) + "." + SqlName(model.columns(column).name());
}

// A name that an earlier table has is qualified.
std::string AllColumns(const v1::Model& model, Database& database) {
  std::vector<std::string> names;
  std::vector<std::string> columns;
  for (const v1::Table& table : model.tables()) {
    const v1::Catalog::Entry entry = ReadEntry(database, table.name());
    if (entry.columns().empty()) return "*";
    for (const std::string& name : entry.columns()) {
      names.push_back(HasName(names, name) ? table.alias() + "." + name : name);
      columns.push_back(fmt::format("{}.{} AS {}", SqlName(table.alias()), SqlName(name), SqlName(names.back())));
    }
  }
  return Join(columns, ", ");
}

}  // namespace

std::string PredictionSql(const v1::Fit& fit) {
  const v1::Model& model = fit.query().model();
  return PredictionWriter(fit,
                          [&](int column) {
                            // In backticks, since SQLite takes an unknown "name" for a string.
                            return model.tables_size() > 1 ? Qualified(model, column)
                                                           : Quoted(model.columns(column).name(), "`", "``");
                          })
      .Write();
}

Statement Predict(const v1::Fit& fit, Database& database, const std::string& table) {
  const v1::Model& model = fit.query().model();
  if (table.empty()) {
    const auto tables =
        Map(model.tables(), [](const v1::Table& t) { return SqlName(t.name()) + " AS " + SqlName(t.alias()); });
    const auto equalities = Map(model.equalities(), [&](const v1::Equality& equality) {
      return Qualified(model, static_cast<int>(equality.left())) + " = " +
             Qualified(model, static_cast<int>(equality.right()));
    });
    try {
      return database.Prepare(fmt::format("SELECT {}, {} AS prediction FROM {}{}", AllColumns(model, database),
                                          PredictionSql(fit), Join(tables, ", "), WhereSql(equalities)));
    } catch (const SqliteError& error) {
      Fail("{}; to score one flat table in place of the fit's join, name it with --table", error.what());
    }
  }
  const v1::Catalog::Entry entry = ReadEntry(database, table);
  if (!entry.unreadable().empty()) Fail("{}", entry.unreadable());
  // A flat table may call a column a.weight or weight; the short name must not stand for two.
  std::map<std::string, int> taken;
  const auto flat = [&](int column) {
    const std::string qualified = ColumnName(model, column);
    const std::string& name = HasColumn(entry, qualified) ? qualified : model.columns(column).name();
    if (!HasColumn(entry, name))
      Fail("the rows to score have no column {}{}", name, Suggestion(name, ToVector(entry.columns())));
    if (const int first = taken.emplace(name, column).first->second; first != column) {
      Fail("the fit has both {} and {}; give the rows a column by each of those names", ColumnName(model, first),
           qualified);
    }
    return "t." + SqlName(name);
  };
  return database.Prepare(
      fmt::format("SELECT *, {} AS prediction FROM {} AS t", PredictionWriter(fit, flat).Write(), SqlName(table)));
}

}  // namespace covey
