#include "common/model/counts.h"

#include "common/base/limits.h"
#include "common/model/functions.h"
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
  for (auto& cells : counts.flag_cells) tallies(cells);
}

}  // namespace

std::vector<FlagTerm> FlagTerms(const v1::Model& model) {
  const Indices numbers = NumberColumns(model);
  std::vector<FlagTerm> terms;
  std::vector<Indices> products = Map(model.terms(), FactorsOf);
  // A label that is itself a product interacts with every term.
  if (const int label = static_cast<int>(model.label()); ColumnsIn(model.factors(label).value()).size() > 1) {
    products.emplace_back();
    for (Indices product : std::vector(products)) {
      product.push_back(label);
      products.push_back(product);
    }
  }
  for (const Indices& product : products) {
    FlagTerm parts;
    for (const int f : product) {
      model.factors(f).category() ? parts.categories.push_back(f)
                                  : Append(parts.columns, ColumnsIn(model.factors(f).value()));
    }
    std::erase_if(parts.columns, [&](int column) { return !std::ranges::binary_search(numbers, column); });
    SortDistinct(parts.columns);
    SortDistinct(parts.categories);
    // More columns than that make an expression, which an owner has to allow.
    const int columns = Size(parts.columns);
    if (columns > 0 && columns <= limits::kFactorsInTerm && columns + Size(parts.categories) > 1)
      terms.push_back(parts);
  }
  SortDistinct(terms);
  return terms;
}

std::vector<Tally> Counts::OfFlagCells(const FlagTerm& term, int place) const {
  size_t ignored = 0;
  for (size_t bit = 0; bit < term.columns.size(); ++bit)
    ignored |= static_cast<size_t>(columns[term.columns[bit]].not_flag > 0) << bit;
  if (std::popcount(ignored) == Size(term.columns)) return {};
  std::vector<Tally> merged(flag_cells[place].size());
  for (size_t cell = 0; cell < merged.size(); ++cell) {
    merged[cell & ~ignored].rows += flag_cells[place][cell].rows;
    merged[cell & ~ignored].owners = std::max(merged[cell & ~ignored].owners, flag_cells[place][cell].owners);
  }
  return merged;
}

Counts::Counts(const Layout& layout)
    : tables(layout.model().tables_size()),
      columns(layout.model().columns_size()),
      folds(layout.model().folds() ? kFolds : 0) {
  for (const Cells& set : layout.tallied()) cells.emplace_back(set.size());
  double entries = 0;
  for (const FlagTerm& term : FlagTerms(layout.model())) {
    const size_t size = static_cast<size_t>(Cells(term.categories, layout.levels()).size()) << term.columns.size();
    CheckEntries(entries += static_cast<double>(size));
    flag_cells.emplace_back(size);
  }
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
