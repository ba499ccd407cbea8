#include "common/base/clock.h"

#include <absl/strings/numbers.h>
#include <absl/time/time.h>

#include "common/base/error.h"
#include "common/base/text.h"

namespace covey {

double ParseDuration(std::string_view text) {
  constexpr std::string_view kUnits = "smhd";
  constexpr double kSeconds[] = {1, 60, 3600, 86400};
  const size_t unit = text.empty() ? kUnits.npos : kUnits.find(text.back());
  double amount = 0;
  if (unit == kUnits.npos || !absl::SimpleAtod(ForAbsl(text.substr(0, text.size() - 1)), &amount) ||
      !(amount > 0 && amount < 1e9)) {
    Fail<UsageError>("'{}' is not a length of time; write one as 90s, 15m, 12h or 30d", text);
  }
  return amount * kSeconds[unit];
}

std::string Timestamp(int64_t unix_seconds) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::FromUnixSeconds(unix_seconds), absl::UTCTimeZone());
}

}  // namespace covey
