#include "common/numeric/cholesky.h"

#include <algorithm>

#include "common/base/ranges.h"
#include "common/numeric/kernels.h"

namespace covey {

template <class Real>
Cholesky<Real>::Cholesky(Square<Real> upper, std::span<const double> floors)
    : inverse_(std::move(upper)), leftover_(floors.size()), aliased_(floors.size()) {
  const auto add_scaled = kernels::For<Real>().add_scaled;
  Square<Real>& u = inverse_;
  const int n = u.size();

  // For each column, the earlier rows that reach it. Walking down the column instead would miss the cache at each step.
  std::vector<Indices> reached_by(n);
  for (int j = 0; j < n; ++j) {
    for (const int k : reached_by[j]) add_scaled(&u(j, j), -u(k, j) * leftover_[k], &u(k, j), n - j);
    leftover_[j] = u(j, j);
    aliased_[j] = !(Rounded(leftover_[j]) > floors[j]);
    const Real scale = aliased_[j] ? Real(0.0) : 1.0 / leftover_[j];
    u(j, j) = 1.0;
    for (int k = j + 1; k < n; ++k) {
      if (Rounded(u(j, k)) == 0) continue;
      u(j, k) *= scale;
      if (!aliased_[j]) reached_by[k].push_back(j);
    }
  }

  std::vector<Real> row(n, Real(0.0));
  for (int j = n - 2; j >= 0; --j) {
    for (int k = j + 1; k < n; ++k) {
      if (Rounded(u(j, k)) != 0) add_scaled(&row[k], -u(j, k), &u(k, k), n - k);
    }
    std::copy(row.begin() + j + 1, row.end(), &u(j, j + 1));
    std::fill(row.begin() + j + 1, row.end(), Real(0.0));
  }
}

template <class Real>
Real Cholesky<Real>::SumOfSquares(const Real* row, int from, int to) const {
  Real sum = 0.0;
  for (int k = from; k < to; ++k) {
    if (Rounded(row[k]) != 0 && !aliased_[k]) sum += row[k] * row[k] / leftover_[k];
  }
  return sum;
}

template <class Real>
Real Cholesky<Real>::InverseForm(std::span<const double> c) const {
  std::vector<Real> row(c.size(), Real(0.0));
  for (int j = 0; j < Size(c); ++j) {
    if (c[j] != 0 && !aliased_[j]) kernels::For<Real>().add_scaled(&row[j], Real(c[j]), &inverse_(j, j), Size(c) - j);
  }
  return SumOfSquares(row.data(), 0, Size(c));
}

template <class Real>
Real Cholesky<Real>::InverseDiagonal(int column, int size) const {
  return SumOfSquares(&inverse_(column, 0), column, size);
}

template class Cholesky<double>;
template class Cholesky<Precise>;

}  // namespace covey
