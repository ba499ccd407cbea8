#include "common/language/syntax.h"

#include <absl/strings/numbers.h>

#include <span>

#include "common/base/limits.h"
#include "common/model/value.h"

namespace covey {
namespace {

struct Operator {
  std::string_view word;
  int precedence;
  std::string_view function;
};

constexpr int kNot = 4;
constexpr int kEquality = 5;
constexpr int kSign = 11;
constexpr int kPower = 12;

constexpr Operator kROperators[] = {
    {"~", 1, "~"},   {"|", 2, "or"},      {"||", 2, "or"}, {"&", 3, "and"},    {"&&", 3, "and"},
    {"==", 5, "="},  {"!=", 5, "!="},     {"<", 5, "<"},   {"<=", 5, "<="},    {">", 5, ">"},
    {">=", 5, ">="}, {"+", 7, "+"},       {"-", 7, "-"},   {"*", 8, "*"},      {"/", 8, "divide"},
    {"%%", 9, "%%"}, {"%in%", 9, "%in%"}, {":", 10, ":"},  {"^", kPower, "^"}, {"**", kPower, "^"},
};

constexpr Operator kSqlOperators[] = {
    {"OR", 2, "or"},
    {"AND", 3, "and"},
    {"=", 5, "="},
    {"==", 5, "="},
    {"!=", 5, "!="},
    {"<>", 5, "!="},
    {"IS", 5, "is"},
    {"LIKE", 5, "like"},
    {"GLOB", 5, "glob"},
    {"IN", 5, "in"},
    {"BETWEEN", 5, "between"},
    {"<", 6, "<"},
    {"<=", 6, "<="},
    {">", 6, ">"},
    {">=", 6, ">="},
    {"+", 7, "+"},
    {"-", 7, "-"},
    {"*", 8, "*"},
    {"/", 8, "/"},
    {"%", 8, "%"},
};

template <class... Operands>
Syntax Call(std::string_view function, Place place, Operands... operands) {
  Syntax call{.kind = Syntax::kCall,
              .place = place,
              .function = std::string(function),
              .height = std::max({0, operands.height...}) + 1};
  (call.arguments.push_back(std::move(operands)), ...);
  if (call.height > 2 * limits::kTerms) place.Fail("there are too many terms; a model may have {}", limits::kTerms);
  return call;
}

class Parser {
 public:
  explicit Parser(Lexer& lexer) : lexer_(lexer), is_sql_(lexer.dialect() == Dialect::kSql) {}

  // Takes operators that bind at least this tightly.
  Syntax Parse(int precedence) {
    if (++depth_ > 3 * limits::kNesting) lexer_.Peek().place.Fail("this is nested too deeply; simplify it");
    Syntax left = Operand();
    for (;;) {
      const bool negated = is_sql_ && lexer_.Sees("NOT");
      const std::span<const Operator> operators = is_sql_ ? std::span<const Operator>(kSqlOperators) : kROperators;
      const auto found =
          std::ranges::find_if(operators, [&](const Operator& o) { return lexer_.Sees(o.word, negated); });
      if (found == operators.end() || found->precedence < precedence) break;
      if (negated) lexer_.Take();
      lexer_.Take();
      left = Operation(std::move(left), *found, negated);
    }
    --depth_;
    return left;
  }

 private:
  Syntax Operation(Syntax left, const Operator& op, bool negated) {
    const Place start = left.place;
    if (op.function == "is") negated = lexer_.Accept("NOT");
    Syntax result = Call(op.function, start, std::move(left));
    if (op.function == "in") {
      lexer_.Expect("(");
      Arguments(result);
    } else {
      Add(result, Parse(op.precedence + (op.precedence != kPower)));
    }
    if (op.function == "between") {
      lexer_.Expect("AND");
      Add(result, Parse(kEquality + 1));
    }
    result.place = start.To(lexer_.Last());
    return negated ? Call("not", start.To(lexer_.Last()), std::move(result)) : std::move(result);
  }

  static void Add(Syntax& call, Syntax argument) {
    call.height = std::max(call.height, argument.height + 1);
    call.arguments.push_back(std::move(argument));
  }

