#include "common/language/lexer.h"

#include <absl/strings/ascii.h>

#include "common/base/limits.h"
#include "common/base/names.h"
#include "common/base/quoting.h"

namespace covey {
namespace {

class Scanner {
 public:
  Scanner(std::string_view source, Dialect dialect) : source_(source), dialect_(dialect) {}

  Token Next() {
    SkipSpace();
    const size_t begin = at_;
    Token token{Token::kEnd, {}};
    if (absl::ascii_isdigit(At()) || (At() == '.' && absl::ascii_isdigit(At(1)))) {
      token.kind = Token::kNumber;
      Number();
    } else if (At() == '\'' || (At() == '"' && dialect_ == Dialect::kR)) {
      token.kind = Token::kText;
      token.text = Quoted();
    } else if (IsLetter(At()) || IsQuote(At()) || At() == '.') {
      token.kind = Token::kName;
      do {
        token.parts.push_back(IsQuote(At()) ? Quoted() : Word());
      } while (Skip("."));
    } else if (at_ < source_.size()) {
      token.kind = Token::kSymbol;
      Symbol();
    }
    token.place = {source_, begin, at_};
    return token;
  }

 private:
  static bool IsLetter(char c) { return absl::ascii_isalnum(c) || c == '_' || (c & 0x80) != 0; }
  bool IsQuote(char c) const { return c == '`' || c == '"' || (c == '[' && dialect_ == Dialect::kSql); }
  char At(size_t ahead = 0) const { return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0'; }

  bool Skip(std::string_view text) {
    if (!source_.substr(at_).starts_with(text)) return false;
    at_ += text.size();
    return true;
  }

  // A no-break space comes with text that is pasted from a document.
  void SkipSpace() {
    for (;;) {
      if (Skip(dialect_ == Dialect::kSql ? "--" : "#")) at_ = std::min(source_.find('\n', at_), source_.size());
      if (!Skip(" ") && !Skip("\t") && !Skip("\n") && !Skip("\r") && !Skip("\u00A0")) return;
    }
  }

  std::string Word() {
    const size_t begin = at_;
    while (IsLetter(At())) ++at_;
    return std::string(source_.substr(begin, at_ - begin));
  }

  void Number() {
    while (IsLetter(At()) || At() == '.' ||
           ((At() == '-' || At() == '+') && absl::ascii_tolower(source_[at_ - 1]) == 'e'))
      ++at_;
  }

  std::string Quoted() {
    const size_t begin = at_++;
    const char close = source_[begin] == '[' ? ']' : source_[begin];
    std::string text;
    for (; at_ < source_.size(); text += source_[at_++]) {
      if (At() == '\\' && dialect_ == Dialect::kR && at_ + 1 < source_.size()) {
        ++at_;
      } else if (At() == close) {
        ++at_;
        if (At() != close || close == ']') return text;
      }
    }
    Place{source_, begin, begin + 1}.Fail("this quote is never closed");
  }

  void Symbol() {
    for (const std::string_view symbol : {"<=", ">=", "==", "!=", "<>", "&&", "||", "**", "%in%", "%%"}) {
      if (Skip(symbol)) return;
    }
    ++at_;
  }

  std::string_view source_;
  Dialect dialect_;
  size_t at_ = 0;
};

}  // namespace

std::string Place::Picture() const {
  constexpr size_t kAround = 40;
  size_t first = begin > kAround ? begin - kAround : 0;
  size_t last = std::min(source.size(), std::min(end, begin + kAround) + kAround);
  const auto is_inside_character = [&](size_t at) { return at < source.size() && (source[at] & 0xC0) == 0x80; };
  while (first > 0 && is_inside_character(first)) --first;
  while (is_inside_character(last)) ++last;
  std::string line;
  std::string marks;
  for (size_t at = first; at <= last; ++at) {
    if (at < last) line += absl::ascii_iscntrl(source[at]) ? ' ' : source[at];
    if (!is_inside_character(at) && (at < end || at == begin)) marks += at < begin ? ' ' : '^';
  }
  return fmt::format("\n  {}\n  {}", line, marks);
}

Lexer::Lexer(std::string_view source, Dialect dialect) : dialect_(dialect) {
  if (source.size() > limits::kSourceBytes) Fail<UsageError>("a formula, join or condition may be at most 1 MiB long");
  Scanner scanner(source, dialect);
  do {
    tokens_.push_back(scanner.Next());
  } while (tokens_.back().kind != Token::kEnd);
}

const Token& Lexer::Take() {
  const Token& token = Peek();
  if (token.kind != Token::kEnd) ++next_;
  return token;
}

bool Lexer::Sees(std::string_view word, size_t ahead) const { return SameName(Peek(ahead).place.Text(), word); }

bool Lexer::Accept(std::string_view word) {
  if (!Sees(word)) return false;
  Take();
  return true;
}

void Lexer::Expect(std::string_view word) {
  if (!Accept(word)) Unexpected(word);
}

void Lexer::ExpectEnd() const {
  if (Peek().kind != Token::kEnd) Unexpected("an operator or the end");
}

void Lexer::Unexpected(std::string_view wanted) const {
  Peek().place.Fail("expected {}, but found {}", wanted, Peek().kind == Token::kEnd ? "the end" : Peek().place.Text());
}

}  // namespace covey
