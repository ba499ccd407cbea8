#include "common/base/names.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <numeric>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"

namespace covey {
namespace {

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

bool OnlyLettersDigitsOr(std::string_view text, std::string_view others) {
  return std::ranges::all_of(text, [&](char c) { return absl::ascii_isalnum(c) || others.find(c) != others.npos; });
}

void CheckName(std::string_view name) {
  if (name.empty() || name.size() > limits::kNameBytes || !absl::ascii_isalnum(name[0]) ||
      !OnlyLettersDigitsOr(name, "._-")) {
    Fail<UsageError>(
        "'{}' cannot be a name: use up to {} letters, digits, dots, dashes and underscores, starting with a letter or "
        "a digit",
        name, limits::kNameBytes);
  }
}

}  // namespace covey