  void Arguments(Syntax& call) {
    if (lexer_.Accept(")")) return;
    do {
      std::string keyword;
      if (!is_sql_ && lexer_.Sees("=", 1)) {
        keyword = lexer_.Take().place.Text();
        lexer_.Take();
      }
      Add(call, Parse(2));
      call.arguments.back().keyword = keyword;
    } while (lexer_.Accept(","));
    lexer_.Expect(")");
  }

  Syntax Prefixed(std::string_view function, int precedence) {
    const Place start = lexer_.Last();
    Syntax operand = Parse(precedence);
    if (function == "(") lexer_.Expect(")");
    return Call(function, start.To(lexer_.Last()), std::move(operand));
  }

  Syntax Literal(const v1::Value& value) const {
    return {.kind = Syntax::kLiteral, .place = lexer_.Last(), .literal = value};
  }

  Syntax Number() {
    const Place& place = lexer_.Take().place;
    const std::string text(place.Text());
    if (text.size() == 4 && lexer_.Sees("-") && lexer_.Sees("-", 2) && lexer_.Peek(3).place.end == place.end + 6) {
      place.To(lexer_.Peek(3).place).Fail("this would be a subtraction; put a date in quotes, as in '2025-12-31'");
    }
    v1::Value value;
    if (int64_t integer = 0; absl::SimpleAtoi(text, &integer)) {
      value.set_integer(integer);
    } else if (double real = 0; absl::SimpleAtod(text, &real)) {
      // SQL divides by 2.0 otherwise than by 2.
      value.set_real(real);
      if (!is_sql_) value = NumberValue(real);
    } else {
      place.Fail("{} is not a number; if it is a name, put it in `backticks`", text);
    }
    return Literal(value);
  }

  Syntax Operand() {
    if (lexer_.Accept("(")) return Prefixed("(", 2);
    if (lexer_.Accept("-")) return Prefixed("negate", kSign);
    if (lexer_.Accept("+")) return Prefixed("plus", kSign);
    if (lexer_.Accept(is_sql_ ? "NOT" : "!")) return Prefixed("not", kNot);
    if (is_sql_ && lexer_.Sees("SELECT"))
      lexer_.Peek().place.Fail("a subquery is not supported; put it in a view, and join that");
    if (is_sql_ && lexer_.Accept("NULL")) return Literal({});
    if (lexer_.Accept("TRUE")) return Literal(IntegerValue(1));
    if (lexer_.Accept("FALSE")) return Literal(IntegerValue(0));
    if (lexer_.Peek().kind == Token::kNumber) return Number();
    if (lexer_.Peek().kind == Token::kText) return Literal(TextValue(lexer_.Take().text));
    if (lexer_.Peek().kind != Token::kName) lexer_.Unexpected("a column or a value");
    const Token& name = lexer_.Take();
    if (!lexer_.Accept("(")) return {.kind = Syntax::kName, .place = name.place, .parts = name.parts};
    Syntax call = Call(name.place.Text(), name.place);
    Arguments(call);
    call.place = name.place.To(lexer_.Last());
    return call;
  }

  Lexer& lexer_;
  bool is_sql_;
  int depth_ = 0;
};

}  // namespace

Syntax ParseExpression(Lexer& lexer) { return Parser(lexer).Parse(1); }

Syntax ParseWhole(std::string_view source, Dialect dialect) {
  Lexer lexer(source, dialect);
  Syntax syntax = ParseExpression(lexer);
  lexer.ExpectEnd();
  return syntax;
}

std::vector<const Syntax*> Flatten(const Syntax& syntax, std::string_view function) {
  std::vector<const Syntax*> operands;
  for (std::vector<const Syntax*> pending = {&syntax}; !pending.empty();) {
    const Syntax* next = pending.back();
    pending.pop_back();
    if (next->Is("(", 1) || next->Is(function, 2)) {
      for (auto argument = next->arguments.rbegin(); argument != next->arguments.rend(); ++argument)
        pending.push_back(&*argument);
    } else {
      operands.push_back(next);
    }
  }
  return operands;
}

}  // namespace covey
