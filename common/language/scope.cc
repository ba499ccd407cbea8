#include "common/language/scope.h"

#include <absl/strings/ascii.h>

#include <numbers>

#include "common/base/limits.h"
#include "common/base/names.h"
#include "common/base/text.h"
#include "common/model/functions.h"
#include "common/model/model.h"
#include "common/model/value.h"

namespace covey {
namespace {

std::string Backticked(const std::string& name) {
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.' || (c & 0x80) != 0; };
  return !name.empty() && !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, plain) ? name : "`" + name + "`";
}

// The name in the table of functions.
std::string Canonical(const Syntax& call, Dialect dialect) {
  static const std::map<std::string, std::string> kSynonyms = {
      {"^", "pow"},         {"power", "pow"},     {"ceil", "ceiling"}, {"nchar", "length"},
      {"tolower", "lower"}, {"toupper", "upper"}, {"iif", "ifelse"},   {"ifnull", "coalesce"}};
  std::string name = absl::AsciiStrToLower(call.function);
  if (name == "log") {
    if (dialect == Dialect::kSql)
      call.place.Fail("log is natural in a formula, but to base 10 in SQL; write ln or log10");
    return "ln";
  }
  if (dialect == Dialect::kR && (name == "coalesce" || name == "ifnull")) {
    call.place.Fail("a row with a gap is always left out; to fill gaps, have the owners share a view");
  }
  return kSynonyms.contains(name) ? kSynonyms.at(name) : name;
}

}  // namespace

Scope::Scope(const v1::Model& stored) {
  *model_.mutable_tables() = stored.tables();
  *model_.mutable_columns() = stored.columns();
  for (const int column : UsedColumns(stored)) {
    used_[Size(visible_)] = column;
    by_name_.emplace(absl::AsciiStrToLower(stored.columns(column).name()), Size(visible_));
    visible_.push_back({static_cast<int>(stored.columns(column).table()), stored.columns(column).name()});
  }
}

int Scope::AddTable(const std::string& name, const std::string& alias, const std::vector<std::string>& columns) {
  const int table = model_.tables_size();
  model_.add_tables()->set_name(name);
  model_.mutable_tables(table)->set_alias(alias);
  for (const std::string& column : columns) {
    by_name_.emplace(absl::AsciiStrToLower(column), Size(visible_));
    visible_.push_back({table, column});
  }
  return table;
}

Indices Scope::Named(const std::string& name) const {
  const auto [first, last] = by_name_.equal_range(absl::AsciiStrToLower(name));
  Indices found;
  for (auto entry = first; entry != last; ++entry) found.push_back(entry->second);
  return found;
}

int Scope::Use(int visible) {
  const auto [entry, is_new] = used_.emplace(visible, model_.columns_size());
  if (is_new) {
    v1::Column& column = *model_.add_columns();
    column.set_table(visible_[visible].table);
    column.set_name(visible_[visible].name);
  }
  return entry->second;
}

std::string Scope::Spelling(int visible) const {
  const Visible& column = visible_[visible];
  const bool unique =
      Filter(Named(column.name), [&](int other) { return !visible_[other].merged; }) == Indices{visible};
  return (unique ? "" : Backticked(model_.tables(column.table).alias()) + ".") + Backticked(column.name);
}

