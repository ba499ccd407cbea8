// Tables that stand in for the pooled ones, in a temporary file, so that either engine joins them like any other.
//
// A group whose covariance has the square root R, with k rows, becomes the 2k rows mean ± √k·R[i] of equal weight.
// They have the group's weight, mean and covariance. The first of them counts for all of the group's rows.
#pragma once

#include "client/plan/selection.h"

namespace covey {

class StandIns {
 public:
  StandIns(const v1::Model& model, const Basis& basis, const v1::PooledTables& pooled);

  // To be attached as `pooled`; empty if the model pools nothing.
  Path file() const { return folder_ ? *folder_ / "pooled.db" : Path(); }
  const Selection& Select(int table) const { return selections_.at(table); }

 private:
  std::optional<TemporaryFolder> folder_;
  std::map<int, Selection> selections_;
};

}  // namespace covey
