#include "common/model/functions.h"

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/model/value.h"

namespace covey {
namespace {

using enum Function::Kind;
constexpr int kMany = Function::kAnyNumber;

// A date is cut to its day and given a time. That ignores a time zone, and stops SQLite from taking a number for a
// Julian day.
constexpr Function kFunctions[] = {
    {"+", kArithmetic, 2, 2, "({0} + {1})"},
    {"-", kArithmetic, 2, 2, "({0} - {1})"},
    {"*", kArithmetic, 2, 2, "({0} * {1})"},
    {"/", kArithmetic, 2, 2, "({0} / {1})"},
    {"%", kArithmetic, 2, 2, "({0} % {1})"},
    {"divide", kArithmetic, 2, 2, "(CAST({0} AS REAL) / {1})"},
    {"%%", kArithmetic, 2, 2, "({0} - {1} * floor(CAST({0} AS REAL) / {1}))"},
    {"negate", kArithmetic, 1, 1, "(- {0})"},
    {"pow", kArithmetic, 2, 2, "pow({0}, {1})"},
    {"ln", kArithmetic, 1, 1, "ln({0})"},
    {"log2", kArithmetic, 1, 1, "(ln({0}) / ln(2))"},
    {"log10", kArithmetic, 1, 1, "(ln({0}) / ln(10))"},
    {"log1p", kArithmetic, 1, 1, "(2 * atanh({0} / (2.0 + {0})))"},
    {"exp", kArithmetic, 1, 1, "exp({0})"},
    {"sqrt", kArithmetic, 1, 1, "sqrt({0})"},
    {"abs", kArithmetic, 1, 1, "abs({0})"},
    {"sign", kArithmetic, 1, 1, "sign({0})"},
    {"floor", kArithmetic, 1, 1, "floor({0})"},
    {"ceiling", kArithmetic, 1, 1, "ceiling({0})"},
    {"trunc", kArithmetic, 1, 1, "trunc({0})"},
    {"sin", kArithmetic, 1, 1, "sin({0})"},
    {"cos", kArithmetic, 1, 1, "cos({0})"},
    {"tan", kArithmetic, 1, 1, "tan({0})"},
    {"atan", kArithmetic, 1, 1, "atan({0})"},
    {"tanh", kArithmetic, 1, 1, "tanh({0})"},
    {"pmin", kArithmetic, 2, 100, "min({0}, {rest})"},
    {"pmax", kArithmetic, 2, 100, "max({0}, {rest})"},
    {"year", kDatePart, 1, 1, "CAST(strftime('%Y', substr({0}, 1, 10) || ' 00:00') AS INTEGER)"},
    {"quarter", kDatePart, 1, 1, "((strftime('%m', substr({0}, 1, 10) || ' 00:00') + 2) / 3)"},
    {"month", kDatePart, 1, 1, "CAST(strftime('%m', substr({0}, 1, 10) || ' 00:00') AS INTEGER)"},
    {"weekday", kDatePart, 1, 1, "CAST(strftime('%w', substr({0}, 1, 10) || ' 00:00') AS INTEGER)"},
    {"=", kTest, 2, 2, "({0} = {1})"},
    {"!=", kTest, 2, 2, "({0} != {1})"},
    {"<", kTest, 2, 2, "({0} < {1})"},
    {"<=", kTest, 2, 2, "({0} <= {1})"},
    {">", kTest, 2, 2, "({0} > {1})"},
    {">=", kTest, 2, 2, "({0} >= {1})"},
    {"is", kTest, 2, 2, "({0} IS {1})"},
    {"in", kTest, 2, kMany, "({0} IN ({rest}))"},
    {"like", kTest, 2, 2, "({0} LIKE {1})"},
    {"glob", kTest, 2, 2, "({0} GLOB {1})"},
    {"and", kTest, 2, 2, "({0} AND {1})"},
    {"or", kTest, 2, 2, "({0} OR {1})"},
    {"not", kTest, 1, 1, "(NOT {0})"},
    {"length", kTest, 1, 1, "length({0})"},
    {"lower", kText, 1, 1, "lower({0})"},
    {"upper", kText, 1, 1, "upper({0})"},
    {"trim", kText, 1, 1, "trim({0})"},
    {"substr", kText, 2, 3, "substr({0}, {rest})"},
    {"date", kText, 1, 1, "date({0})"},
    {"ifelse", kChoice, 3, 3, "iif({0}, {rest})"},
    {"coalesce", kChoice, 2, 100, "coalesce({0}, {rest})"},
};

void VisitColumnsUnder(const Function* parent, const v1::Expression& expression,
                       const std::function<void(int, const Function*)>& visit) {
  if (expression.has_column()) visit(static_cast<int>(expression.column()), parent);
  for (const v1::Expression& argument : expression.call().arguments()) {
    VisitColumnsUnder(FindFunction(expression.call().function()), argument, visit);
  }
}

}  // namespace

std::span<const Function> Functions() { return kFunctions; }

const Function* FindFunction(std::string_view name) {
  const Function* found = std::ranges::find(kFunctions, name, &Function::name);
  return found == std::end(kFunctions) ? nullptr : found;
}

v1::Expression ColumnExpression(int column) {
  v1::Expression expression;
  expression.set_column(column);
  return expression;
}

v1::Expression LiteralExpression(const v1::Value& value) {
  v1::Expression expression;
  *expression.mutable_literal() = value;
  return expression;
}

v1::Expression CallExpression(std::string_view function, std::span<const v1::Expression> arguments) {
  v1::Expression expression;
  expression.mutable_call()->set_function(std::string(function));
  expression.mutable_call()->mutable_arguments()->Assign(arguments.begin(), arguments.end());
  return expression;
}

void VisitColumns(const v1::Expression& expression, const std::function<void(int, const Function*)>& visit) {
  VisitColumnsUnder(nullptr, expression, visit);
}

Indices ColumnsIn(const v1::Expression& expression) {
  Indices columns;
  VisitColumns(expression, [&](int column, const Function*) { columns.push_back(column); });
  SortDistinct(columns);
  return columns;
}

std::string ExpressionSql(const v1::Expression& expression, const ColumnSql& column_sql) {
  if (expression.has_column()) return column_sql(static_cast<int>(expression.column()));
  if (!expression.has_call()) return ValueSql(expression.literal());
  const auto arguments =
      Map(expression.call().arguments(), [&](const auto& argument) { return ExpressionSql(argument, column_sql); });
  const std::string rest = Join(std::span(arguments).subspan(1), ", ");
  std::string sql = fmt::format(fmt::runtime(FindFunction(expression.call().function())->sql), arguments.front(),
                                arguments.back(), fmt::arg("rest", rest));
  if (sql.size() > limits::kSourceBytes) Fail("an expression is too large; compute it in a view instead");
  return sql;
}

}  // namespace covey
