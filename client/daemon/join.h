// Enrols an owner. It is safe to repeat, also after a failure at any point.
#pragma once

#include "client/data/home.h"

namespace covey {

struct Joining {
  std::string token;
  Path folder;
  Path data;
  std::string name = {};   // With a token for a fleet.
  Path policy = {};        // A file to start from, in place of the default.
  std::string proxy = {};  // A URL.
};

struct Joined {
  std::string name;
  bool before;  // Then only the proxy has been set, and the policy is as the owner has left it.
};

Joined JoinFederation(const Joining& joining);

}  // namespace covey
