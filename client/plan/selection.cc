#include "client/plan/selection.h"

#include "client/data/snapshot.h"
#include "common/base/quoting.h"
#include "common/base/text.h"
#include "common/model/functions.h"
#include "common/model/model.h"

namespace covey {
namespace {

// Writes a model's expressions so that they mean the same however this owner stores the columns.
class ExpressionWriter {
 public:
  ExpressionWriter(const v1::Model& model, const ColumnFacts& facts) : model_(model), facts_(facts) {}

  std::string Stored(int column) const { return StoredSql(model_.columns(column).name()); }

  std::string Any(const v1::Expression& expression) const {
    return ExpressionSql(expression, [&](int column) { return Operand(column); });
  }

  // To SQLite, '' is greater than any number; here it is a gap. Other rows keep their columns' affinity.
  std::string Filter(const v1::Expression& filter) const {
    const Indices numbers = covey::Filter(ColumnsIn(filter), [&](int column) { return StoresNumbers(column); });
    if (numbers.empty()) return Any(filter);
    const std::string with_gaps = ExpressionSql(filter, [&](int column) {
      return Contains(numbers, column) ? fmt::format("nullif({}, '')", Operand(column)) : Operand(column);
    });
    return fmt::format("iif('' IN ({}), {}, {})", Join(Map(numbers, [&](int column) { return Stored(column); }), ", "),
                       with_gaps, Any(filter));
  }

  // Whoever reads a number converts text, so a bare column needs no cast.
  std::string Number(const v1::Expression& expression) const {
    return expression.has_column() ? Stored(static_cast<int>(expression.column())) : Any(expression);
  }

  std::string Level(const v1::Expression& expression) const {
    if (!expression.has_column()) return Any(expression);
    const int column = static_cast<int>(expression.column());
    if (!model_.columns(column).text()) {
      const bool converted = facts_.comparisons[column].affinity() == v1::Comparison::AFFINITY_NUMERIC;
      return converted ? Stored(column) : NumericSql(Stored(column));
    }
    if (facts_.contents[column] != v1::CONTENT_NUMBERS) return Stored(column);
    // Other owners hold these numbers as text.
    return fmt::format(
        "CAST(iif(typeof({0}) = 'real' AND {0} = CAST({0} AS INTEGER), CAST({0} AS INTEGER), {0}) AS TEXT)",
        Stored(column));
  }

 private:
  bool StoresNumbers(int column) const {
    return facts_.contents[column] == v1::CONTENT_NUMBERS && !model_.columns(column).text();
  }

  std::string Operand(int column) const {
    if (facts_.contents[column] == v1::CONTENT_NUMBERS_AS_TEXT && !model_.columns(column).text()) {
      return fmt::format("CAST(nullif({}, '') AS NUMERIC)", Stored(column));
    }
    // A column with no type may hold some of its numbers as text.
    const bool converted = facts_.comparisons[column].affinity() == v1::Comparison::AFFINITY_NUMERIC;
    return StoresNumbers(column) && !converted ? NumericSql(Stored(column)) : Stored(column);
  }

  const v1::Model& model_;
  const ColumnFacts& facts_;
};

std::string OutsideDomain(const std::string& name) {
  return fmt::format(
      "{} cannot be computed for some rows: a value is outside a function's domain, a divisor is zero, or "
      "a date is not written as 2025-12-31; correct those rows, or leave them out with --where",
      name);
}

}  // namespace

Selection SelectStored(Database& database, const v1::Model& model, const Basis& basis, const ColumnFacts& facts,
                       int table, const std::string& owner) {
  const ExpressionWriter write(model, facts);
  const std::string& name = model.tables(table).name();
  Selection selection{.from = FromSql(name), .rowids = ReadRowids(database, name)};
  for (const v1::Expression& filter : model.tables(table).filters())
    selection.conditions.push_back(write.Filter(filter));
  for (const int column : JoinColumns(model, table)) {
    selection.join_columns[column] = {write.Stored(column), facts.comparisons[column]};
  }

  const Indices numbers = NumberColumns(model);
  const bool has_folds = model.folds() && table == LabelTable(model);
  if (has_folds && selection.rowids) selection.seeds = {selection.rowids->sql};
  for (const int column : UsedColumns(model)) {
    if (model.columns(column).table() != table) continue;
    const std::string complaint = fmt::format(
        "{0} holds numbers, but also text or an infinity; correct those values or empty them, or write factor({0}) if "
        "it is a category",
        ColumnName(model, column));
    auto& list = std::ranges::binary_search(numbers, column) ? selection.numbers : selection.other_columns;
    list.push_back({column, write.Stored(column), complaint});
    if (has_folds && !selection.rowids) selection.seeds.push_back(write.Stored(column));
  }
  if (has_folds && !selection.rowids) {
    for (const auto& [column, join_column] : selection.join_columns) selection.seeds.push_back(join_column.sql);
  }

  for (int v = 0; v < Size(basis.variables()); ++v) {
    if (basis.variables()[v].table != table) continue;
    const auto parts = Map(basis.variables()[v].factors, [&](int f) { return write.Number(model.factors(f).value()); });
    selection.variables.push_back({v, Join(parts, " * "), OutsideDomain(basis.Name(model, {v}))});
  }
  for (int f = 0; f < model.factors_size(); ++f) {
    const v1::Factor& factor = model.factors(f);
    if (!factor.category() || factor.table() != table) continue;
    selection.categories.push_back(
        {f, factor.owner() ? SqlText(owner) : write.Level(factor.value()), OutsideDomain(factor.name())});
  }
  if (model.has_weights() && model.weights().table() == table) {
    selection.weight = {0, write.Number(model.weights().value()),
                        fmt::format("the weights {} are negative or undefined in some rows; correct those rows, or "
                                    "leave them out with --where",
                                    model.weights().name())};
  }
  return selection;
}

// The comparison applies the cast's affinity to the bare value.
std::string NumericSql(const std::string& value) {
  return fmt::format("iif(CAST({0} AS NUMERIC) = {0}, CAST({0} AS NUMERIC), {0})", value);
}

// In groups, since SQLite limits the depth of an expression.
std::string SumSql(std::span<const std::string> parts) {
  constexpr size_t kGroup = 100;
  if (parts.size() <= kGroup) return parts.empty() ? "0" : Join(parts, "\n  + ");
  return "(" + SumSql(parts.first(kGroup)) + ")\n  + " + SumSql(parts.subspan(kGroup));
}

std::string WhereSql(const std::vector<std::string>& conditions) {
  return conditions.empty() ? "" : " WHERE " + Join(conditions, " AND ");
}

Indices JoinColumns(const v1::Model& model, int table) {
  Indices columns;
  for (const v1::Equality& equality : model.equalities()) {
    for (const uint32_t column : {equality.left(), equality.right()}) {
      if (model.columns(column).table() == table) columns.push_back(static_cast<int>(column));
    }
  }
  SortDistinct(columns);
  return columns;
}

}  // namespace covey
