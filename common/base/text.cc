#include "common/base/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/base/error.h"
#include "common/base/limits.h"

namespace covey {
namespace {

// Debian's Abseil has a string_view of its own.
absl::string_view ForAbsl(std::string_view text) { return {text.data(), text.size()}; }

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (absl::ascii_tolower(letter) != absl::ascii_tolower(b[j]));
      diagonal = std::exchange(row[j + 1], std::min({replaced, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

bool OnlyLettersDigitsOr(std::string_view text, std::string_view others) {
  return std::ranges::all_of(text, [&](char c) { return absl::ascii_isalnum(c) || others.find(c) != others.npos; });
}

size_t Characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

bool SameName(std::string_view a, std::string_view b) { return absl::EqualsIgnoreCase(ForAbsl(a), ForAbsl(b)); }

bool HasName(std::span<const std::string> names, std::string_view name) {
  return std::ranges::any_of(names, [&](const std::string& other) { return SameName(other, name); });
}

std::string Suggestion(std::string_view name, std::span<const std::string> known) {
  if (known.empty()) return "";
  name = name.substr(0, 100);
  const auto distance = [&](const std::string& other) { return EditDistance(name, other); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (2 * distance(nearest) <= std::max(name.size(), nearest.size())) return "; did you mean " + nearest + "?";
  return "; choose from " + Listing(known);
}

std::string Join(std::span<const std::string> parts, std::string_view separator) {
  return absl::StrJoin(parts, ForAbsl(separator));
}

std::string Listing(std::span<const std::string> names) {
  constexpr size_t kShown = 12;
  if (names.size() <= kShown) return Join(names, ", ");
  return fmt::format("{} and {} more", Join(names.first(kShown), ", "), names.size() - kShown);
}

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

std::string WithCommas(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (auto at = std::ssize(digits) - 3; at > (count < 0); at -= 3) digits.insert(at, ",");
  return digits;
}

std::string Counted(double count, std::string_view noun) {
  return fmt::format("{} {}{}", WithCommas(count), noun, count == 1 ? "" : "s");
}

std::string Columns(const std::vector<std::vector<std::string>>& rows, std::string_view alignment) {
  std::vector<size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Characters(Printable(row[i])));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = Printable(row[i]);
      const std::string padding(widths[i] - Characters(cell), ' ');
      line += (alignment[i] == 'l' ? cell + padding : padding + cell) + "  ";
    }
    absl::StripTrailingAsciiWhitespace(&line);
    text += line + "\n";
  }
  return text;
}

double ParseDuration(std::string_view text) {
  constexpr std::string_view kUnits = "smhd";
  constexpr double kSeconds[] = {1, 60, 3600, 86400};
  const size_t unit = text.empty() ? kUnits.npos : kUnits.find(text.back());
  double amount = 0;
  if (unit == kUnits.npos || !absl::SimpleAtod(ForAbsl(text.substr(0, text.size() - 1)), &amount) ||
      !(amount > 0 && amount < 1e9)) {
    Fail<UsageError>("'{}' is not a length of time; write one as 90s, 15m, 12h or 30d", text);
  }
  return amount * kSeconds[unit];
}

std::string Timestamp(int64_t unix_seconds) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::FromUnixSeconds(unix_seconds), absl::UTCTimeZone());
}

void CheckName(std::string_view name) {
  if (name.empty() || name.size() > limits::kNameBytes || !absl::ascii_isalnum(name[0]) ||
      !OnlyLettersDigitsOr(name, "._-")) {
    Fail<UsageError>(
        "'{}' cannot be a name: use up to {} letters, digits, dots, dashes and underscores, starting "
        "with a letter or a digit",
        name, limits::kNameBytes);
  }
}

}  // namespace covey
