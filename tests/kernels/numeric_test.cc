// The exact numbers, and the vector kernels against plain loops.
#include <gtest/gtest.h>

#include <random>

#include "common/base/ranges.h"
#include "common/numeric/fixed.h"
#include "common/numeric/kernels.h"

namespace covey {
namespace {

TEST(FixedPoint, SumsAndProductsAreExact) {
  std::mt19937_64 random(1);
  const auto draw = [&] {
    return std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), static_cast<int>(random() % 120) - 60);
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const double a = draw();
    const double b = draw();
    Fixed sum(a);
    (sum += Fixed(b)) -= Fixed(a);
    EXPECT_EQ(sum.ToDouble(), b);
    Fixed product = Fixed(a) * b;
    EXPECT_EQ((product -= Fixed(a * b)).ToDouble(), std::fma(a, b, -a * b));
  }
}

TEST(FixedPoint, AValueOutOfRangeIsAnError) {
  EXPECT_THROW(Fixed(0x1p235), OutOfRange);
  EXPECT_THROW(Fixed(0x1p200) * -0x1p40, OutOfRange);
  EXPECT_THROW(Fixed{std::nan("")}, OutOfRange);
}

template <class Real>
void ExpectKernelsEqualLoops(double tolerance) {
  constexpr int kRows = 37;
  constexpr int kStride = 40;
  std::mt19937_64 random(2);
  const auto draw = [&](int count) {
    return Map(Iota(count), [&](int) { return Real(std::normal_distribution(0.0, 1.0)(random)) / 3.0; });
  };
  const std::vector<Real> z = draw(kRows * kStride);
  const std::vector<Real> weights = draw(kRows);
  const Indices slots(kRows, 1);
  const kernels::Rows<Real> rows{z.data(), weights.data(), kRows, kStride};
  std::vector<Real> tile(64, Real(0.0));
  std::vector<Real> runs(16, Real(0.0));
  std::vector<Real> combined(kStride);
  kernels::For<Real>().add_tiles(rows, std::array{kernels::Corner{8, 16}}, tile.data());
  kernels::For<Real>().add_runs(rows, std::array{kernels::Corner{11, 16}}, slots.data(), runs.data());
  kernels::For<Real>().combine_rows(z.data(), kStride, weights, nullptr, combined.data());
  for (int r = 0; r < kRows; ++r) {
    const Real* row = &z[r * kStride];
    for (int i = 0; i < 64; ++i) tile[i] -= weights[r] * row[8 + i / 8] * row[16 + i % 8];
    for (int j = 0; j < 8; ++j) runs[8 + j] -= weights[r] * row[11] * row[16 + j];
    kernels::For<Real>().add_scaled(combined.data(), -weights[r], row, kStride - 3);
    for (int j = kStride - 3; j < kStride; ++j) combined[j] -= weights[r] * row[j];
  }
  for (const auto* left : {&tile, &runs, &combined}) {
    for (const Real& difference : *left) EXPECT_NEAR(Rounded(difference), 0, tolerance);
  }
}

TEST(Kernels, EqualPlainLoopsInDoubles) { ExpectKernelsEqualLoops<double>(1e-14); }

TEST(Kernels, EqualPlainLoopsInDoubleDoubles) { ExpectKernelsEqualLoops<Precise>(1e-30); }

#ifdef __aarch64__
TEST(Kernels, UseNeon) { EXPECT_STREQ(kernels::For<double>().instructions, "NEON"); }
#endif

}  // namespace
}  // namespace covey
