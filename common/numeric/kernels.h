// The inner loops, in the widest vector instructions that the processor has, for double and for Precise.
#pragma once

#include <span>
#include <vector>

#include "common/numeric/precise.h"

namespace covey::kernels {

// Kernels work on runs of this many columns, so rows are padded to a multiple of it.
inline constexpr int kRun = 8;

inline int Padded(int columns) { return (columns + kRun - 1) / kRun * kRun; }

// Weighted rows z, one after another.
template <class Real>
struct Rows {
  const Real* values;
  const Real* weights;
  int count;
  int stride;
};

// Where some products z[left] * z[right] start.
struct Corner {
  int left;
  int right;
  int columns = kRun;  // From `right` on, that are wanted. The sums of the others may be left as they are.
  int rows = kRun;     // Likewise in a tile, from `left` on.
};

template <class Real>
struct Table {
  const char* instructions;  // Such as "AVX2" or "NEON".

  // For the t-th tile, and i and j below kRun: sums[(t * kRun + i) * kRun + j] += Σ w * z[left + i] * z[right + j].
  // Those below the diagonal, where left + i > right + j, are not wanted.
  void (*add_tiles)(const Rows<Real>& rows, std::span<const Corner> tiles, Real* sums);

  // For row r, the k-th run, and j below kRun: sums[(slots[r] * runs + k) * kRun + j] += w * z[left] * z[right + j].
  void (*add_runs)(const Rows<Real>& rows, std::span<const Corner> runs, const int* slots, Real* sums);

  // For row r, and j below `width`: sums[slots[r] * Padded(width) + j] += w * z[j]. It may add to the padding too.
  void (*add_rows)(const Rows<Real>& rows, int width, const int* slots, Real* sums);

  // y += a * x.
  void (*add_scaled)(Real* y, const Real& a, const Real* x, int size);

  // y = Σ x[i] * row i of `matrix`, or row indices[i] if there are indices. Rows have `width` columns, which is padded.
  void (*combine_rows)(const Real* matrix, int width, std::span<const Real> x, const int* indices, Real* y);

  // Copies row indices[r] of `from`, which has `width` columns, to `to + r * stride`. It may read and overwrite
  // up to kRun - 1 values past each row.
  void (*gather_rows)(const Real* from, int width, std::span<const int> indices, Real* to, int stride);
};

template <class Real>
const Table<Real>& For();

// Those of a bandit, which needs no double-double.
struct ArmTable {
  // For the v-th of the vectors x, of `size` values each: scores[2v] = x'θ and scores[2v + 1] = x'Mx. M is symmetric,
  // with rows of Padded(size). A vector's scores do not depend on which others come with it.
  void (*score)(const double* theta, const double* matrix, int size, std::span<const double> x, double* scores);

  // Appends first + i for each i at which bases[i] + reach * widths[i] >= bar.
  void (*find_above)(std::span<const float> bases, const float* widths, float reach, float bar, int first,
                     std::vector<int>& found);
};

const ArmTable& ForArms();

}  // namespace covey::kernels
