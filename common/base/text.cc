#include "common/base/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "common/base/error.h"
#include "common/base/quoting.h"

namespace covey {
namespace {

size_t Characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

std::string Join(std::span<const std::string> parts, std::string_view separator) {
  return absl::StrJoin(parts, ForAbsl(separator));
}

std::string Listing(std::span<const std::string> names) {
  constexpr size_t kShown = 12;
  if (names.size() <= kShown) return Join(names, ", ");
  return fmt::format("{} and {} more", Join(names.first(kShown), ", "), names.size() - kShown);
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

}  // namespace covey
