// Numbers as spreadsheets write them: 1,234.5 or 1.234,5, with a currency sign, a per cent sign, or brackets for minus.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace covey {

struct CellNumber {
  double real = 0;
  int64_t integer = 0;
  bool is_integer = false;
  bool is_long = false;   // An integer with more digits than a double keeps.
  bool has_mark = false;  // A point or a comma, which another decimal mark would read otherwise.
  std::string_view unit;
};

// Nothing for text, and for what would lose digits as a number: a code with a leading zero, or too long an integer.
std::optional<CellNumber> ParseNumber(std::string_view cell, char decimal_mark);

}  // namespace covey
