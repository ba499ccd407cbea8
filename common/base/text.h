// Lists, counts and tables, as people read them.
#pragma once

#include <absl/strings/string_view.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace covey {

// Debian's Abseil has a string_view of its own.
inline absl::string_view ForAbsl(std::string_view text) { return {text.data(), text.size()}; }

std::string Join(std::span<const std::string> parts, std::string_view separator);

// "a, b, c", cut short with "and 7 more".
std::string Listing(std::span<const std::string> names);

// "61,664,382".
std::string WithCommas(double count);

// "1 row", "1,200 rows".
std::string Counted(double count, std::string_view noun);

// Aligned columns. `alignment` has an 'l' or an 'r' for each.
std::string Columns(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

}  // namespace covey
