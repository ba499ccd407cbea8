// A = U'DU for a positive semi-definite A, with U unit upper triangular. The columns are taken in order and never
// swapped, so D[j] is the squared norm that the earlier columns leave of column j: what R's lm tests for aliasing.
#pragma once

#include <span>
#include <vector>

#include "common/numeric/precise.h"

namespace covey {

template <class Real>
class Square {
 public:
  explicit Square(int size) : size_(size), values_(static_cast<size_t>(size) * size, Real(0.0)) {}

  int size() const { return size_; }
  Real& operator()(int row, int column) { return values_[static_cast<size_t>(row) * size_ + column]; }
  const Real& operator()(int row, int column) const { return values_[static_cast<size_t>(row) * size_ + column]; }

 private:
  int size_;
  std::vector<Real> values_;
};

// Zeros are skipped, so a leading diagonal block, such as the levels of one category, costs almost nothing.
template <class Real>
class Cholesky {
 public:
  // Reads the upper triangle. A column j with D[j] <= floors[j] is aliased: it takes no part in the later ones.
  Cholesky(Square<Real> upper, std::span<const double> floors);

  bool Aliased(int column) const { return aliased_[column]; }
  const Real& Leftover(int column) const { return leftover_[column]; }

  // The least-squares coefficient of `column` in the regression of the last column on all others.
  Real Coefficient(int column) const { return -inverse_(column, inverse_.size() - 1); }

  // c' inverse(B) c, where B is A's leading block of c's size without its aliased columns.
  Real InverseForm(std::span<const double> c) const;
  // The same, for the unit vector of `column` in a block of `size`.
  Real InverseDiagonal(int column, int size) const;

 private:
  Real SumOfSquares(const Real* row, int from, int to) const;

  Square<Real> inverse_;  // Of U.
  std::vector<Real> leftover_;
  std::vector<bool> aliased_;
};

}  // namespace covey
