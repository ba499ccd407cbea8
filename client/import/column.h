// Works out from all of a column's cells what it holds, and then converts them.
#pragma once

#include <array>

#include "client/import/csv_file.h"
#include "client/import/import.h"
#include "common/base/ranges.h"
#include "common/sqlite/database.h"

namespace covey {

// A number or a date, in any convention.
bool IsValue(Cell cell);

class ImportColumn {
 public:
  enum Type { kEmpty, kInteger, kReal, kDate, kText };

  // Which of two readings holds: a decimal point or else a comma, and the day first or else the month.
  struct Conventions {
    std::optional<bool> point;
    std::optional<bool> day_first;
    bool forced_point = false;  // By an option, so that it is never doubted.
    bool forced_day_first = false;
    bool commas_delimit = false;
  };

  ImportColumn(std::string file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}

  const std::string& name() const { return name_; }
  void AddMissing(std::string value) { missing_.push_back(std::move(value)); }
  void KeepAsText() {
    numbers_.Note(0, "", false, false, false);
    dates_.Note(0, "", false, false, false);
  }

  void Observe(int64_t line, Cell cell);
  // Of the cells so far: whether they are numbers or dates, and whether this is their sum, or a word above them.
  bool HoldsValues() const { return has_values_ && (!numbers_.neither || !dates_.neither); }
  bool IsTotal(Cell cell) const;
  bool IsUnit(Cell cell) const;
  bool is_blank() const { return !has_cells_; }
  // Counts a vote for each reading that this column's cells alone settle.
  void Vote(std::array<int, 2>& points, std::array<int, 2>& days_first) const;
  // Fails if the cells can be read in two ways.
  void Settle(const Conventions& conventions);
  // For a column that exists, with this declared affinity.
  void ConformTo(bool is_text, bool is_numeric);

  std::string_view SqlType() const;
  void Bind(Statement& statement, int index, Cell cell);
  Imported::Column Report() const;

 private:
  struct Sample {
    int64_t line = 0;
    std::string cell;
  };

  // Two ways to read a cell, which are indexed by true and false.
  struct Readings {
    void Note(int64_t line, Cell cell, bool as_false, bool as_true, bool differ);
    bool Possible(bool way) const { return !against[way]; }
    bool AnyPossible() const { return Possible(false) || Possible(true); }

    std::array<std::optional<Sample>, 2> against;
    std::optional<Sample> two_ways;  // A cell that both read, and not alike.
    std::optional<Sample> neither;
  };

  bool IsListedGap(Cell cell) const;
  void ObserveNumber(int64_t line, Cell cell);
  bool Choose(const Readings& readings, std::optional<bool> convention, bool forced, const char* advice) const;
  [[noreturn]] void Refuse(const Sample& sample, const std::string& reason) const;

  std::string file_;
  std::string name_;
  std::vector<std::string> missing_;

  Readings numbers_;
  Readings dates_;
  bool has_cells_ = false;
  bool has_values_ = false;
  std::array<bool, 2> has_fraction_{};
  bool has_long_ = false;
  std::array<bool, 2> percent_seen_{};  // Without the sign, and with it.
  std::string_view unit_;
  std::array<double, 2> sums_{};
  int64_t examined_ = 0;
  int64_t values_examined_ = 0;

  Type type_ = kEmpty;
  bool way_ = true;
  int64_t gaps_ = 0;
};

}  // namespace covey
