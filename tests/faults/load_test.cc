// The small form of the load that `./run bench` times.
#include "tests/support/crowd.h"

namespace covey {
namespace {

TEST(Load, AHundredOwnersFitWithATenthDroppingOut) {
  Crowd crowd(100);
  crowd.Gather();
  const v1::Fit fit = crowd.Fit();
  EXPECT_EQ(fit.owners_size(), 90);
  ExpectSameFit(fit, crowd.PooledFit());
}

}  // namespace
}  // namespace covey
