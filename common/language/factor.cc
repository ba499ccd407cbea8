#include "common/language/factor.h"

#include "common/model/value.h"

namespace covey {
namespace {

v1::Value LevelOf(const Syntax& syntax) {
  const bool negative = syntax.Is("negate", 1);
  const Syntax& literal = negative ? syntax.arguments[0] : syntax;
  if (literal.kind != Syntax::kLiteral || (negative && literal.literal.has_text())) {
    syntax.place.Fail("a level is a number, or text in quotes");
  }
  if (!negative) return literal.literal;
  return literal.literal.has_real() ? NumberValue(-literal.literal.real()) : IntegerValue(-literal.literal.integer());
}

void ApplyOption(const Syntax& call, const Syntax& option, v1::Factor& factor) {
  const std::string keyword = !option.keyword.empty() ? option.keyword : call.function == "relevel" ? "ref" : "levels";
  if (keyword == "ref") {
    *factor.mutable_reference() = LevelOf(option);
  } else if (keyword == "levels" && option.function == "c" && !option.arguments.empty()) {
    for (const Syntax& level : option.arguments) *factor.add_listed_levels() = LevelOf(level);
    *factor.mutable_reference() = factor.listed_levels(0);
  } else {
    option.place.Fail(R"(write factor(g, levels = c("a", "b")) or relevel(g, ref = "b"))");
  }
}

}  // namespace

v1::Factor BindFactor(const Syntax& syntax, Scope& scope) {
  if ((syntax.function == "factor" || syntax.function == "as.factor" || syntax.function == "relevel") &&
      !syntax.arguments.empty()) {
    v1::Factor factor = BindFactor(syntax.arguments[0], scope);
    factor.set_category(true);
    for (const Syntax& option : std::span(syntax.arguments).subspan(1)) ApplyOption(syntax, option, factor);
    return factor;
  }
  v1::Factor factor;
  factor.set_name(std::string(syntax.place.Text()));
  if (factor.name() == ".owner") {
    const auto& tables = scope.model().tables();
    factor.set_table(std::ranges::find_if_not(tables, &v1::Table::pooled) - tables.begin());
    factor.set_category(true);
    factor.set_owner(true);
    return factor;
  }
  *factor.mutable_value() = scope.BindNumber(syntax, Dialect::kR);
  const std::optional<int> table = scope.TableOf(
      factor.value(), syntax.place, "a function takes columns of one table, and `:` multiplies across tables");
  if (!table) syntax.place.Fail("this has no column in it");
  factor.set_table(*table);
  return factor;
}

std::string FactorKey(const v1::Factor& factor) {
  return (factor.category() ? "category" : "number") + factor.value().SerializeAsString();
}

}  // namespace covey
