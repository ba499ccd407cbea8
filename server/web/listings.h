// Owners and jobs as JSON, for `--json` and for the dashboard.
#pragma once

#include "common/base/clock.h"
#include "common/base/json.h"
#include "common/base/text.h"
#include "covey/v1/analyst.pb.h"

namespace covey {

inline Json OwnerJson(const v1::Members::Member& owner) {
  return {{"name", owner.name()},       {"online", owner.online()}, {"last_contact", Timestamp(owner.last_seen())},
          {"version", owner.version()}, {"policy", owner.policy()}, {"warning", owner.warning()}};
}

inline Json JobJson(const v1::Jobs::Job& job) {
  return {{"id", job.id()},           {"state", job.state()},
          {"analyst", job.analyst()}, {"what", job.what()},
          {"detail", job.detail()},   {"began", Timestamp(job.began())},
          {"seconds", job.seconds()}, {"is_fit", job.has_fit()},
          {"asked", job.asked()},     {"answered", job.answered()}};
}

}  // namespace covey
