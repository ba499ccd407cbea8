#include "common/base/quoting.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "common/base/names.h"
#include "common/base/text.h"

namespace covey {

std::string Quoted(std::string_view text, const char* quote, const char* escaped) {
  return quote + absl::StrReplaceAll(ForAbsl(text), {{quote, escaped}}) + quote;
}

std::string SqlName(std::string_view name) { return Quoted(name, "\"", "\"\""); }

std::string SqlText(std::string_view text) { return Quoted(text, "'", "''"); }

std::string ShellWord(std::string_view word) {
  return !word.empty() && OnlyLettersDigitsOr(word, "_-./,=:") ? std::string(word) : Quoted(word, "'", "'\\''");
}

std::string Printable(std::string_view text, bool keep_line_breaks) {
  std::string shown;
  for (const char c : text) {
    if (absl::ascii_iscntrl(c) && !(keep_line_breaks && c == '\n')) {
      shown += fmt::format("\\x{:02x}", c);
    } else {
      shown += c;
    }
  }
  return shown;
}

}  // namespace covey
