// Solves the normal equations in double-double.
#pragma once

#include "server/solve/regression.h"

namespace covey {

struct DirectSolution {
  Coefficients theta;  // Of the centred columns; zero where aliased.
  std::vector<bool> aliased;
  // The diagonal of the inverse Gram matrix, for the model's own, uncentred, columns.
  std::vector<double> variances;
  double residual_squares;
};

// Minimises RSS + ridge·‖θ‖², the intercept unpenalised.
DirectSolution SolveDirectly(const Regression& regression, double ridge);

}  // namespace covey
