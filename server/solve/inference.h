// The statistics of R's summary(lm).
#pragma once

#include "covey/v1/fit.pb.h"
#include "server/solve/regression.h"

namespace covey {

struct Estimates {
  Coefficients theta;  // Of the centred columns.
  double residual_squares = 0;
  std::vector<bool> aliased = {};  // Empty if none is.
  std::vector<double> variances =
      {};  // For a unit error. Empty for a penalised fit, to which the usual tests do not apply.
};

// Fills in the coefficients and the measures of fit. `fit` already has its rows.
void Infer(const Regression& regression, const Estimates& estimates, v1::Fit& fit);

}  // namespace covey
