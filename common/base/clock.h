// Clocks, and times as people write them.
#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>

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

// Seconds in "90s", "15m", "12h" or "30d".
double ParseDuration(std::string_view text);

// "2027-01-04 09:30:00", in UTC.
std::string Timestamp(int64_t unix_seconds);

}  // namespace covey
