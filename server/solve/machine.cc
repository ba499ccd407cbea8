#include "server/solve/machine.h"

#include <Eigen/Cholesky>
#include <random>

#include "common/base/limits.h"

namespace covey {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// The parameters are the embeddings, one after another, each divided by its feature's natural size.
class Trainer {
 public:
  Trainer(const Regression& regression, int linear, const v1::SolveOptions& options)
      : rank_(static_cast<int>(options.fm_rank())),
        linear_(linear),
        reduced_(Penalised(regression, options.ridge()), linear, regression.floors()) {
    std::map<std::string, int> column_of_part;
    for (int j = 0; j < regression.size(); ++j) {
      const auto& parts = regression.design()[j].feature.parts();
      if (j < linear && !parts.empty()) column_of_part[parts[0].SerializeAsString()] = j;
      if (j >= linear)
        pairs_.emplace_back(column_of_part.at(parts[0].SerializeAsString()),
                            column_of_part.at(parts[1].SerializeAsString()));
    }
    const double label_size = std::sqrt(reduced_.unit / regression.weight());
    sizes_ = VectorXd::Zero(linear);
    for (int j = 0; j < linear; ++j) {
      if (regression.spreads()[j] > 0)
        sizes_[j] = std::sqrt(label_size * regression.weight() / regression.spreads()[j]);
    }
    ridge_ = (sizes_.cwiseAbs2() * (options.ridge() / reduced_.unit)).transpose().replicate(rank_, 1).reshaped();
  }

  Machine Train(const Progress& progress) const {
    std::mt19937_64 random(1);
    Machine machine;
    std::optional<VectorXd> best;
    for (int start = 0; start < 4; ++start) {
      VectorXd v =
          VectorXd::NullaryExpr(ridge_.size(), [&] { return std::uniform_real_distribution(-0.3, 0.3)(random); });
      if (Descend(v, machine, progress) && (!best || Loss(v) < Loss(*best))) best = v;
    }
    if (!best) Fail("the factorisation machine did not converge; add a little --ridge, or change its rank");
    machine.theta = reduced_.Complete(Beta(*best));
    machine.embeddings = sizes_.asDiagonal() * best->reshaped(rank_, linear_).transpose();
    return machine;
  }

 private:
  Square<Precise> Penalised(const Regression& regression, double ridge) const {
    Square<Precise> gram = regression.gram();
    for (int j = regression.has_intercept(); j < linear_; ++j) gram(j, j) += ridge;
    return gram;
  }

  Eigen::Index First(int feature) const { return static_cast<Eigen::Index>(feature) * rank_; }
  double Gain(int pair) const {
    return reduced_.scale[pair] == 0 ? 0
                                     : sizes_[pairs_[pair].first] * sizes_[pairs_[pair].second] / reduced_.scale[pair];
  }

  VectorXd Beta(const VectorXd& v) const {
    VectorXd beta(pairs_.size());
    for (int p = 0; p < Size(pairs_); ++p) {
      beta[p] = Gain(p) * v.segment(First(pairs_[p].first), rank_).dot(v.segment(First(pairs_[p].second), rank_));
    }
    return beta;
  }

  double Loss(const VectorXd& v) const {
    const VectorXd beta = Beta(v);
    return 1 + beta.dot(reduced_.a * beta - 2 * reduced_.b) + ridge_.dot(v.cwiseAbs2());
  }

  // M·J, where J is Beta's Jacobian, which has only 2·rank entries in each row.
  MatrixXd TimesJacobian(const MatrixXd& m, const VectorXd& v) const {
    MatrixXd product = MatrixXd::Zero(m.rows(), v.size());
    for (int p = 0; p < Size(pairs_); ++p) {
      const Eigen::Index i = First(pairs_[p].first);
      const Eigen::Index j = First(pairs_[p].second);
      for (int k = 0; k < rank_; ++k) {
        product.col(i + k) += Gain(p) * v[j + k] * m.col(p);
        product.col(j + k) += Gain(p) * v[i + k] * m.col(p);
      }
    }
    return product;
  }

  bool Descend(VectorXd& v, Machine& machine, const Progress& progress) const {
    double loss = Loss(v);
    double damping = 1;
    for (int step = 0; step < 5000; ++step) {
      machine.trace.Add(++machine.steps, loss);
      if (machine.steps % 20 == 0)
        progress(fmt::format("factorisation machine, step {}: relative loss {:.6f}", machine.steps, loss));
      const MatrixXd residual = (reduced_.a * Beta(v) - reduced_.b).transpose();
      const VectorXd gradient = TimesJacobian(residual, v).transpose() + ridge_.cwiseProduct(v);
      MatrixXd curvature = TimesJacobian(TimesJacobian(reduced_.a, v).transpose(), v);
      curvature.diagonal() += ridge_;
      for (;; damping *= 4) {
        if (damping > 1e12) return true;  // No step, however short, lowers the loss.
        const MatrixXd damped = curvature + damping * MatrixXd::Identity(v.size(), v.size());
        const VectorXd next = v - damped.llt().solve(gradient);
        const double lower = Loss(next);
        if (!(lower < loss)) continue;
        v = next;
        if (std::exchange(loss, lower) - lower <= 1e-9 * lower + 1e-15) return true;
        damping = std::max(damping / 4, 1e-12);
        break;
      }
    }
    return false;
  }

  int rank_;
  int linear_;
  Reduced reduced_;
  std::vector<std::pair<int, int>> pairs_;  // The two features of each product.
  VectorXd sizes_;
  VectorXd ridge_;
};

}  // namespace

Machine TrainMachine(const Regression& regression, const v1::SolveOptions& options, const Progress& progress) {
  const int linear =
      Size(Filter(regression.design(), [](const DesignColumn& column) { return column.feature.parts_size() < 2; }));
  if (static_cast<double>(linear) * options.fm_rank() > limits::kMachineParameters) {
    Fail("{} features of rank {} are more than the limit of {} parameters; lower the rank", linear, options.fm_rank(),
         limits::kMachineParameters);
  }
  return Trainer(regression, linear, options).Train(progress);
}

}  // namespace covey
