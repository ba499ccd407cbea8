// What iterative solvers work on. Some leading columns, such as the intercept, are solved for exactly whatever the
// others' coefficients are. The rest are scaled to unit norm, which is the Jacobi preconditioner, and so is the label:
//
//     RSS = unit · (β'Aβ − 2b'β + 1),   θ[j] = β[j] · scale[j].
#pragma once

#include <Eigen/Core>

#include "server/solve/regression.h"

namespace covey {

using Progress = std::function<void(const std::string&)>;

class Reduced {
 public:
  // A column whose squared norm is then at most its floor gets the scale 0, and so the coefficient 0.
  Reduced(Square<Precise> gram, int leading, const std::vector<double>& floors);

  Eigen::MatrixXd a;
  Eigen::VectorXd b;
  Eigen::VectorXd scale;
  double unit;

  // The coefficients of all columns.
  Coefficients Complete(const Eigen::VectorXd& beta) const;

 private:
  Square<Precise> rows_;  // The leading rows of the elimination, each divided by its pivot.
  int leading_;
};

}  // namespace covey
