// Turns an owner's local sums into its share of the totals.
#pragma once

#include "client/engine/local_sums.h"
#include "common/tls/secrets.h"

namespace covey {

// The levels of which this owner has at least `min_rows` rows.
v1::Levels NameLevels(const v1::Model& model, const LocalSums& local, double min_rows);

// `flags` are the columns that the plan tallied as such. Without `random`, nothing is hidden.
Counts CountRows(const Layout& layout, const LocalSums& local, const Indices& flags, const Randomness& random);

// The sums in the layout's order, still centred. Levels that the layout lacks go to "(other)".
std::vector<Fixed> Scatter(const Layout& layout, const LocalSums& local);

}  // namespace covey
