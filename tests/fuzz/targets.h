// What is fuzzed: Covey's own parsers, and its handlers of peers' messages. Any input is to give a result or an Error.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace covey {

struct FuzzTarget {
  std::function<void(const std::string&)> run;
  std::function<std::vector<std::string>()> seeds;  // Inputs that it accepts.
};

const std::map<std::string, FuzzTarget>& FuzzTargets();

}  // namespace covey
