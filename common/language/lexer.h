// The words of a formula, which is R, and of a join or a condition, which are SQL.
#pragma once

#include <string>
#include <vector>

#include "common/base/error.h"

namespace covey {

enum class Dialect { kR, kSql };

// A stretch of what the analyst typed.
struct Place {
  std::string_view Text() const { return source.substr(begin, end - begin); }
  Place To(const Place& last) const { return {source, begin, last.end}; }

  // Throws the message, with the text and a mark under this place.
  template <class Kind = UsageError, class... Args>
  [[noreturn]] void Fail(fmt::format_string<Args...> message, Args&&... args) const {
    throw Kind(fmt::format(message, std::forward<Args>(args)...) + Picture());
  }
  std::string Picture() const;

  std::string_view source;
  size_t begin = 0;
  size_t end = 0;
};

struct Token {
  enum Kind { kName, kNumber, kText, kSymbol, kEnd };

  Kind kind;
  Place place;
  std::string text = {};                // The content of a string.
  std::vector<std::string> parts = {};  // A name, split at its dots.
};

class Lexer {
 public:
  // `source` must outlive all that is parsed from it.
  Lexer(std::string_view source, Dialect dialect);

  Dialect dialect() const { return dialect_; }
  const Token& Peek(size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  const Token& Take();
  const Place& Last() const { return tokens_[next_ - 1].place; }

  // Whether a coming token is this symbol or, whatever its case, this keyword.
  bool Sees(std::string_view word, size_t ahead = 0) const;
  bool Accept(std::string_view word);
  void Expect(std::string_view word);
  void ExpectEnd() const;
  [[noreturn]] void Unexpected(std::string_view wanted) const;

 private:
  Dialect dialect_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace covey
