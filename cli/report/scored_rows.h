// Prints rows with a fit's predictions.
#pragma once

#include "common/base/files.h"
#include "covey/v1/fit.pb.h"

namespace covey {

// Scores `table`, or if that is empty the fit's own join. It prints CSV with all the columns, or JSON with none.
void PrintPredictions(const v1::Fit& fit, const Path& database, const std::string& table, bool json);

}  // namespace covey
