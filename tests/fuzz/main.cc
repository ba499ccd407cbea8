// libFuzzer's entry. COVEY_FUZZ names the target, and the last argument is its corpus, which gets the seeds.
#include <fstream>

#include "common/base/error.h"
#include "tests/fuzz/targets.h"

namespace {

const covey::FuzzTarget& Chosen() { return covey::FuzzTargets().at(std::getenv("COVEY_FUZZ")); }

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (int number = 0; const std::string& seed : Chosen().seeds()) {
    std::ofstream(fmt::format("{}/seed-{}", (*arguments)[*count - 1], number++), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  try {
    Chosen().run({bytes, size});
  } catch (const covey::Error&) {
  }
  return 0;
}
