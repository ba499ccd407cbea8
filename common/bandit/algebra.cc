#include "common/bandit/algebra.h"

#include <Eigen/Cholesky>
#include <array>
#include <cstring>
#include <mutex>
#include <random>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/numeric/kernels.h"

namespace covey::algebra {
namespace {

using kernels::Padded;
using Square = Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>>;

constexpr int kFirstFeature = 2;  // In z.

template <class Number>
struct Posterior {
  explicit Posterior(std::span<Number> numbers)
      : header(HeaderOf(numbers)),
        size(static_cast<int>(header.features)),
        width(Padded(size)),
        theta(numbers.data() + kHeaderSize),
        inverse(theta + width) {}

  Header header;
  int size;
  int width;
  Number* theta;
  Number* inverse;
};

void Multiply(const double* matrix, int width, const Vectors& x, size_t first, double* product) {
  kernels::For<double>().combine_rows(matrix, width, x.values.subspan(first, x.terms),
                                      x.indices.empty() ? nullptr : &x.indices[first], product);
}

double Dot(const Vectors& x, size_t first, const double* y) {
  const double* values = x.values.data() + first;
  if (x.indices.empty()) return Eigen::VectorXd::Map(values, x.terms).dot(Eigen::VectorXd::Map(y, x.terms));
  double sum = 0;
  for (int i = 0; i < x.terms; ++i) sum += values[i] * y[x.indices[first + i]];
  return sum;
}

}  // namespace

size_t PosteriorSize(int features) { return kHeaderSize + (features + size_t{1}) * Padded(features); }

int FeaturesOfSums(Numbers sums) {
  const int features = static_cast<int>(std::sqrt(2.0 * static_cast<double>(sums.size()))) - kFirstFeature;
  if (features < 1 || features > limits::kFeatures || SumsSize(features) != sums.size())
    Fail("this blob is not a bandit's sums");
  return features;
}

Header HeaderOf(Numbers posterior) {
  Header header{};
  if (posterior.size() >= kHeaderSize) std::memcpy(&header, posterior.data(), sizeof(header));
  if (!(header.features >= 1 && header.features <= limits::kFeatures) ||
      PosteriorSize(static_cast<int>(header.features)) != posterior.size()) {
    Fail("this blob is not a bandit's posterior");
  }
  return header;
}

void CheckVectors(const Vectors& x, int features) {
  const bool dense = x.indices.empty();
  if (x.values.empty() && dense) return;
  if (x.terms < 1 || x.values.size() % x.terms != 0 ||
      (dense ? x.terms != features : x.indices.size() != x.values.size())) {
    Fail("a vector has the wrong dimension; the bandit has {} features", features);
  }
  if (!std::ranges::all_of(x.indices, [&](int index) { return index >= 0 && index < features; })) {
    Fail("a vector has an index beyond the bandit's {} features", features);
  }
  if (!(Eigen::VectorXd::Map(x.values.data(), std::ssize(x.values)).squaredNorm() < 1e60)) {
    Fail("a vector holds NaN, or a number that is too large");
  }
}

void Add(std::span<double> sums, const Vectors& x, double pulls, double reward) {
  sums[SumsEntry(0, 0)] += pulls;
  sums[SumsEntry(1, 0)] += reward;
  sums[SumsEntry(1, 1)] += reward * reward;
  for (int i = 0; i < x.terms; ++i) {
    const int feature = x.indices.empty() ? i : x.indices[i];
    double* row = &sums[SumsEntry(kFirstFeature + feature, 0)];
    row[0] += pulls * x.values[i];
    row[1] += reward * x.values[i];
    if (x.indices.empty()) {
      kernels::For<double>().add_scaled(row + kFirstFeature, pulls * x.values[i], x.values.data(), i + 1);
      continue;
    }
    for (int j = 0; j < x.terms; ++j) {
      if (x.indices[j] <= feature) row[kFirstFeature + x.indices[j]] += pulls * x.values[i] * x.values[j];
    }
  }
}

std::vector<double> Plus(std::vector<double> sums, Numbers more) {
  std::ranges::transform(sums, more, sums.begin(), std::plus());
  return sums;
}

void Learn(std::span<double> posterior, const Vectors& x, double pulls, double reward) {
  auto [header, size, width, theta, inverse] = Posterior(posterior);
  const auto add_scaled = kernels::For<double>().add_scaled;
  std::array<double, limits::kFeatures> u;
  Multiply(inverse, width, x, 0, u.data());
  const double s = std::max(0.0, Dot(x, 0, u.data()));
  const double error = reward - pulls * (header.offset + Dot(x, 0, theta));
  const double shrink = 1 / (1 + pulls * s);
  add_scaled(theta, error * shrink, u.data(), width);
  // Both factors are the same vector, so A⁻¹ stays exactly symmetric.
  for (int i = 0; i < size; ++i) u[i] *= std::sqrt(pulls * shrink);
  for (int i = 0; i < size && pulls > 0; ++i)
    add_scaled(inverse + static_cast<ptrdiff_t>(i) * width, -u[i], u.data(), width);

  header.drift += std::abs(error) * std::sqrt(s * shrink);
  header.log_det += std::log1p(pulls * s);
  header.pulls += pulls;
  header.reward += reward;
  header.squares += reward * reward;
  std::memcpy(posterior.data(), &header, sizeof(header));
}

void Downdate(Numbers posterior, const Vectors& x, double pulls, double* u) {
  const auto [header, size, width, theta, inverse] = Posterior(posterior);
  Multiply(inverse, width, x, 0, u);
  Eigen::VectorXd::Map(u, size) *= std::sqrt(pulls / (1 + pulls * std::max(0.0, Dot(x, 0, u))));
}

void Solve(Numbers sums, double ridge, double offset, std::span<double> posterior) {
  const int size = FeaturesOfSums(sums);
  Eigen::MatrixXd a = Eigen::MatrixXd::Zero(size, size);
  Eigen::VectorXd b(size);
  for (int i = 0; i < size; ++i) {
    const double* row = &sums[SumsEntry(kFirstFeature + i, 0)];
    b[i] = row[1] - offset * row[0];
    for (int j = 0; j <= i; ++j) a(i, j) = row[kFirstFeature + j];
    // A ridge that is lost in the sum's rounding could leave A indefinite.
    a(i, i) += std::max(ridge, 1e-14 * a(i, i));
  }
  const Eigen::LLT<Eigen::MatrixXd> factors(a);
  if (factors.info() != Eigen::Success || !a.allFinite()) Fail("a bandit's sums are not those of any pulls");

  std::ranges::fill(posterior, 0);
  const Header header{static_cast<double>(size),
                      offset,
                      0,
                      2 * factors.matrixLLT().diagonal().array().log().sum(),
                      sums[SumsEntry(0, 0)],
                      sums[SumsEntry(1, 0)],
                      sums[SumsEntry(1, 1)],
                      0};
  std::memcpy(posterior.data(), &header, sizeof(header));
  const Posterior parts(posterior);
  const Eigen::MatrixXd inverse = factors.solve(Eigen::MatrixXd::Identity(size, size));
  Square(parts.inverse, size, size, parts.width) = inverse.selfadjointView<Eigen::Lower>();
  Eigen::VectorXd::Map(parts.theta, size) = factors.solve(b);
}

void Score(Numbers posterior, const Vectors& x, double* scores) {
  if (!x.indices.empty()) return ScoreEach(posterior, x, scores);
  const auto [header, size, width, theta, inverse] = Posterior(posterior);
  kernels::ForArms().score(theta, inverse, size, x.values, scores);
  for (size_t first = 0; first < x.values.size(); first += x.terms, scores += 2) {
    scores[0] += header.offset;
    scores[1] = std::sqrt(std::max(0.0, scores[1]));
  }
}

void ScoreEach(Numbers posterior, const Vectors& x, double* scores) {
  const auto [header, size, width, theta, inverse] = Posterior(posterior);
  std::array<double, limits::kFeatures> u;
  for (size_t first = 0; first < x.values.size(); first += x.terms) {
    double s = 0;
    if (!x.indices.empty() && width > 4 * x.terms) {
      // Few of A⁻¹x's entries are needed.
      for (size_t i = first; i < first + x.terms; ++i) {
        s += x.values[i] * Dot(x, first, inverse + static_cast<ptrdiff_t>(x.indices[i]) * width);
      }
    } else {
      Multiply(inverse, width, x, first, u.data());
      s = Dot(x, first, u.data());
    }
    *scores++ = header.offset + Dot(x, first, theta);
    *scores++ = std::sqrt(std::max(0.0, s));
  }
}

void Sample(std::span<double> posterior, uint64_t seed, double noise) {
  const auto [header, size, width, theta, inverse] = Posterior(posterior);
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal(0, noise);
  // A⁻¹ is often what it was at the last draw: for the next block of arms, or while no reward has come.
  static std::mutex mutex;
  static std::vector<double> factored;
  static Eigen::LDLT<Eigen::MatrixXd> factors;
  const std::span rows(inverse, static_cast<size_t>(size) * width);
  const std::lock_guard lock(mutex);
  if (factored.size() != rows.size() || std::memcmp(factored.data(), inverse, rows.size_bytes()) != 0) {
    factors.compute(Square(inverse, size, size, width));
    factored.assign(rows.begin(), rows.end());
  }
  Eigen::VectorXd draw = factors.vectorD().cwiseMax(0).cwiseSqrt();
  for (double& entry : draw) entry *= normal(random);
  draw = factors.transpositionsP().transpose() * (factors.matrixL() * draw).eval();
  Eigen::VectorXd::Map(theta, size) += draw;
}

}  // namespace covey::algebra
