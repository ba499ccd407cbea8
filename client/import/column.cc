#include "client/import/column.h"

#include "client/import/dates.h"
#include "client/import/numbers.h"
#include "common/base/names.h"
#include "common/base/quoting.h"

namespace covey {
namespace {

// A column of text is remarked on if most of its first few cells are values.
constexpr int64_t kExamined = 100;

// These are gaps among numbers or dates, and words among words.
bool IsGapAmongValues(Cell cell) {
  constexpr std::array<Cell, 11> kGaps = {"NA",   "N/A",     "NaN",     "NULL",  ".",    "?",
                                          "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!"};
  return (cell.back() < '0' || cell.back() > '9') &&
         std::ranges::any_of(kGaps, [&](Cell gap) { return SameName(gap, cell); });
}

}  // namespace

bool IsValue(Cell cell) {
  return ParseNumber(cell, '.') || ParseNumber(cell, ',') || ParseDate(cell, true) || ParseDate(cell, false);
}

void ImportColumn::Readings::Note(int64_t line, Cell cell, bool as_false, bool as_true, bool differ) {
  const auto keep_first = [&](std::optional<Sample>& sample, bool applies) {
    if (applies && !sample) sample = {line, std::string(cell)};
  };
  keep_first(against[0], !as_false);
  keep_first(against[1], !as_true);
  keep_first(two_ways, as_false && as_true && differ);
  keep_first(neither, !as_false && !as_true);
}

// −999 also stands for −999.0.
bool ImportColumn::IsListedGap(Cell cell) const {
  return cell.empty() || std::ranges::any_of(missing_, [&](const std::string& listed) {
           const size_t mark = listed.size();
           return cell.starts_with(listed) &&
                  (cell.size() == mark ||
                   (ParseNumber(listed, '.') && (cell[mark] == '.' || cell[mark] == ',') && cell.size() != mark + 4 &&
                    cell.find_first_not_of('0', mark + 1) == Cell::npos));
         });
}

void ImportColumn::ObserveNumber(int64_t line, Cell cell) {
  const std::optional<CellNumber> point = ParseNumber(cell, '.');
  // Once a comma is ruled out, it matters only whether a cell that is no number with a point is one with a comma.
  const bool may_differ = !point || (point->has_mark && numbers_.Possible(false));
  const std::optional<CellNumber> other = may_differ ? ParseNumber(cell, ',') : std::nullopt;
  const std::optional<CellNumber>& comma = may_differ ? other : point;
  const std::optional<CellNumber>& either = point ? point : comma;
  if (either && unit_.empty() && !either->unit.empty()) unit_ = either->unit;
  if (either && either->real != 0) percent_seen_[either->unit == "%"] = true;
  // Beside 5%, a bare 7 could be 7 or 0.07.
  const bool same_unit =
      either && (either->unit.empty() || either->unit == unit_) && !(percent_seen_[0] && percent_seen_[1]);
  if (!same_unit || !point || !comma || point->has_mark)
    numbers_.Note(line, cell, comma && same_unit, point && same_unit, same_unit && either->has_mark);
  has_fraction_[0] |= comma && !comma->is_integer;
  has_fraction_[1] |= point && !point->is_integer;
  if (point) sums_[1] += point->real;
  if (comma) sums_[0] += comma->real;
  has_long_ |= either && either->is_long;
}

void ImportColumn::Observe(int64_t line, Cell cell) {
  has_cells_ |= !cell.empty();
  const bool is_text = numbers_.neither && dates_.neither;
  if ((is_text && examined_ >= kExamined) || IsListedGap(cell) || IsGapAmongValues(cell)) return;
  if (++examined_ <= kExamined) values_examined_ += IsValue(cell);
  has_values_ = true;
  if (!numbers_.neither) ObserveNumber(line, cell);
  if (!dates_.neither) {
    const std::optional<std::string> month_first = ParseDate(cell, false);
    const std::optional<std::string> day_first = ParseDate(cell, true);
    dates_.Note(line, cell, month_first.has_value(), day_first.has_value(), month_first != day_first);
  }
}

bool ImportColumn::IsTotal(Cell cell) const {
  return !numbers_.neither && examined_ > 1 && std::ranges::any_of(std::array{false, true}, [&](bool point) {
    const std::optional<CellNumber> number = ParseNumber(cell, point ? '.' : ',');
    // A total is rounded as its cells are, and those may have been rounded too.
    return number && number->real != 0 && std::abs(number->real - sums_[point]) <= 1e-3 * std::abs(number->real);
  });
}

bool ImportColumn::IsUnit(Cell cell) const {
  return !cell.empty() && !IsListedGap(cell) && !IsGapAmongValues(cell) && HoldsValues();
}

void ImportColumn::Vote(std::array<int, 2>& points, std::array<int, 2>& days_first) const {
  for (const bool way : {false, true}) {
    points[way] += numbers_.Possible(way) && !numbers_.Possible(!way);
    days_first[way] += dates_.Possible(way) && !dates_.Possible(!way);
  }
}

void ImportColumn::Refuse(const Sample& sample, const std::string& reason) const {
  Fail("{}, line {}, column {}: {} {}", file_, sample.line, name_, sample.cell.substr(0, 60), reason);
}

bool ImportColumn::Choose(const Readings& readings, std::optional<bool> convention, bool forced,
                          const char* advice) const {
  const std::string or_text = fmt::format("or keep the column as it is with --text {}", ShellWord(name_));
  if (forced && !readings.Possible(*convention))
    Refuse(*readings.against[*convention], "is not written as the options say; correct it, " + or_text);
  if (!readings.AnyPossible()) {
    const auto [first, second] = std::minmax(*readings.against[0], *readings.against[1],
                                             [](const auto& a, const auto& b) { return a.line < b.line; });
    Refuse(second, fmt::format("is written in another way than {} in line {}; correct one of them, {}", first.cell,
                               first.line, or_text));
  }
  if (!readings.Possible(false) || !readings.Possible(true)) return readings.Possible(true);
  if (readings.two_ways && !convention)
    Refuse(*readings.two_ways, fmt::format("can be read in two ways; add {}, {}", advice, or_text));
  return convention.value_or(true);
}

void ImportColumn::Settle(const Conventions& conventions) {
  if (!numbers_.neither && !has_cells_) {
    type_ = kEmpty;
  } else if (!numbers_.neither) {
    std::optional<bool> point = conventions.point;
    // Where a point groups thousands, cells are not delimited by commas.
    if (!conventions.forced_point && conventions.commas_delimit && numbers_.two_ways &&
        numbers_.two_ways->cell.find(',') == std::string::npos)
      point = true;
    way_ = Choose(numbers_, point, conventions.forced_point, "--decimal point or --decimal comma");
    type_ = has_values_ && !has_fraction_[way_] ? kInteger : has_long_ ? kText : kReal;
  } else if (!dates_.neither) {
    // Where dates have dots, the day comes first.
    const bool dotted = dates_.two_ways && dates_.two_ways->cell.find('.') < 3;
    way_ = Choose(dates_, dotted && !conventions.forced_day_first ? true : conventions.day_first,
                  conventions.forced_day_first, "--dates dmy or --dates mdy");
    type_ = kDate;
  } else {
    type_ = kText;
  }
}

void ImportColumn::ConformTo(bool is_text, bool is_numeric) {
  if (is_text && type_ != kDate) type_ = kText;
  if (is_numeric && type_ == kText) {
    Refuse(numbers_.neither.value_or(Sample{}),
           "is not a number, or would lose digits as one, and the table's column holds numbers; correct it, or use "
           "--missing");
  }
}

std::string_view ImportColumn::SqlType() const { return std::array{"", "INTEGER", "REAL", "TEXT", "TEXT"}[type_]; }

void ImportColumn::Bind(Statement& statement, int index, Cell cell) {
  if (IsListedGap(cell) || (type_ != kText && IsGapAmongValues(cell))) {
    ++gaps_;
    return statement.Bind(index, nullptr);
  }
  if (type_ == kText) return statement.Bind(index, cell);
  if (type_ == kDate) return statement.Bind(index, ParseDate(cell, way_).value());
  const std::optional<CellNumber> number = ParseNumber(cell, way_ ? '.' : ',');
  type_ == kInteger ? statement.Bind(index, number.value().integer) : statement.Bind(index, number.value().real);
}

Imported::Column ImportColumn::Report() const {
  std::string remark;
  if (type_ == kText && 2 * values_examined_ >= std::min(examined_, kExamined) && values_examined_ > 0 &&
      numbers_.neither && dates_.neither) {
    const Sample& last = numbers_.neither->line > dates_.neither->line ? *numbers_.neither : *dates_.neither;
    remark = fmt::format("because of {} in line {}", last.cell.substr(0, 30), last.line);
  }
  if (type_ != kText && !unit_.empty())
    remark = unit_ == "%" ? "percentages, as fractions of 1" : fmt::format("in {}", unit_);
  return {name_, std::array{"empty", "integer", "real", "date", "text"}[type_], gaps_, remark};
}

}  // namespace covey
