// Minimises RSS/2W + lasso·‖θ‖₁ + ridge·‖θ‖²/2W, where W is the total weight. Each solver ends only when the
// optimality conditions hold, and fails if they never do.
#pragma once

#include "covey/v1/fit.pb.h"
#include "server/solve/reduced.h"
#include "server/solve/trace.h"

namespace covey {

struct Penalties {
  double ridge;
  double lasso;
};

class ElasticNet {
 public:
  ElasticNet(const Reduced& reduced, double weight, Penalties penalties);

  // Each starts from `beta`, leaves the solution there, and returns how many steps it took.
  int ByCoordinates(Eigen::VectorXd& beta);
  // The F paper's batch gradient descent, preconditioned, with Nesterov's momentum.
  int ByGradient(Eigen::VectorXd& beta, const Progress& progress);

  const Trace& trace() const { return trace_; }

 private:
  Eigen::VectorXd Gradient(const Eigen::VectorXd& beta) const;
  double Violation(const Eigen::VectorXd& beta) const;
  void SolveOnSupport(Eigen::VectorXd& beta) const;

  // In the reduced problem's terms, the objective is β'(A + diag(l2))β/2 − b'β + l1'|β|.
  const Reduced& reduced_;
  Eigen::VectorXd l1_;
  Eigen::VectorXd l2_;
  Trace trace_;
};

// Tries a range of values for one penalty, each on every fold with the other nine as training data.
std::vector<v1::Fit::Validation> CrossValidate(const Regression& regression, const v1::SolveOptions& options,
                                               const Progress& progress);

}  // namespace covey
