// The counts that go with a sync's sums. They are opened first, and decide whether the sums may be.
#pragma once

#include "common/numeric/fixed.h"

namespace covey {

struct SyncCounts {
  static constexpr size_t kSize = 3;

  static SyncCounts Decode(std::string_view bytes) {
    const std::vector<Fixed> counts = FixedFromBytes(bytes, kSize);
    return {counts[0].ToDouble(), counts[1].ToDouble(), counts[2].ToDouble()};
  }
  std::vector<Fixed> Encode() const { return {Fixed(pulls), Fixed(devices), Fixed(clicks)}; }

  double pulls;
  double devices;  // That have some.
  double clicks;
};

}  // namespace covey
