// The functions and operators that a model may call, and the SQL that an owner writes for them.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "common/base/ranges.h"
#include "covey/v1/model.pb.h"

namespace covey {

struct Function {
  enum Kind {
    kArithmetic,  // Numbers to a number.
    kDatePart,    // ISO 8601 text to a number.
    kTest,        // Anything to a number.
    kText,        // Anything to text.
    kChoice,      // Gives one of its arguments.
  };
  static constexpr int kAnyNumber = 1 << 20;

  std::string_view name;
  Kind kind;
  int fewest_arguments;
  int most_arguments;
  std::string_view sql;  // {0} and {1} are arguments; {rest} is all but the first.
};

std::span<const Function> Functions();
const Function* FindFunction(std::string_view name);

v1::Expression ColumnExpression(int column);
v1::Expression LiteralExpression(const v1::Value& value);
v1::Expression CallExpression(std::string_view function, std::span<const v1::Expression> arguments);

// Visits each mention of a column, with the function that it is an argument of, if any.
void VisitColumns(const v1::Expression& expression, const std::function<void(int column, const Function*)>& visit);
// Sorted and distinct.
Indices ColumnsIn(const v1::Expression& expression);

using ColumnSql = std::function<std::string(int column)>;
std::string ExpressionSql(const v1::Expression& expression, const ColumnSql& column_sql);

}  // namespace covey
