#include "server/solve/reduced.h"

#include "common/numeric/kernels.h"

namespace covey {

Reduced::Reduced(Square<Precise> gram, int leading, const std::vector<double>& floors)
    : rows_(std::move(gram)), leading_(leading) {
  const int label = rows_.size() - 1;
  for (int k = 0; k < leading; ++k) {
    const Precise inverse = Rounded(rows_(k, k)) > floors[k] ? 1.0 / rows_(k, k) : 0.0;
    for (int j = k + 1; j <= label; ++j) {
      const Precise multiple = rows_(k, j) * inverse;
      kernels::For<Precise>().add_scaled(&rows_(j, j), -multiple, &rows_(k, j), label + 1 - j);
      rows_(k, j) = multiple;
    }
  }
  const int size = label - leading;
  unit = Rounded(rows_(label, label)) > 0 ? Rounded(rows_(label, label)) : 1;
  a = Eigen::MatrixXd::Identity(size, size);
  b.resize(size);
  scale.resize(size);
  for (int j = 0; j < size; ++j) {
    const double square = Rounded(rows_(leading + j, leading + j));
    scale[j] = square > floors[leading + j] ? std::sqrt(unit / square) : 0;
    b[j] = Rounded(rows_(leading + j, label)) * scale[j] / unit;
    for (int i = 0; i < j; ++i)
      a(i, j) = a(j, i) = Rounded(rows_(leading + i, leading + j)) * scale[i] * scale[j] / unit;
  }
}

Coefficients Reduced::Complete(const Eigen::VectorXd& beta) const {
  const int label = rows_.size() - 1;
  Coefficients theta(label, 0.0);
  for (int j = leading_; j < label; ++j) theta[j] = beta[j - leading_] * scale[j - leading_];
  for (int k = leading_ - 1; k >= 0; --k) {
    theta[k] = rows_(k, label);
    for (int j = k + 1; j < label; ++j) theta[k] -= rows_(k, j) * theta[j];
  }
  return theta;
}

}  // namespace covey
