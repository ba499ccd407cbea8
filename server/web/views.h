// What the dashboard and the metrics say of the coordinator.
#pragma once

#include "common/base/json.h"
#include "server/bandit/desk.h"
#include "server/jobs/job_board.h"

namespace covey {

struct Sources {
  Store& store;
  Hub& hub;
  JobBoard& jobs;
  BanditDesk& desk;
};

// The owners, and the jobs and bandits that this analyst may see.
Json OverviewJson(const Sources& sources, const Member& analyst);
Json FitPlotsJson(const v1::Fit& fit);

// In Prometheus's text format. They hold counts, and no name.
std::string Metrics(const Sources& sources);

}  // namespace covey
