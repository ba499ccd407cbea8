#include "common/language/query.h"

#include <absl/strings/numbers.h>

#include "common/base/names.h"
#include "common/language/factor.h"
#include "common/language/formula.h"
#include "common/model/functions.h"
#include "common/model/model.h"
#include "common/model/value.h"

namespace covey {
namespace {

void ParseQuorum(const std::string& text, v1::Query& query) {
  uint32_t count = 0;
  double percent = 0;
  if (absl::SimpleAtoi(text, &count) && count > 0) return query.set_quorum(count);
  if (text.ends_with('%') && absl::SimpleAtod(text.substr(0, text.size() - 1), &percent) && percent > 0 &&
      percent <= 100) {
    return query.set_quorum_share(percent / 100);
  }
  Fail<UsageError>("--quorum takes a number of owners or a percentage, such as 5 or 80%");
}

void MarkPooled(const std::string& name, v1::Model& model) {
  // An alias pools the table under all of its aliases.
  const auto& tables = model.tables();
  auto named = std::ranges::find_if(tables, [&](const v1::Table& table) { return SameName(table.name(), name); });
  if (named == tables.end())
    named = std::ranges::find_if(tables, [&](const v1::Table& table) { return SameName(table.alias(), name); });
  if (named == tables.end()) {
    Fail<UsageError>("--pooled names {}, which is not in the join{}", name,
                     Suggestion(name, Map(tables, &v1::Table::name)));
  }
  for (v1::Table& table : *model.mutable_tables()) table.set_pooled(table.pooled() || table.name() == named->name());
}

// All of a query but its factors and terms, which `define` adds to the scope's model.
v1::Query Assemble(const QueryText& text, const Tables& tables, const std::function<void(Scope&)>& define) {
  v1::Query query;
  Scope scope;
  for (const std::string& column : ParseJoin(text.from, tables, scope)) query.add_natural_matches(column);
  for (const std::string& table : text.pooled) MarkPooled(table, scope.model());
  define(scope);
  if (!text.where.empty()) ParseWhere(text.where, scope);
  *query.mutable_model() = scope.model();
  query.set_formula(text.formula);
  query.set_from(text.from);
  query.set_where(text.where);
  query.set_engine(text.engine == "sql" ? v1::ENGINE_SQL : v1::ENGINE_NATIVE);
  query.set_lump(text.lump);
  query.mutable_owners()->Assign(text.owners.begin(), text.owners.end());
  if (!text.quorum.empty()) ParseQuorum(text.quorum, query);
  Validate(query.model());
  return query;
}

void AddTerm(v1::Model& model, std::initializer_list<int> factors) {
  model.add_terms()->mutable_factors()->Assign(factors.begin(), factors.end());
}

void AddPairs(v1::Model& model) {
  const auto singles = ToVector(model.terms());
  if (singles.size() < 2 ||
      std::ranges::any_of(singles, [](const v1::Term& term) { return term.factors_size() > 1; })) {
    Fail<UsageError>("--fm adds the interactions itself; give it two or more terms, and none with `:`");
  }
  // A few thousand terms are already past the limit, which Validate reports.
  for (size_t i = 0; i < singles.size() && model.terms_size() < 10'000; ++i) {
    for (size_t j = i + 1; j < singles.size(); ++j) {
      AddTerm(model, {static_cast<int>(singles[i].factors(0)), static_cast<int>(singles[j].factors(0))});
    }
  }
}

// The label is the constant 1, in the table of the first factor, whose rows the limits then count.
v1::Query Description(const QueryText& text, const Tables& tables, const std::string& column, const std::string& by) {
  return Assemble(text, tables, [&](Scope& scope) {
    std::vector<v1::Factor> factors(1);
    if (!column.empty()) factors.push_back(BindFactor(ParseWhole(column, Dialect::kR), scope));
    if (!by.empty()) factors.emplace_back(BindFactor(ParseWhole(by, Dialect::kR), scope)).set_category(true);
    factors[0].set_name("1");
    factors[0].set_table(factors[1].table());
    *factors[0].mutable_value() = LiteralExpression(IntegerValue(1));
    v1::Model& model = scope.model();
    model.mutable_factors()->Assign(factors.begin(), factors.end());
    model.set_intercept(true);
    for (int f = 1; f < Size(factors); ++f) AddTerm(model, {f});
    if (factors.size() == 3) AddTerm(model, {1, 2});
  });
}

int StoredFactor(const v1::Factor& factor, const v1::Model& stored) {
  const int place = IndexOf(Map(stored.factors(), FactorKey), FactorKey(factor));
  if (place == stored.factors_size()) {
    Fail("the stored sums lack {} as a {}; run a new fit that has it", factor.name(),
         factor.category() ? "category" : "number");
  }
  return place;
}

}  // namespace

v1::Query ParseQuery(const QueryText& text, const Tables& tables, const v1::SolveOptions& options) {
  return Assemble(text, tables, [&](Scope& scope) {
    ParseFormula(text.formula, scope);
    if (options.fm_rank() > 0) AddPairs(scope.model());
    scope.model().set_folds(options.cross_validate() != v1::SolveOptions::PENALTY_NONE);
    if (text.weights.empty()) return;
    const v1::Factor weights = BindFactor(ParseWhole(text.weights, Dialect::kR), scope);
    if (weights.category()) Fail<UsageError>("--weights takes a number, not a category");
    *scope.model().mutable_weights() = weights;
  });
}

v1::Task::Summary ParseSummary(const QueryText& text, const Tables& tables, const std::vector<std::string>& columns,
                               const std::string& by) {
  v1::Task::Summary summary;
  for (const std::string& column : columns) {
    if (column.empty()) Fail<UsageError>("name a column to describe");
    *summary.add_columns() = Description(text, tables, column, by);
  }
  if (by.empty()) return summary;
  v1::Model& groups = *(*summary.mutable_groups() = Description(text, tables, "", by)).mutable_model();
  // Limits count the rows of the label's table, and a lookup table has only one for each group.
  if (!columns.empty())
    groups.mutable_factors(static_cast<int>(groups.label()))->set_table(LabelTable(summary.columns(0).model()));
  return summary;
}

v1::Query ParseRefit(const std::string& formula, const v1::Fit& stored, const v1::SolveOptions& options) {
  v1::Query query = stored.query();
  v1::Model& model = *query.mutable_model();
  if (!formula.empty()) query.set_formula(formula);
  if (formula.empty() && (options.fm_rank() > 0) == (stored.options().fm_rank() > 0)) return query;
  Scope scope(model);
  ParseFormula(query.formula(), scope);
  if (options.fm_rank() > 0) AddPairs(scope.model());
  Resolve(scope.model(), Map(model.columns(), &v1::Column::text));
  const v1::Model& parsed = scope.model();
  const Indices places = Map(parsed.factors(), [&](const v1::Factor& factor) { return StoredFactor(factor, model); });
  for (int f = 0; f < Size(places); ++f) {
    if (parsed.factors(f).has_reference())
      *model.mutable_factors(places[f])->mutable_reference() = parsed.factors(f).reference();
  }
  model.set_label(places[0]);
  model.set_intercept(parsed.intercept());
  *model.mutable_terms() = parsed.terms();
  for (v1::Term& term : *model.mutable_terms()) {
    for (uint32_t& factor : *term.mutable_factors()) factor = places[factor];
  }
  return query;
}

}  // namespace covey
