// A bandit to experiment on, in this process or across real daemons.
#pragma once

#include <functional>

#include "cli/session/remote.h"
#include "cli/sim/simulation.h"
#include "client/bandit/ranker.h"
#include "common/bandit/define.h"

namespace covey {

// What an experiment does with each decision: it is given the round and the arm's id, and returns the reward.
using Environment = std::function<double(int round, const std::string& arm)>;

// Calls `use` with a new bandit in an in-memory database.
void InMemory(const v1::BanditSpec& spec, const Path& arms, const std::function<void(Bandit&, Ranker&)>& use);

v1::BanditReports::Report PlayAlone(const v1::BanditSpec& spec, const Path& arms, int rounds,
                                    const Environment& environment);

// Creates the bandit in the federation. In local mode the owners take the rounds in turn, and a sync that one of them
// triggers ends before the next round.
v1::BanditReports::Report PlayAcross(const v1::BanditSpec& spec, const Simulation& federation, int rounds,
                                     const Environment& environment);

// Measures the arms in one file.
v1::BanditSpec DefineOnFile(const BanditText& text, const Path& file);

}  // namespace covey
