#include "client/import/dates.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <array>
#include <chrono>

#include "common/base/names.h"

namespace covey {
namespace {

// A run of digits, or a month's name.
struct Field {
  int value = 0;
  int digits = 0;
  char then = '\0';
};

class DateReader {
 public:
  explicit DateReader(std::string_view text) : rest_(text) {}

  std::optional<Field> Next() {
    Field field;
    while (field.digits < 5 && absl::ascii_isdigit(Peek())) {
      field.value = 10 * field.value + Take(1)[0] - '0';
      ++field.digits;
    }
    if (field.digits == 0) field.value = Month();
    if (field.digits == 0 && field.value == 0) return std::nullopt;
    for (const char* ordinal : {"st", "nd", "rd", "th"}) Skip(ordinal);
    field.then = Peek();
    return field;
  }

  bool Skip(std::string_view word) {
    return SameName(rest_.substr(0, word.size()), word) && !Take(word.size()).empty();
  }
  void SkipAny(std::string_view separators) { Take(rest_.find_first_not_of(separators)); }
  std::string_view rest() const { return rest_; }

 private:
  char Peek() const { return rest_.empty() ? '\0' : rest_[0]; }
  std::string_view Take(size_t count) {
    return std::exchange(rest_, rest_.substr(std::min(count, rest_.size()))).substr(0, count);
  }

  int Month() {
    constexpr std::array<std::string_view, 12> kMonths = {"january",   "february", "march",    "april",
                                                          "may",       "june",     "july",     "august",
                                                          "september", "october",  "november", "december"};
    for (int month = 1; const std::string_view name : kMonths) {
      if (Skip(name) || (month == 9 && Skip("sept")) || Skip(name.substr(0, 3))) return month;
      ++month;
    }
    return 0;
  }

  std::string_view rest_;
};

std::optional<std::chrono::year_month_day> DayOf(const Field& a, const Field& b, const Field& c, bool day_first) {
  const bool named = a.digits == 0 || b.digits == 0;
  if (c.digits == 0 || (a.digits == 0 && b.digits == 0)) return std::nullopt;
  if (!named && (a.then != b.then || std::string_view("/-.").find(a.then) == std::string_view::npos))
    return std::nullopt;
  const auto [year, month, day] = a.digits == 4        ? std::array{a, b, c}
                                  : a.digits == 0      ? std::array{c, a, b}
                                  : named || day_first ? std::array{c, b, a}
                                                       : std::array{c, a, b};
  // 1.2.10 is a version, and 25-03-14 may have its year at either end.
  const bool short_year = year.digits == 2 && (named || a.then == '/' || (a.then == '.' && a.digits + b.digits == 4));
  if ((year.digits != 4 && !short_year) || month.digits > 2 || day.digits > 2) return std::nullopt;
  const auto date = std::chrono::year(year.value + (!short_year       ? 0
                                                    : year.value < 69 ? 2000
                                                                      : 1900)) /
                    month.value / day.value;
  return date.ok() ? std::optional(date) : std::nullopt;
}

std::optional<std::string> TimeOf(DateReader& reader) {
  if (reader.rest().empty()) return "";
  reader.SkipAny("T, ");
  std::optional<Field> hour = reader.Next();
  const std::optional<Field> minute = reader.Skip(":") ? reader.Next() : std::nullopt;
  const std::optional<Field> second = reader.Skip(":") ? reader.Next() : Field{0, 2};
  if (!hour || !minute || !second || hour->digits == 0 || minute->digits != 2 || second->digits != 2)
    return std::nullopt;
  reader.SkipAny(" \u202F");
  const bool afternoon = reader.Skip("pm");
  if (afternoon || reader.Skip("am")) hour->value = hour->value % 12 + 12 * afternoon;
  // A fraction and a zone stay as they are.
  if (hour->value > 23 || minute->value > 59 || second->value > 60 ||
      reader.rest().find_first_not_of("0123456789.:+-Z") != std::string_view::npos) {
    return std::nullopt;
  }
  return fmt::format(" {:02}:{:02}:{:02}{}", hour->value, minute->value, second->value, reader.rest());
}

}  // namespace

std::optional<std::string> ParseDate(std::string_view cell, bool day_first) {
  if (cell.size() < 6) return std::nullopt;
  DateReader reader(cell);
  std::array<Field, 3> fields;
  for (Field& field : fields) {
    if (&field != fields.data()) reader.SkipAny("/-., ");
    const std::optional<Field> next = reader.Next();
    if (!next) return std::nullopt;
    field = *next;
  }
  const auto date = DayOf(fields[0], fields[1], fields[2], day_first);
  const std::optional<std::string> time = date ? TimeOf(reader) : std::nullopt;
  if (!time) return std::nullopt;
  return fmt::format("{:04}-{:02}-{:02}{}", static_cast<int>(date->year()), static_cast<unsigned>(date->month()),
                     static_cast<unsigned>(date->day()), *time);
}

}  // namespace covey
