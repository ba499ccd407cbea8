// Puts the coordinator's parts together.
#pragma once

#include "common/link/address.h"
#include "common/link/service.h"

namespace covey {

struct CoordinatorOptions : ServiceOptions {
  // By default, the port of its first address: on loopback if all its addresses point there, and else on every
  // interface.
  std::optional<Address> listen;
  std::optional<Address> dashboard = Address{"127.0.0.1", 0};  // Port 0 is any that is free.
};

// Serves until a signal stops it.
void RunCoordinator(const CoordinatorOptions& options);

}  // namespace covey
