// What a reader of a fit should know besides its numbers.
#pragma once

#include <string>
#include <vector>

#include "covey/v1/fit.pb.h"

namespace covey {

// What would mislead a reader who saw only the coefficients.
std::vector<std::string> Caveats(const v1::Fit& fit);

}  // namespace covey
