#include "common/model/counts.h"

#include "common/model/model.h"

namespace covey {
namespace {

template <class AnyCounts, class Visit>
void VisitCounts(AnyCounts& counts, Visit visit) {
  const auto each = [&](auto&... numbers) { (visit(numbers), ...); };
  const auto tallies = [&](auto& list) {
    for (auto& tally : list) each(tally.rows, tally.owners);
  };
  each(counts.rows, counts.rows_with_gaps, counts.owners);
  for (auto& table : counts.tables) each(table.rows, table.used, table.unmatched);
  for (auto& column : counts.columns) {
    each(column.lost, column.not_flag);
    tallies(column.flag);
  }
  tallies(counts.folds);
  for (auto& cells : counts.cells) tallies(cells);
}

}  // namespace

Counts::Counts(const Layout& layout)
    : tables(layout.model().tables_size()),
      columns(layout.model().columns_size()),
      folds(layout.model().folds() ? kFolds : 0) {
  for (const Cells& set : layout.tallied()) cells.emplace_back(set.size());
}

Counts::Counts(const Layout& layout, std::string_view bytes) : Counts(layout) {
  size_t size = 0;
  VisitCounts(*this, [&](double) { ++size; });
  const std::vector<Fixed> numbers = FixedFromBytes(bytes, size);
  auto next = numbers.begin();
  VisitCounts(*this, [&](double& count) {
    count = next++->ToDouble();
    ExpectOfPeer(count >= 0 && count == std::trunc(count), "a count that is not a whole number");
  });
}

std::vector<Fixed> Counts::Encode() const {
  std::vector<Fixed> numbers;
  VisitCounts(*this, [&](double count) { numbers.emplace_back(count); });
  return numbers;
}

const std::vector<Tally>& Counts::OfLevels(const Layout& layout, int factor) const {
  return cells[IndexOf(layout.basis().tallied(), Indices{factor})];
}

Indices Counts::LevelsWithRows(const Layout& layout, int factor) const {
  const std::vector<Tally>& tallies = OfLevels(layout, factor);
  return Filter(Iota(Size(tallies)), [&](int level) { return tallies[level].rows > 0; });
}

}  // namespace covey
