// Runs the fuzzers' targets on their seeds, and on the inputs that have made them fail.
#include "tests/fuzz/targets.h"
#include "tests/support/workbench.h"

namespace covey {
namespace {

// Otherwise a fuzzer would never get past the first check.
TEST(Fuzz, EachTargetAcceptsItsSeeds) {
  for (const auto& [name, target] : FuzzTargets()) {
    const auto errors =
        Map(target.seeds(), [&run = target.run](const std::string& seed) { return ErrorOf([&] { run(seed); }); });
    // A recorded request of a masked sum is refused, as any replay is.
    EXPECT_GE(std::ranges::count(errors, ""), name == "request" ? errors.size() / 2 : errors.size())
        << name << ": " << Join(errors, "\n");
  }
}

TEST(Fuzz, WhatWasFoundGivesAResultOrAnError) {
  int replayed = 0;
  for (const Path& file : std::filesystem::directory_iterator(COVEY_SOURCE "/tests/fuzz/found")) {
    const std::string name = file.filename();
    EXPECT_NO_THROW(ErrorOf([&] { FuzzTargets().at(name.substr(0, name.find('-'))).run(ReadFile(file)); })) << name;
    ++replayed;
  }
  EXPECT_GT(replayed, 0);
}

}  // namespace
}  // namespace covey
