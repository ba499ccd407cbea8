// Sums of raw products lose the digits that a large mean takes up. So an owner sums u = x − c, for centres c of its own
// choosing, and shifts back exactly: Σ x·p = Σ u·p + c·Σ p. The centres never leave it.
#pragma once

#include "client/engine/local_sums.h"
#include "client/plan/plan.h"

namespace covey {

// The median of each variable's first few values.
std::vector<double> GuessCentres(Database& database, const Plan& plan);

// The mean of each variable over the join.
std::vector<double> MeansOverJoin(const Basis& basis, const LocalSums& local);

// Fails, naming the term, if a sum would be too large or too small for a Fixed.
void CheckRange(const v1::Model& model, const Basis& basis, const LocalSums& local);

void ShiftToZero(const Layout& layout, const LocalSums& local, std::span<Fixed> sums);

// Whether sums in doubles may have lost digits that matter, because some column is nearly explained by the others.
// `exact_counts` says that no row has a weight, so that columns of indicators are free of error.
bool IsIllConditioned(const v1::Model& model, const Basis& basis, const LocalSums& local, bool exact_counts);

// Whether that is so whatever the data.
bool NeedsDoubleDouble(const Basis& basis);

}  // namespace covey
