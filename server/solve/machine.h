// Factorisation machines of degree 2 (Rendle 2010): ŷ = θ₀ + Σ θᵢxᵢ + Σ_{i<j} ⟨vᵢ, vⱼ⟩·xᵢxⱼ.
//
// That is a linear model over all pairwise products whose coefficients are tied, so its loss follows from their
// cofactors. The linear part is solved exactly, and the vectors by Levenberg-Marquardt from a few seeded starts.
#pragma once

#include "covey/v1/fit.pb.h"
#include "server/solve/reduced.h"
#include "server/solve/trace.h"

namespace covey {

struct Machine {
  Coefficients theta;          // Of all the centred columns, the products among them.
  Eigen::MatrixXd embeddings;  // A row for each column that is not a product.
  int steps = 0;
  Trace trace = {};  // Over all the starts.
};

// The regression has a column for every level. The ridge holds both θ and v.
Machine TrainMachine(const Regression& regression, const v1::SolveOptions& options, const Progress& progress);

}  // namespace covey