// R's names may have dots in them, so a.b is the column b of the table a, or else the column "a.b".
std::optional<int> Scope::Find(const std::vector<std::string>& parts, const Place& place) const {
  if (parts.size() > 1) {
    for (const int visible : Named(Join(std::span(parts).subspan(1), "."))) {
      if (SameName(model_.tables(visible_[visible].table).alias(), parts[0])) return visible;
    }
  }
  const Indices found = Filter(Named(Join(parts, ".")), [&](int visible) { return !visible_[visible].merged; });
  if (found.size() > 1) {
    place.Fail("{} is in more than one table; write {}", place.Text(),
               Join(Map(found, [&](int visible) { return Spelling(visible); }), " or "));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

void Scope::Unknown(const Syntax& name) const {
  std::vector<std::string> known;
  for (int visible = 0; visible < Size(visible_); ++visible) {
    const Visible& column = visible_[visible];
    if (name.parts.size() > 1) known.push_back(model_.tables(column.table).alias() + "." + Backticked(column.name));
    if (name.parts.size() == 1 && !column.merged) known.push_back(Backticked(column.name));
  }
  name.place.Fail<Error>("there is no column {}{}", name.place.Text(), Suggestion(name.place.Text(), known));
}

v1::Expression Scope::Bind(const Syntax& syntax, Dialect dialect) {
  if (syntax.kind == Syntax::kLiteral) return LiteralExpression(syntax.literal);
  if (syntax.kind == Syntax::kName) {
    if (const std::optional<int> visible = Find(syntax.parts, syntax.place)) return ColumnExpression(Use(*visible));
    if (dialect == Dialect::kR && syntax.place.Text() == "pi") return LiteralExpression(NumberValue(std::numbers::pi));
    Unknown(syntax);
  }
  if (++depth_ > limits::kNesting) syntax.place.Fail("this is nested more than {} deep; simplify it", limits::kNesting);
  v1::Expression expression = BindCall(syntax, dialect);
  --depth_;
  return expression;
}

v1::Expression Scope::BindNumber(const Syntax& syntax, Dialect dialect) {
  if (dialect == Dialect::kSql || !syntax.literal.has_text()) return Bind(syntax, dialect);
  return Bind({.kind = Syntax::kName, .place = syntax.place, .parts = {syntax.literal.text()}}, dialect);
}

// As a balanced tree, so that a long chain is not a deep one.
v1::Expression Scope::BindChain(std::string_view function, std::span<const Syntax* const> operands, Dialect dialect) {
  if (operands.size() == 1) return function == "+" ? BindNumber(*operands[0], dialect) : Bind(*operands[0], dialect);
  const size_t half = (operands.size() + 1) / 2;
  return CallExpression(function, std::array{BindChain(function, operands.first(half), dialect),
                                             BindChain(function, operands.subspan(half), dialect)});
}

v1::Expression Scope::BindCall(const Syntax& call, Dialect dialect) {
  const std::vector<Syntax>& arguments = call.arguments;
  const auto bind = [&](const Syntax& argument) { return Bind(argument, dialect); };
  const auto apply = [](std::string_view function, auto... operands) {
    return CallExpression(function, std::array{operands...});
  };
  if (call.Is("(", 1) || call.Is("I", 1) || call.Is("plus", 1)) return bind(arguments[0]);
  if (call.Is("and", 2) || call.Is("or", 2) || call.Is("+", 2))
    return BindChain(call.function, Flatten(call, call.function), dialect);
  if (call.Is("between", 3)) {
    return apply("and", apply(">=", bind(arguments[0]), bind(arguments[1])),
                 apply("<=", bind(arguments[0]), bind(arguments[2])));
  }
  if (call.Is("log", 2) && dialect == Dialect::kR)
    return apply("divide", apply("ln", bind(arguments[0])), apply("ln", bind(arguments[1])));
  if (call.Is("%in%", 2)) {
    std::vector operands = {bind(arguments[0])};
    Append(operands,
           arguments[1].function == "c" ? Map(arguments[1].arguments, bind) : std::vector{bind(arguments[1])});
    if (operands.size() > 1) return CallExpression("in", operands);
  }

  const Function* function = FindFunction(Canonical(call, dialect));
  if (function == nullptr) {
    std::vector<std::string> names = {"log", "I", "factor", "relevel", "poly"};
    for (const Function& known : Functions()) {
      if (absl::ascii_isalpha(known.name[0])) names.emplace_back(known.name);
    }
    if (Contains(names, call.function) || !absl::ascii_isalpha(call.function[0]))
      call.place.Fail("{} cannot be used in this way", call.function);
    call.place.Fail("there is no function {}{}", call.function, Suggestion(call.function, names));
  }
  if (Size(arguments) < function->fewest_arguments || Size(arguments) > function->most_arguments) {
    call.place.Fail("{} cannot take {}", call.function, Counted(Size(arguments), "argument"));
  }
  const bool of_numbers = function->kind == Function::kArithmetic || function->kind == Function::kDatePart;
  std::vector<v1::Expression> operands = Map(arguments, [&](const Syntax& argument) {
    if (!argument.keyword.empty())
      argument.place.Fail("{} takes no argument by the name {}", call.function, argument.keyword);
    return of_numbers ? BindNumber(argument, dialect) : bind(argument);
  });
  // R's substr takes where to stop, and SQL's how many.
  if (function->name == "substr" && dialect == Dialect::kR && operands.size() == 3) {
    operands[2] = apply("+", apply("-", operands[2], operands[1]), LiteralExpression(IntegerValue(1)));
  }
  return CallExpression(function->name, operands);
}

std::optional<int> Scope::TableOf(const v1::Expression& expression, const Place& place, std::string_view advice) const {
  Indices tables =
      Map(ColumnsIn(expression), [&](int column) { return static_cast<int>(model_.columns(column).table()); });
  SortDistinct(tables);
  if (tables.size() > 1) {
    place.Fail("this combines columns of {} and {}; {}", model_.tables(tables[0]).alias(),
               model_.tables(tables[1]).alias(), advice);
  }
  return tables.empty() ? std::nullopt : std::optional(tables[0]);
}

}  // namespace covey
