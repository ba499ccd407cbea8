#include "common/model/layout.h"

#include "common/base/error.h"
#include "common/model/model.h"
#include "common/model/value.h"

namespace covey {

Cells::Cells(const Indices& categories, const v1::Levels& levels) : categories_(categories) {
  for (const int category : categories) {
    const int count = levels.factors(category).values_size() + 1;
    CheckEntries(static_cast<double>(size_) * count);
    strides_.push_back(size_);
    size_ *= count;
  }
}

Indices Cells::LevelsOf(int cell) const {
  Indices levels(categories_.size());
  for (int place = Size(levels) - 1; place >= 0; --place) {
    levels[place] = cell / strides_[place];
    cell %= strides_[place];
  }
  return levels;
}

Layout::Layout(v1::Model model, v1::Levels levels)
    : model_(std::move(model)), levels_(std::move(levels)), basis_(model_) {
  ExpectOfPeer(levels_.factors_size() == model_.factors_size(), "levels for another model");
  for (const Indices& set : basis_.sets()) cells_.emplace_back(set, levels_);
  for (const Indices& set : basis_.tallied()) tallied_.emplace_back(set, levels_);
  offsets_.push_back(0);
  for (int j = 0; j < basis_.size(); ++j) {
    for (int i = 0; i <= j; ++i) {
      offsets_.push_back(offsets_.back() + CellsOf(i, j).size());
      CheckEntries(static_cast<double>(size()));
    }
  }
}

int Layout::folds() const { return model_.folds() ? kFolds : 1; }

std::string Layout::LevelName(int factor, int level) const {
  return level == Other(factor) ? "(other)" : ValueName(levels_.factors(factor).values(level));
}

const Fixed& Layout::Entry(std::span<const Fixed> fold, const Regressor& a, const Regressor& b) const {
  static const Fixed kZero;
  const Indices& of_a = basis_.blocks()[a.block].categories;
  const Indices& of_b = basis_.blocks()[b.block].categories;
  const Cells& cells = CellsOf(a.block, b.block);
  size_t entry = Offset(a.block, b.block);
  for (int place = 0, i = 0, j = 0; place < Size(cells.categories()); ++place) {
    const bool in_a = i < Size(of_a) && of_a[i] == cells.categories()[place];
    const bool in_b = j < Size(of_b) && of_b[j] == cells.categories()[place];
    if (in_a && in_b && a.levels[i] != b.levels[j]) return kZero;
    entry += static_cast<size_t>(cells.Stride(place)) * (in_a ? a.levels[i] : b.levels[j]);
    i += in_a;
    j += in_b;
  }
  return fold[entry];
}

template <class Real>
Square<Real> Layout::Gram(std::span<const Fixed> fold, std::span<const Regressor> columns,
                          std::span<const double> centres) const {
  const Regressor one{Basis::kIntercept, {}};
  std::vector<Fixed> centred_sums;
  for (int j = 0; j < Size(columns); ++j) {
    centred_sums.push_back(Entry(fold, one, columns[j]));
    centred_sums.back() -= fold[0] * centres[j];
  }
  Square<Real> gram(Size(columns));
  for (int i = 0; i < Size(columns); ++i) {
    const Fixed& sum = Entry(fold, one, columns[i]);
    for (int j = i; j < Size(columns); ++j) {
      if (i != j && columns[i].block == columns[j].block && centres[i] == 0 && centres[j] == 0) continue;
      Fixed entry = Entry(fold, columns[i], columns[j]);
      if (centres[j] != 0) entry -= sum * centres[j];
      if (centres[i] != 0) entry -= centred_sums[j] * centres[i];
      if constexpr (std::is_same_v<Real, double>) {
        gram(i, j) = entry.ToDouble();
      } else {
        gram(i, j) = entry.ToPrecise();
      }
    }
  }
  return gram;
}

template Square<double> Layout::Gram(std::span<const Fixed>, std::span<const Regressor>, std::span<const double>) const;
template Square<Precise> Layout::Gram(std::span<const Fixed>, std::span<const Regressor>,
                                      std::span<const double>) const;

std::vector<Fixed> Layout::Unfolded(std::span<const Fixed> sums) const {
  std::vector<Fixed> total = ToVector(sums.first(fold_size()));
  for (size_t entry = fold_size(); entry < sums.size(); ++entry) total[entry % fold_size()] += sums[entry];
  return total;
}

Indices Layout::SparseOrder(std::span<const Regressor> columns) {
  std::map<int, int> columns_in_block;
  for (const Regressor& column : columns) ++columns_in_block[column.block];
  const auto largest = std::ranges::max_element(columns_in_block, {}, [](const auto& entry) { return entry.second; });
  Indices order = Iota(Size(columns));
  std::stable_partition(order.begin(), order.end(), [&](int place) { return columns[place].block == largest->first; });
  return order;
}

double CountCells(const v1::Model& model, const v1::Levels& levels) {
  double total = 0;
  for (const v1::Term& term : model.terms()) {
    double cells = 1;
    for (const int factor : FactorsOf(term)) cells *= std::max(1, levels.factors(factor).values_size());
    total += cells;
  }
  return total;
}

}  // namespace covey
