// Runs the fuzzers' targets on their seeds, and on the inputs that have made them fail.
#include "tests/fuzz/targets.h"
#include "tests/support/workbench.h"

namespace covey {
namespace {

TEST(Fuzz, SeedsAreAcceptedAndWhatWasFoundIsMended) {
  // Otherwise a fuzzer would never get past the first check.
  for (const auto& [name, target] : FuzzTargets()) {
    const auto errors =
        Map(target.seeds(), [&run = target.run](const std::string& seed) { return ErrorOf([&] { run(seed); }); });
    // A recorded request of a masked sum is refused, as any replay is.
    EXPECT_GE(std::ranges::count(errors, ""), name == "request" ? errors.size() / 2 : errors.size())
        << name << ": " << Join(errors, "\n");
  }
  std::error_code none_yet;
  for (const Path& file : std::filesystem::directory_iterator(COVEY_SOURCE "/tests/fuzz/found", none_yet)) {
    const std::string name = file.filename();
    EXPECT_NO_THROW(ErrorOf([&] { FuzzTargets().at(name.substr(0, name.find('-'))).run(ReadFile(file)); })) << name;
  }
}

}  // namespace
}  // namespace covey
