#include "server/solve/elastic_net.h"

#include <Eigen/Cholesky>

#include "common/model/model.h"

namespace covey {
namespace {

using Eigen::VectorXd;

constexpr double kTolerance = 1e-12;

double Shrunk(double value, double by) { return std::copysign(std::max(0.0, std::abs(value) - by), value); }

// How many steps of this many multiplications take about a minute.
int StepsAllowed(double cost) { return static_cast<int>(std::min(2e6, 1e11 / (cost + 1))); }

std::vector<double> PenaltiesToTry(const Reduced& all, double weight, bool lasso) {
  double high = 0;
  double low = HUGE_VAL;
  for (int j = 0; j < all.b.size(); ++j) {
    if (all.scale[j] == 0) continue;
    // The lasso that just keeps this column out, or the ridge that halves its coefficient.
    const double natural = all.unit / all.scale[j] * (lasso ? std::abs(all.b[j]) / weight : 1 / all.scale[j]);
    high = std::max(high, natural);
    low = std::min(low, natural);
  }
  if (high == 0) Fail("--cv has no term to penalise; add one that varies");
  high *= lasso ? 1 : 1e3;
  low = std::max(low * (lasso ? 1e-3 : 1e-6), high * (lasso ? 1e-8 : 1e-16));
  constexpr int kTried = 60;
  return Map(Iota(kTried), [&](int step) { return high * std::pow(low / high, step / (kTried - 1.0)); });
}

}  // namespace

ElasticNet::ElasticNet(const Reduced& reduced, double weight, Penalties penalties)
    : reduced_(reduced),
      l1_(reduced.scale * (penalties.lasso * weight / reduced.unit)),
      l2_(reduced.scale.cwiseAbs2() * (penalties.ridge / reduced.unit)) {}

VectorXd ElasticNet::Gradient(const VectorXd& beta) const {
  return reduced_.a * beta + l2_.cwiseProduct(beta) - reduced_.b;
}

// How far the optimality conditions are from holding, against what rounding allows.
double ElasticNet::Violation(const VectorXd& beta) const {
  const VectorXd gradient = Gradient(beta);
  double worst = 0;
  for (int j = 0; j < beta.size(); ++j) {
    const double off = beta[j] == 0 ? Shrunk(gradient[j], l1_[j]) : gradient[j] + std::copysign(l1_[j], beta[j]);
    worst = std::max(worst, std::abs(off));
  }
  return worst / (1 + beta.lpNorm<1>());
}

// With the signs fixed, the problem is linear. Moves towards its solution, as far as no sign changes.
void ElasticNet::SolveOnSupport(VectorXd& beta) const {
  const Indices support = Filter(Iota(Size(beta)), [&](int j) { return beta[j] != 0; });
  Eigen::MatrixXd system = reduced_.a(support, support);
  system.diagonal() += l2_(support) + VectorXd::Constant(Size(support), 1e-14);
  const VectorXd gradient = Gradient(beta) + l1_.cwiseProduct(beta.cwiseSign());
  const Eigen::LLT<Eigen::MatrixXd> factors(system);
  if (factors.info() != Eigen::Success) return;
  const VectorXd step = -factors.solve(VectorXd(gradient(support)));
  const auto reach = [&](int i) {
    return l1_[support[i]] > 0 && step[i] * beta[support[i]] < 0 ? -beta[support[i]] / step[i] : HUGE_VAL;
  };
  double length = 1;
  for (int i = 0; i < Size(support); ++i) length = std::min(length, reach(i));
  for (int i = 0; i < Size(support); ++i)
    beta[support[i]] = reach(i) <= length ? 0 : beta[support[i]] + length * step[i];
}

int ElasticNet::ByCoordinates(VectorXd& beta) {
  const int size = Size(beta);
  // Sweeps find the support, and a direct solve on it costs as much as this many.
  const int sweeps_per_solve = 3 + size / 30;
  for (int sweep = 0; sweep < StepsAllowed(10.0 * size * size); ++sweep) {
    const double violation = Violation(beta);
    trace_.Add(sweep, violation);
    if (violation <= kTolerance) return sweep;
    VectorXd residual = reduced_.b - reduced_.a * beta;
    for (int j = 0; j < size; ++j) {
      const double change = Shrunk(residual[j] + beta[j], l1_[j]) / (1 + l2_[j]) - beta[j];
      if (change == 0) continue;
      beta[j] += change;
      residual -= change * reduced_.a.col(j);
    }
    if (sweep % sweeps_per_solve == sweeps_per_solve - 1) SolveOnSupport(beta);
  }
  Fail("the lasso did not converge, since some terms are nearly collinear; drop them, or add a little --ridge");
}

int ElasticNet::ByGradient(VectorXd& beta, const Progress& progress) {
  const int size = Size(beta);
  // By Gershgorin's theorem, these steps are never too long.
  const VectorXd steps = (reduced_.a.cwiseAbs().rowwise().sum() + l2_).cwiseInverse();
  VectorXd ahead = beta;
  int since_restart = 0;
  for (int step = 0; step < StepsAllowed(1.0 * size * size); ++step) {
    if (step % 10 == 0) {
      const double violation = Violation(beta);
      trace_.Add(step, violation);
      if (violation <= kTolerance) return step;
      if (step % 1000 == 0) progress(fmt::format("gradient descent, step {}: gradient {:.1e}", step, violation));
    }
    VectorXd next = ahead - steps.cwiseProduct(Gradient(ahead));
    for (int j = 0; j < size; ++j) next[j] = Shrunk(next[j], steps[j] * l1_[j]);
    since_restart = (ahead - next).cwiseQuotient(steps).dot(next - beta) > 0 ? 0 : since_restart + 1;
    ahead = next + (next - beta) * (since_restart / (since_restart + 3.0));
    beta = next;
  }
  Fail("gradient descent did not converge, since some terms are nearly collinear; use --solver direct");
}

std::vector<v1::Fit::Validation> CrossValidate(const Regression& regression, const v1::SolveOptions& options,
                                               const Progress& progress) {
  const bool lasso = options.cross_validate() == v1::SolveOptions::PENALTY_LASSO;
  const std::vector<double> penalties = PenaltiesToTry(
      Reduced(regression.gram(), regression.has_intercept(), regression.floors()), regression.weight(), lasso);
  std::vector<v1::Fit::Validation> results(penalties.size());
  for (int fold = 0; fold < kFolds; ++fold) {
    progress(fmt::format("cross-validation, fold {} of {}", fold + 1, kFolds));
    const Square<Precise> held_out = regression.GramOfFold(fold);
    Square<Precise> gram = regression.gram();
    for (int i = 0; i < gram.size(); ++i) {
      for (int j = i; j < gram.size(); ++j) gram(i, j) -= held_out(i, j);
    }
    const Reduced training(std::move(gram), regression.has_intercept(), regression.floors());
    VectorXd beta = VectorXd::Zero(training.b.size());
    for (int i = 0; i < Size(penalties); ++i) {
      const Penalties tried{lasso ? options.ridge() : penalties[i], lasso ? penalties[i] : options.lasso()};
      ElasticNet(training, regression.weight() - regression.WeightOfFold(fold), tried).ByCoordinates(beta);
      results[i].set_penalty(penalties[i]);
      results[i].set_mean_squared_error(results[i].mean_squared_error() +
                                        ResidualSquares(held_out, training.Complete(beta)) / regression.weight());
    }
  }
  return results;
}

}  // namespace covey
