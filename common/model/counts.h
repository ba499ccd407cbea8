// The counts that go with a cofactor matrix. They are opened first, and decide whether the sums may be.
#pragma once

#include <array>
#include <string_view>

#include "common/model/layout.h"

namespace covey {

// Rows of the label's table that take part, and owners that have some.
struct Tally {
  double rows = 0;
  double owners = 0;
};

struct TableCounts {
  double rows = 0;       // That pass its filters.
  double used = 0;       // That are in some complete row of the join.
  double unmatched = 0;  // That are in no row of the join.
};

struct ColumnCounts {
  double lost = 0;  // Join rows in which it has a gap.
  // Owners at which it holds more than 0 and 1. Each of them adds a large random number to `flag`, so that the other
  // owners' tallies stay hidden.
  double not_flag = 0;
  std::array<Tally, 2> flag;
};

// The number columns and the categories of an interaction, whose cells are levels too if some of those columns are
// flags.
struct FlagTerm {
  Indices columns;
  Indices categories;
  auto operator<=>(const FlagTerm&) const = default;
};

std::vector<FlagTerm> FlagTerms(const v1::Model& model);

struct Counts {
  // All zero.
  explicit Counts(const Layout& layout);
  Counts(const Layout& layout, std::string_view bytes);

  std::vector<Fixed> Encode() const;

  // The levels of a category that have rows, in order.
  Indices LevelsWithRows(const Layout& layout, int factor) const;
  const std::vector<Tally>& OfLevels(const Layout& layout, int factor) const;

  // A term's flag_cells, merged over the columns that are no flags at some owner; empty if none is a flag.
  std::vector<Tally> OfFlagCells(const FlagTerm& term, int place) const;

  // In the order in which they are encoded:
  double rows = 0;  // Complete rows of the join.
  double rows_with_gaps = 0;
  double owners = 0;  // With complete rows.
  std::vector<TableCounts> tables;
  std::vector<ColumnCounts> columns;
  std::vector<Tally> folds;
  std::vector<std::vector<Tally>> cells;  // For each of Layout::tallied().
  // For each of FlagTerms: its categories' cells, times a bit for each column. One that is no flag counts as 0, and an
  // owner at which none is a flag adds large random numbers.
  std::vector<std::vector<Tally>> flag_cells;
};

// What a level, a cell, a fold or a flag's value must have if it has any rows.
struct LevelLimits {
  double rows = 0;
  double owners = 0;

  bool LacksRows(const Tally& tally) const { return tally.rows > 0 && tally.rows < rows; }
  bool LacksOwners(const Tally& tally) const { return tally.rows > 0 && tally.owners < owners; }
};

}  // namespace covey
