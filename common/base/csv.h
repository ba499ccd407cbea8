// Writes CSV cells.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <string>
#include <string_view>

#include "common/base/quoting.h"
#include "common/base/text.h"

namespace covey {

// Text that a spreadsheet would run as a formula gets an apostrophe in front.
inline std::string CsvText(std::string_view text) {
  const bool is_formula = !text.empty() && std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos &&
                          text.find_first_not_of("0123456789.,", 1) != std::string_view::npos;
  const std::string cell = (is_formula ? "'" : "") + std::string(text);
  // CSV quotes as SQL quotes a name.
  return cell.find_first_of(",;\t\"\r\n") == std::string::npos ? cell : SqlName(cell);
}

// In full; empty for NaN.
inline std::string CsvNumber(double number) { return std::isnan(number) ? "" : fmt::format("{}", number); }

}  // namespace covey
