#pragma once

#include <chrono>

namespace covey {

using Clock = std::chrono::steady_clock;

// In seconds.
inline double UnixTime() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace covey
