#include "server/solve/regression.h"

namespace covey {

Regression::Regression(const v1::Model& model, const Layout& layout, const Counts& counts, std::vector<Fixed> sums,
                       Coding coding)
    : layout_(layout),
      sums_(std::move(sums)),
      has_intercept_(model.intercept()),
      design_(Design(model, layout, counts, coding)),
      columns_(Map(design_, &DesignColumn::regressor)) {
  const std::optional<int> label = layout.basis().Find(model, {static_cast<int>(model.label())});
  if (!label || model.factors(model.label()).category()) {
    Fail("the stored sums do not have {} as a number of its own; run a new fit", model.factors(model.label()).name());
  }
  columns_.push_back({*label, {}});

  const std::vector<Fixed> unfolded = layout.folds() > 1 ? layout.Unfolded(sums_) : std::vector<Fixed>();
  const std::span<const Fixed> total = layout.folds() > 1 ? unfolded : sums_;
  const Precise weight = total[0].ToPrecise();
  weight_ = Rounded(weight);
  ExpectOfPeer(weight_ > 0, "sums with no weight");
  for (const Regressor& column : columns_) {
    const Fixed& sum = layout.Entry(total, {Basis::kIntercept, {}}, column);
    const double mean = Rounded(sum.ToPrecise() / weight);
    // Centring a category's columns would fill in the zeros that make them cheap.
    centres_.push_back(has_intercept_ && column.block != Basis::kIntercept && column.levels.empty() ? mean : 0);

    const double raw = layout.Entry(total, column, column).ToDouble();
    const std::array with_one = {Regressor{Basis::kIntercept, {}}, column};
    const Square<Precise> about_mean = layout.Gram<Precise>(total, with_one, std::array{0.0, mean});
    spreads_.push_back(std::max(0.0, Rounded(about_mean(1, 1) - sqr(about_mean(0, 1)) / weight)));
    // The rule is the first of these. The others are where a double-double, and a double's data, run out of digits.
    const double as_factorised = centres_.back() == 0 ? raw : Rounded(about_mean(1, 1));
    floors_.push_back(raw > 0 ? std::max({1e-18 * spreads_.back(), 1e-26 * as_factorised, 1e-31 * raw}) : HUGE_VAL);
  }
  gram_ = layout.Gram<Precise>(total, columns_, centres_);
}

Square<Precise> Regression::GramOfFold(int fold) const {
  return layout_.Gram<Precise>(std::span(sums_).subspan(fold * layout_.fold_size(), layout_.fold_size()), columns_,
                               centres_);
}

Coefficients Regression::Uncentred(Coefficients centred) const {
  if (!has_intercept_) return centred;
  centred[0] += centres_.back();
  for (int j = 1; j < size(); ++j) centred[0] -= centred[j] * centres_[j];
  return centred;
}

double ResidualSquares(const Square<Precise>& gram, const Coefficients& theta) {
  const int label = Size(theta);
  const Indices used = Filter(Iota(label), [&](int j) { return Rounded(theta[j]) != 0; });
  Precise total = gram(label, label);
  for (auto i = used.begin(); i != used.end(); ++i) {
    Precise row = 0.5 * gram(*i, *i) * theta[*i] - gram(*i, label);
    for (auto j = i + 1; j != used.end(); ++j) row += gram(*i, *j) * theta[*j];
    total += 2.0 * theta[*i] * row;
  }
  return std::max(0.0, Rounded(total));
}

}  // namespace covey
