#pragma once

#include <algorithm>
#include <chrono>

namespace covey {

using Clock = std::chrono::steady_clock;

// At most thirty years, which a clock can add.
inline Clock::duration Seconds(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(std::min(seconds, 1e9)));
}

// In seconds.
inline double UnixTime() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace covey
