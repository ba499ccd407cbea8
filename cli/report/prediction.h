// A fit as a SQL expression, and its values over a table.
#pragma once

#include <functional>

#include "common/model/functions.h"
#include "common/sqlite/database.h"
#include "covey/v1/fit.pb.h"

namespace covey {

// Names the columns as the fit's own join does. It gives NULL for a gap, for text in a number, and for a level that
// the fit has not seen.
std::string PredictionSql(const v1::Fit& fit);

// A row for each row of `table`, or if that is empty, of the fit's own join: all its columns, then the prediction.
Statement Predict(const v1::Fit& fit, Database& database, const std::string& table);

}  // namespace covey
