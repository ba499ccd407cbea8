// A regression as a bandit's prior. Both are cofactor matrices, so this is only a change of basis and of weight.
#pragma once

#include <vector>

#include "covey/v1/analyst.pb.h"
#include "covey/v1/bandit.pb.h"

namespace covey {

// The bandit's sums after 100 pulls that are like the fit's rows, with its label as their reward. Factors are matched
// by name, and levels by value.
std::vector<double> PriorSums(const v1::BanditSpec& spec, const v1::SavedFit& saved);

}  // namespace covey
