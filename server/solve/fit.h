// From totals to a fit, with no owner involved.
#pragma once

#include <functional>
#include <string>

#include "covey/v1/fit.pb.h"

namespace covey {

// Fails if the options contradict each other or the model.
void CheckOptions(const v1::Model& model, const v1::SolveOptions& options);

// `query` is that of the totals, or differs from it only in its formula: label, terms, intercept and reference levels.
v1::Fit Solve(const v1::Totals& totals, const v1::Query& query, v1::SolveOptions options,
              const std::function<void(const std::string&)>& progress);

}  // namespace covey
