#include "common/model/model.h"

#include <cmath>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/model/functions.h"

namespace covey {
namespace {

void ValidateExpression(const v1::Model& model, const v1::Expression& expression, uint32_t table, int depth) {
  if (depth > limits::kNesting) Fail("an expression is nested more than {} deep; simplify it", limits::kNesting);
  if (expression.has_column()) {
    ExpectOfPeer(expression.column() < model.columns_size(), "an unknown column");
    ExpectOfPeer(model.columns(expression.column()).table() == table, "an expression over two tables");
  }
  ExpectOfPeer(!std::isnan(expression.literal().real()), "a literal that is not a number");
  if (!expression.has_call()) return;
  const Function* function = FindFunction(expression.call().function());
  ExpectOfPeer(function != nullptr, "an unknown function");
  const int count = expression.call().arguments_size();
  ExpectOfPeer(count >= function->fewest_arguments && count <= function->most_arguments, "a call of the wrong size");
  for (const auto& argument : expression.call().arguments()) ValidateExpression(model, argument, table, depth + 1);
}

void AtMost(int count, int limit, std::string_view what) {
  if (count > limit) Fail("the model has {} {}, and the limit is {}; use fewer", count, what, limit);
}

bool GivesText(const v1::Model& model, const v1::Expression& expression) {
  if (expression.has_column()) return model.columns(expression.column()).text();
  if (!expression.has_call()) return expression.literal().has_text();
  const Function& function = *FindFunction(expression.call().function());
  const auto& arguments = expression.call().arguments();
  const auto is_text = [&](const v1::Expression& argument) { return GivesText(model, argument); };
  if (function.kind == Function::kChoice) return std::any_of(arguments.begin() + 1, arguments.end(), is_text);
  return function.kind == Function::kText;
}

void RefuseArithmeticOnText(const v1::Model& model, const v1::Factor& factor, const v1::Expression& expression) {
  for (const v1::Expression& argument : expression.call().arguments()) {
    if (FindFunction(expression.call().function())->kind == Function::kArithmetic && GivesText(model, argument)) {
      Fail("{} needs numbers, but {} holds text; correct those values, or use it as a category", factor.name(),
           argument.has_column() ? ColumnName(model, argument.column()) : "an argument");
    }
    RefuseArithmeticOnText(model, factor, argument);
  }
}

}  // namespace

void Validate(const v1::Model& model) {
  AtMost(model.tables_size(), limits::kTables, "tables");
  AtMost(model.columns_size(), limits::kColumns, "columns");
  AtMost(model.terms_size(), limits::kTerms, "terms");
  AtMost(model.factors_size(), limits::kColumns, "factors");
  AtMost(model.equalities_size(), limits::kColumns, "join conditions");
  const auto named = [](const std::string& name) { return name.find('\0') == std::string::npos; };
  for (const v1::Column& column : model.columns()) {
    ExpectOfPeer(column.table() < model.tables_size() && named(column.name()), "a column of no table");
  }
  for (int t = 0; t < model.tables_size(); ++t) {
    ExpectOfPeer(named(model.tables(t).name()), "a table with no name");
    for (const v1::Expression& filter : model.tables(t).filters()) ValidateExpression(model, filter, t, 0);
  }
  for (const v1::Equality& equality : model.equalities()) {
    ExpectOfPeer(std::max(equality.left(), equality.right()) < model.columns_size(), "a join on an unknown column");
    ExpectOfPeer(model.columns(equality.left()).table() != model.columns(equality.right()).table(),
                 "a join within one table");
  }
  for (const v1::Factor* factor : FactorsAndWeights(model)) {
    ExpectOfPeer(factor->table() < model.tables_size(), "a factor of no table");
    ExpectOfPeer(
        !factor->owner() || (factor->category() && !factor->has_value() && !model.tables(factor->table()).pooled()),
        "a misplaced .owner");
    ValidateExpression(model, factor->value(), factor->table(), 0);
  }
  ExpectOfPeer(model.label() < model.factors_size(), "no label");
  for (const v1::Term& term : model.terms()) {
    AtMost(term.factors_size(), limits::kFactorsInTerm, "factors in one term");
    auto factors = ToVector(term.factors());
    SortDistinct(factors);
    ExpectOfPeer(!factors.empty() && Size(factors) == term.factors_size() && factors.back() < model.factors_size(),
                 "a malformed term");
  }
  if (std::ranges::all_of(model.tables(), &v1::Table::pooled)) {
    Fail<UsageError>("at least one table must stay unpooled; name fewer in --pooled");
  }
}

void Resolve(v1::Model& model, const std::vector<bool>& text) {
  ExpectOfPeer(Size(text) == model.columns_size(), "the wrong number of columns");
  for (int c = 0; c < model.columns_size(); ++c) model.mutable_columns(c)->set_text(text[c]);
  for (v1::Factor& factor : *model.mutable_factors()) {
    if (GivesText(model, factor.value())) factor.set_category(true);
  }
  for (const v1::Factor* factor : FactorsAndWeights(model)) RefuseArithmeticOnText(model, *factor, factor->value());
  const v1::Factor& label = model.factors(model.label());
  if (label.category()) {
    Fail(
        "the label {} is a category, or holds text, and a label must be a number; correct any values that are not, or "
        "compare it with one level, as in I(g == 'yes')",
        label.name());
  }
  if (GivesText(model, model.weights().value())) Fail("the weights {} hold text; use numbers", model.weights().name());
}

std::string ColumnName(const v1::Model& model, int column) {
  const v1::Column& named = model.columns(column);
  return model.tables_size() == 1 ? named.name() : model.tables(named.table()).alias() + "." + named.name();
}

std::vector<const v1::Factor*> FactorsAndWeights(const v1::Model& model) {
  auto factors = Map(model.factors(), [](const v1::Factor& factor) { return &factor; });
  if (model.has_weights()) factors.push_back(&model.weights());
  return factors;
}

Indices UsedColumns(const v1::Model& model) {
  Indices columns;
  for (const v1::Factor* factor : FactorsAndWeights(model)) Append(columns, ColumnsIn(factor->value()));
  SortDistinct(columns);
  return columns;
}

Indices NumberColumns(const v1::Model& model) {
  Indices columns;
  for (const v1::Factor* factor : FactorsAndWeights(model)) {
    VisitColumns(factor->value(), [&](int column, const Function* function) {
      const bool measured = function == nullptr
                                ? !factor->category()
                                : function->kind != Function::kText && function->kind != Function::kDatePart;
      if (measured && !model.columns(column).text()) columns.push_back(column);
    });
  }
  SortDistinct(columns);
  return columns;
}

std::vector<std::string> EqualitiesInWords(const v1::Model& model) {
  return Map(model.equalities(), [&](const v1::Equality& equality) {
    return ColumnName(model, static_cast<int>(equality.left())) + " = " +
           ColumnName(model, static_cast<int>(equality.right()));
  });
}

}  // namespace covey
