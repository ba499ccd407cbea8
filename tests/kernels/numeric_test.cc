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

TEST(Kernels, RowsOfEachWidthAreGatheredAndAddedAsByPlainLoops) {
  constexpr int kStride = 48;
  const Indices slots = {2, 0, 2, 1};
  const std::vector<double> weights = {1, 2, 3, 4};
  const auto table = Map(Iota(4 * kStride), [](int i) { return 1.0 * i; });
  for (int width = 1; width <= 40; ++width) {
    std::vector<double> z(4 * kStride);
    std::vector<double> sums(3 * kernels::Padded(width));
    kernels::For<double>().gather_rows(table.data(), width, slots, z.data(), kStride);
    kernels::For<double>().add_rows({z.data(), weights.data(), 4, kStride}, width, slots.data(), sums.data());
    for (int i = 0; i < 3 * width; ++i)
      EXPECT_EQ(sums[i / width * kernels::Padded(width) + i % width], (i < width ? 2 : 4) * table[i]) << width;
  }
}

TEST(Kernels, EqualPlainLoopsInDoubles) { ExpectKernelsEqualLoops<double>(1e-14); }

TEST(Kernels, EqualPlainLoopsInDoubleDoubles) { ExpectKernelsEqualLoops<Precise>(1e-30); }

TEST(Kernels, ArmsAreScoredAndFoundAsByPlainLoops) {
  std::mt19937_64 random(3);
  const auto draw = [&](int count) {
    return Map(Iota(count), [&](int) { return std::normal_distribution(0.0, 1.0)(random); });
  };
  for (int trial = 0; trial < 200; ++trial) {
    const int size = 1 + static_cast<int>(random() % 20);
    const int arms = 1 + static_cast<int>(random() % 70);
    const int width = kernels::Padded(size);
    const std::vector<double> theta = draw(size);
    const std::vector<double> x = draw(arms * size);
    std::vector<double> matrix = draw(size * width);
    for (int i = 0; i < size * size; ++i) matrix[i / size * width + i % size] = matrix[i % size * width + i / size];
    std::vector<double> scores(2 * arms);
    kernels::ForArms().score(theta.data(), matrix.data(), size, x, scores.data());
    for (int arm = 0; arm < arms; ++arm) {
      const auto z = std::span(x).subspan(arm * size, size);
      double square = 0;
      for (int i = 0; i < size * size; ++i) square += z[i / size] * matrix[i / size * width + i % size] * z[i % size];
      EXPECT_NEAR(scores[2 * arm], std::inner_product(z.begin(), z.end(), theta.begin(), 0.0), 1e-12);
      EXPECT_NEAR(scores[2 * arm + 1], square, 1e-12);
      std::array<double, 2> alone{};
      kernels::ForArms().score(theta.data(), matrix.data(), size, z, alone.data());
      EXPECT_EQ(alone[1], scores[2 * arm + 1]);
    }

    const auto in_floats = [](double number) { return static_cast<float>(number); };
    const std::vector<float> bases = Map(draw(arms), in_floats);
    const std::vector<float> widths = Map(x, in_floats);
    Indices found;
    kernels::ForArms().find_above(bases, widths.data(), 0.5, 1.5, 0, found);
    EXPECT_EQ(found, Filter(Iota(arms), [&](int arm) { return bases[arm] + 0.5F * widths[arm] >= 1.5F; }));
  }
}

#ifdef __aarch64__
TEST(Kernels, UseNeon) { EXPECT_STREQ(kernels::For<double>().instructions, "NEON"); }
#endif

}  // namespace
}  // namespace covey
