// Expressions as they are written, in either dialect.
#pragma once

#include "common/language/lexer.h"
#include "covey/v1/model.pb.h"

namespace covey {

struct Syntax {
  enum Kind { kName, kLiteral, kCall };

  bool Is(std::string_view name, size_t count) const {
    return kind == kCall && function == name && arguments.size() == count;
  }

  Kind kind;
  Place place;
  std::vector<std::string> parts = {};  // Of a name.
  v1::Value literal = {};
  // A function as it is written, or an operator as common/model/functions.cc names it; also "(", ":", "^" and "~".
  std::string function = {};
  std::vector<Syntax> arguments = {};
  std::string keyword = {};  // As an argument: the `ref` of `ref = "a"`.
  int height = 0;
};

// Reads one expression, and stops at what cannot continue it.
Syntax ParseExpression(Lexer& lexer);
// Reads all of the text as one expression.
Syntax ParseWhole(std::string_view source, Dialect dialect);

// The operands of a chain of one operator, such as a AND (b AND c), from left to right.
std::vector<const Syntax*> Flatten(const Syntax& syntax, std::string_view function);

}  // namespace covey
