// A fit, for people and for programs.
#pragma once

#include <string>

#include "common/base/json.h"
#include "covey/v1/fit.pb.h"

namespace covey {

// In the manner of R's summary(lm).
std::string FitText(const v1::Fit& fit);
Json FitJson(const v1::Fit& fit);
std::string FitCsv(const v1::Fit& fit);

}  // namespace covey
