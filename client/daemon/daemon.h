// Holds an owner's one stream to its coordinator, and dials again whenever that breaks.
#pragma once

#include <stop_token>

#include "client/job/owner.h"
#include "common/base/clock.h"

namespace covey {

// Returns when asked to stop. Throws if the coordinator no longer accepts this owner.
void StayLinked(const Home& home, Owner& owner, Clock::duration ping, const std::stop_token& stop);

}  // namespace covey
