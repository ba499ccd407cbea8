// Finds out why an owner cannot take part.
#pragma once

#include <vector>

#include "client/data/home.h"

namespace covey {

struct Finding {
  std::string subject;  // "policy", "database", "proxy", "address", "certificate", "clock" or "membership".
  bool ok;
  std::string text;
};

// Follows the way to the coordinator step by step, as far as the first fault.
std::vector<Finding> Examine(const Home& home);

}  // namespace covey
