#include "server/round/levels.h"

#include <set>

#include "common/base/limits.h"
#include "common/model/value.h"

namespace covey {
namespace {

using Level = std::pair<int, int>;  // A factor, and one of its levels.

// The levels of a thin cell that could be merged: its own that have names, or failing those, any of its categories'.
std::vector<Level> Candidates(const Layout& layout, const Counts& counts, const Cells& cells, int cell) {
  std::vector<Level> own;
  std::vector<Level> any;
  const Indices levels = cells.LevelsOf(cell);
  for (int place = 0; const int factor : cells.categories()) {
    if (levels[place] != layout.Other(factor)) own.emplace_back(factor, levels[place]);
    ++place;
  }
  if (!own.empty()) return own;
  for (const int factor : cells.categories()) {
    for (const int level : counts.LevelsWithRows(layout, factor)) {
      if (level != layout.Other(factor)) any.emplace_back(factor, level);
    }
  }
  return any;
}

}  // namespace

v1::Levels UniteLevels(const v1::Model& model, const Replies& replies) {
  v1::Levels levels;
  for (int f = 0; f < model.factors_size(); ++f) {
    const auto& listed = model.factors(f).listed_levels();
    std::set<v1::Value, ValueOrder> values(listed.begin(), listed.end());
    for (const auto& [owner, reply] : replies) {
      ExpectOfOwner(owner, reply.levels().factors_size() == model.factors_size(), "levels for another model");
      const auto is_nan = [](const v1::Value& value) { return std::isnan(value.real()); };
      ExpectOfOwner(owner, std::ranges::none_of(reply.levels().factors(f).values(), is_nan), "a level that is NaN");
      values.insert(reply.levels().factors(f).values().begin(), reply.levels().factors(f).values().end());
    }
    ExpectOfPeer(model.factors(f).category() || values.empty(), "levels of a number");
    levels.add_factors()->mutable_values()->Assign(values.begin(), values.end());
  }
  return levels;
}

std::optional<v1::Levels> LumpLevels(const Layout& layout, const Counts& counts, const LevelLimits& limits) {
  std::set<Level> merged;
  // Merging named levels may be enough to fill "(other)", and single categories may mend their interactions. So each
  // round mends only the first of these kinds that needs it.
  for (int kind = 0; kind < 4 && merged.empty(); ++kind) {
    for (int set = 0; set < Size(counts.cells); ++set) {
      const Cells& cells = layout.tallied()[set];
      for (int cell = 0; cell < cells.size(); ++cell) {
        const Tally& tally = counts.cells[set][cell];
        const int kind_of_cell = 2 * (cells.categories().size() > 1) + (cell + 1 == cells.size());
        if (kind_of_cell != kind || !(limits.LacksRows(tally) || limits.LacksOwners(tally))) continue;
        const std::vector<Level> candidates = Candidates(layout, counts, cells, cell);
        if (candidates.empty()) continue;
        merged.insert(std::ranges::min(candidates, {}, [&](const Level& level) {
          return counts.OfLevels(layout, level.first)[level.second].rows;
        }));
      }
    }
  }
  if (merged.empty()) return std::nullopt;
  v1::Levels levels;
  for (int f = 0; f < layout.levels().factors_size(); ++f) {
    v1::Levels::OfFactor& kept = *levels.add_factors();
    for (int level = 0; level < layout.Other(f); ++level) {
      if (!merged.contains({f, level})) *kept.add_values() = layout.levels().factors(f).values(level);
    }
  }
  return levels;
}

}  // namespace covey
