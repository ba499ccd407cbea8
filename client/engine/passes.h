// The tuned engine: two passes over the join tree, which never produce a row of the join.
//
// On the way up, each node sums its subtree into a view. On the way down, each row learns the weight of the rest of
// the join, and the node totals the entries that belong to it. The root is in the second pass only, so it is read once.
#pragma once

#include "client/engine/local_sums.h"
#include "client/engine/relations.h"

namespace covey {

// Real is double or Precise.
template <class Real>
LocalSums SumOverJoin(const Plan& plan, Relations& relations, const std::vector<double>& centres);

}  // namespace covey
