// Reads a column's summary off the totals of a model.
#pragma once

#include <optional>
#include <vector>

#include "covey/v1/fit.pb.h"

namespace covey {

// Describes one column from the totals of its model; analyst.proto gives the shape of that and of `groups`.
std::vector<v1::SummaryRow> Summarise(const v1::Totals& column, const std::optional<v1::Totals>& groups);

}  // namespace covey
