// A token bucket.
#pragma once

#include "common/base/clock.h"

namespace covey {

class RateLimit {
 public:
  RateLimit(double per_second, double burst) : per_second_(per_second), burst_(burst), tokens_(burst) {}

  bool IsSpent() {
    const std::chrono::duration<double> passed = Clock::now() - filled_;
    filled_ = Clock::now();
    tokens_ = std::min(burst_, tokens_ + per_second_ * passed.count());
    return tokens_ < 1;
  }

  // False if there is no token to take.
  bool Take() { return !IsSpent() && --tokens_ >= 0; }

 private:
  double per_second_;
  double burst_;
  double tokens_;
  Clock::time_point filled_ = Clock::now();
};

}  // namespace covey
