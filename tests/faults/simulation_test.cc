// Runs world.h over many seeds.
#include "common/base/process.h"
#include "tests/faults/world.h"

namespace covey {
namespace {

// COVEY_SEED is the first seed, and COVEY_SEEDS says how many follow.
TEST(Simulation, EveryResultIsRightOrAClearError) {
  SetLogLevel("off");
  const int first = Amount("COVEY_SEED", 0);
  const int seeds = Amount("COVEY_SEEDS", 300);
  World::Score total;
  // A world is used for many runs, but not for so many that its audits fill the memory.
  for (int seed = first; seed < first + seeds;) {
    World world;
    for (const int end = std::min(seed + 1000, first + seeds); seed < end; ++seed) {
      const std::string story = world.Run(seed);
      ASSERT_FALSE(HasFailure()) << story << "COVEY_SEED=" << seed << " COVEY_SEEDS=1 replays this";
    }
    total = {total.fits + world.score().fits, total.syncs + world.score().syncs,
             total.failures + world.score().failures, total.faults + world.score().faults};
  }
  fmt::print("{} seeds: {} faults; {} fits and {} syncs checked; {} clear errors\n", seeds, total.faults, total.fits,
             total.syncs, total.failures);
  EXPECT_GE(total.fits, seeds / 10);
  EXPECT_GE(total.syncs, seeds);
}

TEST(Simulation, ASeedReplaysExactly) {
  SetLogLevel("off");
  World used;
  for (int seed = 0; seed < 10; ++seed) EXPECT_EQ(used.Run(seed), World().Run(seed));
  EXPECT_NE(used.Run(1), used.Run(2));
}

}  // namespace
}  // namespace covey
