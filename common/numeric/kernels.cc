#include "common/numeric/kernels.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "common/base/large_vector.h"

// SVE's vectors cannot be members of a struct; those processors run the NEON code.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/numeric/kernels.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
//
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace covey::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, kRun>;
using Vector = hn::Vec<Tag>;
constexpr int kLanes = hn::MaxLanes(Tag());

// The kernels are written once, over these two kinds of vector.
struct PreciseVector {
  // Implicit constructors would be compiled for the baseline, and could not inline those of NEON's vectors.
  HWY_INLINE PreciseVector() {}
  HWY_INLINE PreciseVector(Vector its_high, Vector its_low) : high(its_high), low(its_low) {}

  Vector high;
  Vector low;
};

HWY_INLINE Vector Load(const double* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void Store(Vector v, double* to) { hn::StoreU(v, Tag(), to); }
HWY_INLINE Vector Broadcast(double x) { return hn::Set(Tag(), x); }
HWY_INLINE Vector Times(Vector a, Vector b) { return a * b; }
HWY_INLINE Vector TimesPlus(Vector a, Vector b, Vector c) { return hn::MulAdd(a, b, c); }

HWY_INLINE PreciseVector Load(const Precise* from) {
  PreciseVector v;
  hn::LoadInterleaved2(Tag(), from->x, v.high, v.low);
  return v;
}
HWY_INLINE void Store(const PreciseVector& v, Precise* to) { hn::StoreInterleaved2(v.high, v.low, Tag(), to->x); }
HWY_INLINE PreciseVector Broadcast(const Precise& x) { return {Broadcast(x.x[0]), Broadcast(x.x[1])}; }

// a * b - product, exactly, where product is a * b rounded.
HWY_INLINE Vector ProductError(Vector a, Vector b, Vector product) {
#if HWY_NATIVE_FMA
  return hn::MulSub(a, b, product);
#else
  // Dekker's split into halves whose products are exact.
  const Vector a_scaled = a * Broadcast(0x1p27 + 1);
  const Vector b_scaled = b * Broadcast(0x1p27 + 1);
  const Vector a_high = a_scaled - (a_scaled - a);
  const Vector b_high = b_scaled - (b_scaled - b);
  return ((a_high * b_high - product) + a_high * (b - b_high) + (a - a_high) * b_high) + (a - a_high) * (b - b_high);
#endif
}

HWY_INLINE PreciseVector Times(const PreciseVector& a, const PreciseVector& b) {
  const Vector product = a.high * b.high;
  return {product, hn::MulAdd(a.high, b.low, hn::MulAdd(a.low, b.high, ProductError(a.high, b.high, product)))};
}

// Knuth's two-sum of the high parts, then a renormalisation.
HWY_INLINE PreciseVector TimesPlus(const PreciseVector& a, const PreciseVector& b, const PreciseVector& c) {
  const PreciseVector product = Times(a, b);
  const Vector sum = product.high + c.high;
  const Vector from_c = sum - product.high;
  const Vector error = ((product.high - (sum - from_c)) + (c.high - from_c)) + (product.low + c.low);
  const Vector high = sum + error;
  return {high, error - (high - sum)};
}

// One vector's width of a tile.
template <int kHeight, class Real>
HWY_INLINE void AddStrip(const Rows<Real>& rows, int left, int right, Real* HWY_RESTRICT sum) {
  // Starting from zero, and not from `sum`, keeps the rounding error from growing with the number of rows.
  decltype(Load(sum)) partial[kHeight];
  for (auto& one : partial) one = Broadcast(Real(0.0));
  const Real* z = rows.values;
  for (int r = 0; r < rows.count; ++r, z += rows.stride) {
    const auto weighted = Times(Broadcast(rows.weights[r]), Load(z + right));
#pragma GCC unroll 8
    for (int i = 0; i < kHeight; ++i) partial[i] = TimesPlus(Broadcast(z[left + i]), weighted, partial[i]);
  }
#pragma GCC unroll 8
  for (int i = 0; i < kHeight; ++i, sum += kRun) Store(TimesPlus(Broadcast(Real(1.0)), partial[i], Load(sum)), sum);
}

template <class Real>
void AddTiles(const Rows<Real>& rows, std::span<const Corner> tiles, Real* HWY_RESTRICT sums) {
  for (const Corner& tile : tiles) {
    for (int j = 0; j < tile.columns; j += kLanes) {
      const int height = std::min(tile.rows, tile.right + j + kLanes - tile.left);
      height <= kRun / 2 ? AddStrip<kRun / 2>(rows, tile.left, tile.right + j, sums + j)
                         : AddStrip<kRun>(rows, tile.left, tile.right + j, sums + j);
    }
    sums += ptrdiff_t{kRun} * kRun;
  }
}

template <class Real>
void AddRuns(const Rows<Real>& rows, std::span<const Corner> runs, const int* slots, Real* HWY_RESTRICT sums) {
  const Real* z = rows.values;
  for (int r = 0; r < rows.count; ++r, z += rows.stride) {
    Real* sum = sums + slots[r] * runs.size() * kRun;
    const auto weight = Broadcast(rows.weights[r]);
    for (const Corner& run : runs) {
      const auto left = Times(weight, Broadcast(z[run.left]));
      for (int j = 0; j < run.columns; j += kLanes)
        Store(TimesPlus(left, Load(z + run.right + j), Load(sum + j)), sum + j);
      sum += kRun;
    }
  }
}

// Calls `run` with `width` in whole vectors. If those are few, it is a constant, so that loops over it unroll.
template <class Run>
HWY_INLINE void WithWidth(int width, Run run) {
  switch ((width + kLanes - 1) / kLanes) {
    case 1:
      return run(std::integral_constant<int, kLanes>());
    case 2:
      return run(std::integral_constant<int, 2 * kLanes>());
    case 3:
      return run(std::integral_constant<int, 3 * kLanes>());
    default:
      return run(width);
  }
}

template <class Real>
void AddRows(const Rows<Real>& rows, int width, const int* slots, Real* HWY_RESTRICT sums) {
  WithWidth(width, [=](auto known) HWY_ATTR {
    const int columns = known;
    const Real* z = rows.values;
    for (int r = 0; r < rows.count; ++r, z += rows.stride) {
      Real* sum = sums + ptrdiff_t{slots[r]} * Padded(columns);
      const auto weight = Broadcast(rows.weights[r]);
#pragma GCC unroll 3
      for (int j = 0; j < columns; j += kLanes) Store(TimesPlus(weight, Load(z + j), Load(sum + j)), sum + j);
    }
  });
}

template <class Real>
void AddScaled(Real* HWY_RESTRICT y, const Real& a, const Real* HWY_RESTRICT x, int size) {
  const auto scale = Broadcast(a);
  int i = 0;
  for (; i + kLanes <= size; i += kLanes) Store(TimesPlus(scale, Load(x + i), Load(y + i)), y + i);
  for (; i < size; ++i) y[i] += a * x[i];
}

// Several vectors at a time, so that each addition need not wait for the one before.
template <int kVectors, class Real>
HWY_INLINE void CombineColumns(const Real* matrix, ptrdiff_t width, std::span<const Real> x, const int* indices,
                               Real* y) {
  decltype(Load(y)) sums[kVectors];
  for (auto& sum : sums) sum = Broadcast(Real(0.0));
  for (ptrdiff_t i = 0; i < std::ssize(x); ++i) {
    const Real* row = matrix + (indices != nullptr ? indices[i] : i) * width;
#pragma GCC unroll 4
    for (ptrdiff_t v = 0; v < kVectors; ++v) sums[v] = TimesPlus(Broadcast(x[i]), Load(row + v * kLanes), sums[v]);
  }
#pragma GCC unroll 4
  for (ptrdiff_t v = 0; v < kVectors; ++v) Store(sums[v], y + v * kLanes);
}

template <class Real>
void CombineRows(const Real* matrix, int width, std::span<const Real> x, const int* indices, Real* HWY_RESTRICT y) {
  int j = 0;
  for (; j + 4 * kLanes <= width; j += 4 * kLanes) CombineColumns<4>(matrix + j, width, x, indices, y + j);
  for (; j < width; j += kLanes) CombineColumns<1>(matrix + j, width, x, indices, y + j);
}

template <class Real>
void GatherRows(const Real* HWY_RESTRICT from, int width, std::span<const int> indices, Real* HWY_RESTRICT to,
                int stride) {
  for (const ptrdiff_t index : indices) {
    __builtin_prefetch(from + index * width);
    __builtin_prefetch(from + index * width + width - 1);
  }
  WithWidth(width, [=](auto known) HWY_ATTR {
    const int columns = known;
    // The last vector overlaps the one before, so as to touch no cache line that the row does not.
    const int last = std::max(width - kLanes, 0);
    Real* row = to;
    for (const ptrdiff_t index : indices) {
#pragma GCC unroll 3
      for (int j = 0; j < columns; j += kLanes) {
        const int column = j + kLanes < columns ? j : last;
        Store(Load(from + index * width + column), row + column);
        HWY_FENCE;  // Stops the compiler from calling memmove, which costs more than these few vectors.
      }
      row += stride;
    }
  });
}

// Each lane holds one vector, so `columns` has the i-th values of all in its i-th row. Half of M is enough.
template <int kVectors>
HWY_INLINE void ScoreLanes(const double* theta, const double* matrix, int size, const double* columns, double* means,
                           double* squares) {
  constexpr ptrdiff_t kWidth = ptrdiff_t{kVectors} * kLanes;
  std::fill_n(squares, kWidth, 0);
  CombineColumns<kVectors>(columns, kWidth, std::span(theta, size), nullptr, means);
  for (ptrdiff_t i = 0; i < size; ++i, matrix += Padded(size)) {
    HWY_ALIGN double below[kWidth];
    CombineColumns<kVectors>(columns, kWidth, std::span(matrix, i), nullptr, below);
#pragma GCC unroll 4
    for (ptrdiff_t lane = 0; lane < kWidth; lane += kLanes) {
      const Vector x = Load(columns + i * kWidth + lane);
      const Vector row = TimesPlus(Broadcast(matrix[i]), x, Load(below + lane) + Load(below + lane));
      Store(TimesPlus(x, row, Load(squares + lane)), squares + lane);
    }
  }
}

void Score(const double* theta, const double* matrix, int size, std::span<const double> x, double* scores) {
  constexpr int kMost = 4 * kLanes;
  thread_local LargeVector<double> space;
  space.resize(static_cast<size_t>(size) * kMost);
  double* columns = space.data();
  while (!x.empty()) {
    const int count = std::min(kMost, static_cast<int>(x.size() / size));
    const ptrdiff_t width = count <= kLanes ? kLanes : kMost;
    for (ptrdiff_t v = 0; v < count; ++v) {
#pragma GCC unroll 4
      for (ptrdiff_t i = 0; i < size; ++i) columns[i * width + v] = x[v * size + i];
    }
    HWY_ALIGN double means[kMost];
    HWY_ALIGN double squares[kMost];
    (count <= kLanes ? ScoreLanes<1>(theta, matrix, size, columns, means, squares)
                     : ScoreLanes<4>(theta, matrix, size, columns, means, squares));
    for (int v = 0; v < count; ++v) {
      *scores++ = means[v];
      *scores++ = squares[v];
    }
    x = x.subspan(static_cast<size_t>(count) * size);
  }
}

void FindAbove(std::span<const float> bases, const float* widths, float reach, float bar, int first,
               std::vector<int>& found) {
  const hn::CappedTag<float, 8> tag;
  constexpr int kFloats = hn::MaxLanes(decltype(tag)());
  constexpr int kStep = 4 * kFloats;
  const int size = static_cast<int>(bases.size());
  const auto above = [&](int i) HWY_ATTR {
    uint8_t bits[8] = {};
    const auto bounds = hn::MulAdd(hn::LoadU(tag, widths + i), hn::Set(tag, reach), hn::LoadU(tag, &bases[i]));
    hn::StoreMaskBits(tag, bounds >= hn::Set(tag, bar), bits);
    return uint32_t{bits[0]};
  };
  int start = 0;
  for (; start + kStep <= size; start += kStep) {
    uint32_t hits = above(start) | above(start + kFloats) << kFloats | above(start + 2 * kFloats) << 2 * kFloats |
                    above(start + 3 * kFloats) << 3 * kFloats;
    for (; hits != 0; hits &= hits - 1) found.push_back(first + start + std::countr_zero(hits));
  }
  for (; start < size; ++start) {
    if (bases[start] + reach * widths[start] >= bar) found.push_back(first + start);
  }
}

std::tuple<Table<double>, Table<Precise>, ArmTable> Tables() {
  return {{hwy::TargetName(HWY_TARGET), AddTiles<double>, AddRuns<double>, AddRows<double>, AddScaled<double>,
           CombineRows<double>, GatherRows<double>},
          {hwy::TargetName(HWY_TARGET), AddTiles<Precise>, AddRuns<Precise>, AddRows<Precise>, AddScaled<Precise>,
           CombineRows<Precise>, GatherRows<Precise>},
          {Score, FindAbove}};
}

}  // namespace covey::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace covey::kernels {

namespace {

// Highway's own dispatch is in its shared library, which spends milliseconds calibrating a timer when it is loaded.
auto BestTables() {
#if HWY_TARGETS & HWY_AVX3
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
    return N_AVX3::Tables();
#endif
#if HWY_TARGETS & HWY_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
    return N_AVX2::Tables();
#endif
  return HWY_STATIC_DISPATCH(Tables)();
}

}  // namespace

template <class Real>
const Table<Real>& For() {
  static const auto kTable = std::get<Table<Real>>(BestTables());
  return kTable;
}

const ArmTable& ForArms() {
  static const auto kTable = std::get<ArmTable>(BestTables());
  return kTable;
}

template const Table<double>& For();
template const Table<Precise>& For();

}  // namespace covey::kernels
#endif
