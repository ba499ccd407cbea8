// A least-squares problem, as the Gram matrix of its design columns and, last, its label.
//
// With an intercept, each number is first centred on its mean, exactly. That changes only the intercept's coefficient,
// and leaves a double-double's digits for what matters.
#pragma once

#include "common/model/design.h"

namespace covey {

using Coefficients = std::vector<Precise>;

class Regression {
 public:
  // `model` may differ from the layout's in its label, terms and intercept.
  Regression(const v1::Model& model, const Layout& layout, const Counts& counts, std::vector<Fixed> sums,
             Coding coding);

  const std::vector<DesignColumn>& design() const { return design_; }
  int size() const { return Size(design_); }
  bool has_intercept() const { return has_intercept_; }

  // Upper triangles.
  const Square<Precise>& gram() const { return gram_; }
  Square<Precise> GramOfFold(int fold) const;

  double weight() const { return weight_; }
  double WeightOfFold(int fold) const { return sums_[fold * layout_.fold_size()].ToDouble(); }
  // What was subtracted from each column and the label.
  const std::vector<double>& centres() const { return centres_; }
  // Each one's squared distance from its mean.
  const std::vector<double>& spreads() const { return spreads_; }
  // A column is aliased if the earlier ones leave no more of its squared norm than this.
  const std::vector<double>& floors() const { return floors_; }

  // From coefficients of the centred columns to those of the model's.
  Coefficients Uncentred(Coefficients centred) const;

 private:
  const Layout& layout_;
  std::vector<Fixed> sums_;
  bool has_intercept_;
  std::vector<DesignColumn> design_;
  std::vector<Regressor> columns_;
  double weight_ = 0;
  std::vector<double> centres_;
  std::vector<double> spreads_;
  std::vector<double> floors_;
  Square<Precise> gram_{0};
};

// Σ w·(y − x'θ)².
double ResidualSquares(const Square<Precise>& gram, const Coefficients& theta);

}  // namespace covey
