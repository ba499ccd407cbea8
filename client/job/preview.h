// Shows an owner what a fit would send, without sending it.
#pragma once

#include "client/data/home.h"
#include "covey/v1/model.pb.h"

namespace covey {

// Works a fit out on this owner's data alone, and says what would leave. Throws if the policy would refuse it outright.
std::string Preview(const Home& home, const v1::Query& query);

}  // namespace covey
