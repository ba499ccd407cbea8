// Keeps some of an iterative solver's steps, for the plot of its convergence.
#pragma once

#include "covey/v1/fit.pb.h"

namespace covey {

class Trace {
 public:
  void Add(int step, double error) {
    // Each step that is kept is a twentieth further on than the one before, and the latest is always kept.
    if (steps_.size() < 2 || steps_.back().number() > 1.05 * steps_.end()[-2].number()) steps_.emplace_back();
    steps_.back().set_number(step);
    steps_.back().set_error(error);
  }

  void CopyTo(v1::Fit& fit) const { fit.mutable_convergence()->Assign(steps_.begin(), steps_.end()); }

 private:
  std::vector<v1::Fit::Step> steps_;
};

}  // namespace covey
