// The paper's experiment: a reward is ⟨x, θ⟩ plus uniform noise, and LinUCB is that of its Figure 1.
#pragma once

#include <string>
#include <vector>

#include "common/base/files.h"

namespace covey {

struct Experiment {
  Path arms;
  Path theta;
  std::string mode = "single";
  int owners = 3;
  int rounds = 0;
  double noise = 0.01;
  double gamma = 0.01;
  double delta = 0.001;
  uint64_t seed = 0;
  Path plot;
  bool json = false;
};

// Prints the result.
void RunExperiment(const Experiment& experiment);

}  // namespace covey
