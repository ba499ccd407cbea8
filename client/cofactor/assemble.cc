#include "client/cofactor/assemble.h"

#include <cstring>

#include "client/plan/plan.h"
#include "common/model/model.h"

namespace covey {
namespace {

const int64_t* CellCodes(const Slab& slab, int cell) {
  return slab.codes.data() + slab.codes.size() / slab.cells * cell;
}

int FoldOf(const Layout& layout, const Slab& slab, int cell) {
  return layout.model().folds() ? static_cast<int>(CellCodes(slab, cell)[slab.categories.size()]) : 0;
}

// Finds an owner's cells in a layout.
class CellFinder {
 public:
  CellFinder(const Layout& layout, const LocalSums& local) : layout_(layout), dictionary_(*local.levels) {}

  int Find(const Cells& cells, const int64_t* codes) {
    int cell = 0;
    for (int place = 0; place < Size(cells.categories()); ++place) {
      cell += cells.Stride(place) * Level(cells.categories()[place], codes[place]);
    }
    return cell;
  }

 private:
  int Level(int factor, int64_t code) {
    const auto [known, is_new] = levels_.try_emplace({factor, code}, layout_.Other(factor));
    if (is_new) {
      const auto& values = layout_.levels().factors(factor).values();
      const auto [first, last] = std::equal_range(values.begin(), values.end(), dictionary_.Decode(code), ValueOrder());
      if (first != last) known->second = static_cast<int>(first - values.begin());
    }
    return known->second;
  }

  const Layout& layout_;
  const Dictionary& dictionary_;
  absl::flat_hash_map<std::pair<int, int64_t>, int> levels_;
};

// The rows of the label's table in each level of one category.
std::map<int64_t, double> RowsByLevel(const LocalSums& local, int category) {
  std::map<int64_t, double> rows;
  for (const Slab& slab : local.slabs) {
    if (slab.categories.size() != 1 || slab.categories[0] != category) continue;
    for (int cell = 0; cell < Size(slab.rows); ++cell) rows[CellCodes(slab, cell)[0]] += slab.rows[cell];
  }
  return rows;
}

void AddRows(Tally& tally, double rows) {
  tally.rows += rows;
  if (rows > 0) tally.owners = 1;
}

void CountFlag(ColumnCounts& counts, const std::map<int64_t, double>& rows_by_value) {
  for (const auto& [value, rows] : rows_by_value) {
    if (value > 1) {
      counts.not_flag = 1;
    } else {
      AddRows(counts.flag[value], rows);
    }
  }
}

void CountFlagCells(const Layout& layout, const LocalSums& local, const Indices& flags, CellFinder& finder,
                    Counts& counts) {
  const v1::Model& model = layout.model();
  for (int place = 0; const FlagTerm& term : FlagTerms(model)) {
    std::vector<Tally>& tallies = counts.flag_cells[place++];
    const Indices categories = FlagCategories(model, term, flags);
    const Cells cells(term.categories, layout.levels());
    for (const Slab& slab : local.slabs) {
      for (int cell = 0; !categories.empty() && slab.categories == categories && cell < Size(slab.rows); ++cell) {
        size_t index = static_cast<size_t>(finder.Find(cells, CellCodes(slab, cell))) << term.columns.size();
        for (int i = Size(term.categories); i < Size(categories); ++i) {
          const int bit = IndexOf(term.columns, categories[i] - FlagCategory(model, 0));
          index |= static_cast<size_t>(CellCodes(slab, cell)[i] == 1) << bit;
        }
        AddRows(tallies[index], slab.rows[cell]);
      }
    }
  }
}

void Blind(std::span<Tally> tallies, const Randomness& random) {
  std::vector<std::array<uint64_t, 2>> noise(tallies.size());
  const size_t bytes = std::span(noise).size_bytes();
  std::memcpy(noise.data(), random(bytes).data(), bytes);
  for (size_t i = 0; i < tallies.size(); ++i)
    tallies[i] = {static_cast<double>(noise[i][0] >> 12), static_cast<double>(noise[i][1] >> 12)};
}

}  // namespace

v1::Levels NameLevels(const v1::Model& model, const LocalSums& local, double min_rows) {
  v1::Levels levels;
  for (int f = 0; f < model.factors_size(); ++f) {
    auto& values = *levels.add_factors()->mutable_values();
    if (!model.factors(f).category()) continue;
    for (const auto& [code, rows] : RowsByLevel(local, f)) {
      if (rows > 0 && rows >= min_rows) *values.Add() = local.levels->Decode(code);
    }
    std::sort(values.begin(), values.end(), ValueOrder());
  }
  return levels;
}

Counts CountRows(const Layout& layout, const LocalSums& local, const Indices& flags, const Randomness& random) {
  const v1::Model& model = layout.model();
  Counts counts(layout);
  counts.rows = local.rows;
  counts.rows_with_gaps = local.rows_with_gaps;
  counts.owners = local.rows > 0 ? 1 : 0;
  // Beyond 2^53 rows, a count that was divided and multiplied may no longer be whole.
  for (int column = 0; column < Size(local.lost); ++column)
    counts.columns[column].lost = std::round(local.lost[column]);
  std::ranges::copy(local.tables, counts.tables.begin());

  CellFinder finder(layout, local);
  for (const Slab& slab : local.slabs) {
    if (slab.rows.empty()) continue;
    const int set = IndexOf(layout.basis().tallied(), slab.categories);
    for (int cell = 0; cell < slab.cells; ++cell) {
      if (set < Size(counts.cells)) {
        AddRows(counts.cells[set][finder.Find(layout.tallied()[set], CellCodes(slab, cell))], slab.rows[cell]);
      } else if (slab.categories.empty() && model.folds()) {
        AddRows(counts.folds[FoldOf(layout, slab, cell)], slab.rows[cell]);
      }
    }
  }
  if (local.rows == 0) return counts;
  if (!flags.empty()) CountFlagCells(layout, local, flags, finder, counts);
  for (const int column : NumberColumns(model)) {
    ColumnCounts& of_column = counts.columns[column];
    of_column.not_flag = Contains(flags, column) ? 0 : 1;
    if (of_column.not_flag == 0) CountFlag(of_column, RowsByLevel(local, FlagCategory(model, column)));
    if (of_column.not_flag > 0 && random) Blind(of_column.flag, random);
  }
  for (int place = 0; const FlagTerm& term : FlagTerms(model)) {
    if (random && counts.OfFlagCells(term, place).empty()) Blind(counts.flag_cells[place], random);
    ++place;
  }
  return counts;
}

std::vector<Fixed> Scatter(const Layout& layout, const LocalSums& local) {
  std::vector<Fixed> sums(layout.size());
  CellFinder finder(layout, local);
  for (const Slab& slab : local.slabs) {
    if (slab.pairs.empty()) continue;
    const Cells& cells = layout.CellsOf(slab.pairs[0].first, slab.pairs[0].second);
    const Precise* value = slab.sums.data();
    for (int cell = 0; cell < slab.cells; ++cell) {
      Fixed* first = &sums[FoldOf(layout, slab, cell) * layout.fold_size() + finder.Find(cells, CellCodes(slab, cell))];
      for (const auto& [i, j] : slab.pairs) first[layout.Offset(i, j)] += Fixed(*value++);
    }
  }
  return sums;
}

}  // namespace covey
