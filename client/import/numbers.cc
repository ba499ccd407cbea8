#include "client/import/numbers.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "client/import/csv_file.h"

namespace covey {
namespace {

bool TakeFront(Cell& text, Cell prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

Cell TakeDigits(Cell& text) {
  size_t count = 0;
  while (count < text.size() && absl::ascii_isdigit(text[count])) ++count;
  return std::exchange(text, text.substr(count)).substr(0, count);
}

// Leaves the digits and what lies between them. Returns whether the number is negative.
bool TakeSignAndUnit(Cell& text, Cell& unit) {
  bool negative = text.starts_with('(') && text.ends_with(')');
  if (negative) text = text.substr(1, text.size() - 2);
  const auto take_sign = [&] { negative = negative || TakeFront(text, "-") || TakeFront(text, "\u2212"); };
  take_sign();
  for (const Cell sign : {"$", "\u20AC", "\u00A3", "\u00A5", "\u20B9", "%"}) {
    if (text.ends_with(sign)) {
      text.remove_suffix(sign.size());
    } else if (!TakeFront(text, sign)) {
      continue;
    }
    unit = sign;
    text = Trimmed(text);
    break;
  }
  take_sign();
  if (!negative && text.ends_with('-')) {
    text.remove_suffix(1);
    negative = true;
  }
  // A long number with a plus is a telephone's.
  if (!negative && (text.size() < 9 || text.find_first_of(".,") != Cell::npos)) TakeFront(text, "+");
  return negative;
}

// The digits before the decimal mark, which may be in groups of three, or in India's of two and then three.
bool TakeWhole(Cell& text, char decimal_mark, char*& out, CellNumber& number) {
  Cell group = TakeDigits(text);
  out = std::copy(group.begin(), group.end(), out);
  if (group.size() > 1 && group[0] == '0') return false;
  if (text.empty() || text[0] == decimal_mark || group.empty() || group.size() > 3 || group == "0") return true;
  const Cell mark = decimal_mark == '.' ? "," : ".";
  for (const Cell separator : {mark, Cell(" "), Cell("\u00A0"), Cell("\u202F"), Cell("'"), Cell("\u2019")}) {
    if (!text.starts_with(separator)) continue;
    number.has_mark = separator == mark;
    while (TakeFront(text, separator)) {
      group = TakeDigits(text);
      out = std::copy(group.begin(), group.end(), out);
      if (group.size() != 3 && (group.size() != 2 || separator != ",")) return false;
    }
    return group.size() == 3;
  }
  return true;
}

// Most numbers are just a few digits, perhaps with a minus and a decimal mark. A double holds both those digits and the
// power of ten exactly, so their quotient is correctly rounded.
bool ParseShort(Cell cell, char decimal_mark, CellNumber& number) {
  constexpr std::array kPowers = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  const bool negative = cell.starts_with('-');
  cell.remove_prefix(negative);
  if (cell.empty() || cell.size() > kPowers.size()) return false;
  int64_t digits = 0;
  size_t mark = cell.size();
  for (size_t i = 0; i < cell.size(); ++i) {
    if (absl::ascii_isdigit(cell[i])) {
      digits = 10 * digits + (cell[i] - '0');
    } else if (cell[i] != decimal_mark || std::exchange(mark, i) != cell.size()) {
      return false;
    }
  }
  if (mark == 0 || (mark > 1 && cell[0] == '0')) return false;
  number.has_mark = mark < cell.size();
  number.is_integer = !number.has_mark;
  if (number.is_integer) number.integer = negative ? -digits : digits;
  number.real = number.is_integer ? static_cast<double>(number.integer)
                                  : static_cast<double>(digits) / kPowers[cell.size() - mark - 1] * (negative ? -1 : 1);
  return true;
}

// The number is rewritten plainly, and then converted.
std::optional<CellNumber> ParseAny(Cell cell, char decimal_mark) {
  CellNumber number;
  std::array<char, 400> plain;
  if (cell.empty() || cell.size() > plain.size() - 10) return std::nullopt;
  char* out = plain.data();
  if (!(absl::ascii_isdigit(cell.front()) && absl::ascii_isdigit(cell.back())) && TakeSignAndUnit(cell, number.unit))
    *out++ = '-';
  if (!TakeWhole(cell, decimal_mark, out, number)) return std::nullopt;
  number.is_integer = cell.empty() && number.unit != "%";
  if (number.is_integer) {
    if (std::from_chars(plain.data(), out, number.integer).ec != std::errc()) return std::nullopt;
    number.real = static_cast<double>(number.integer);
    number.is_long = std::abs(number.real) >= 0x1p53;
    return number;
  }
  if (TakeFront(cell, {&decimal_mark, 1})) {
    number.has_mark = true;
    *out++ = '.';
  }
  if (!std::ranges::all_of(
          cell, [](char c) { return absl::ascii_isdigit(c) || c == 'e' || c == 'E' || c == '+' || c == '-'; }))
    return std::nullopt;
  out = std::copy(cell.begin(), cell.end(), out);
  if (number.unit == "%") out = std::copy_n("e-2", 3, out);
  const auto [end, error] = std::from_chars(plain.data(), out, number.real);
  return end == out && error == std::errc() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<CellNumber> ParseNumber(std::string_view cell, char decimal_mark) {
  std::optional<CellNumber> number(std::in_place);
  if (!ParseShort(cell, decimal_mark, *number)) number = ParseAny(cell, decimal_mark);
  return number;
}

}  // namespace covey
