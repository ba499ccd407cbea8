// Estimates what a policy would have earned, from a log of another policy's decisions.
//
// Each logged reward is weighted by the chance that this policy would have chosen that arm, over the chance that it
// was chosen; the estimate is the weighted mean (self-normalised inverse propensity scoring). A learning policy learns
// from the rounds in which it does choose the logged arm, as in Li et al. 2011.
#pragma once

#include "client/import/import.h"
#include "common/bandit/define.h"

namespace covey {

struct Replay {
  Path log;
  Path arms;  // If empty, the arms are those that the log has.
  std::string arm_column = "arm";
  std::string reward_column = "reward";
  std::string propensity_column = "propensity";
  BanditText bandit;  // Its policy may also be "random".
  ImportOptions reading;
  bool json = false;
};

// Prints the result.
void RunReplay(const Replay& replay);

}  // namespace covey
