// What either engine gives: an owner's centred sums, for the cells that it has rows in.
#pragma once

#include <memory>

#include "client/engine/dictionary.h"
#include "common/model/counts.h"

namespace covey {

// Some entries of the cofactor matrix that have the same categories. Slabs that overlap add up.
struct Slab {
  Indices categories;
  std::vector<std::pair<int, int>> pairs;  // Of blocks.
  int cells = 0;
  // For each cell:
  std::vector<int64_t> codes;  // Each category's level, then the fold if the model has folds.
  std::vector<Precise> sums;   // One for each pair.
  std::vector<double> rows;    // Of the label's table; empty unless the categories are tallied.
};

struct LocalSums {
  std::vector<double> centres;  // What was subtracted from each variable.
  bool is_coarse = false;       // In doubles, although the data called for more.
  std::vector<Slab> slabs;
  std::shared_ptr<const Dictionary> levels;

  double rows = 0;
  double rows_with_gaps = 0;
  std::vector<TableCounts> tables;
  std::vector<double> lost;  // For each column.
};

}  // namespace covey
