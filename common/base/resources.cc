#include "common/base/resources.h"

#include <malloc.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <fstream>

#include "common/base/clock.h"
#include "common/base/error.h"

namespace covey {
namespace {

std::atomic<int> thread_cap = 0;
std::atomic<size_t> memory_cap = 0;

}  // namespace

void CapResources(int threads, size_t memory_bytes) {
  thread_cap = threads;
  memory_cap = memory_bytes;
}

size_t MemoryCap() { return memory_cap; }

int Cores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return thread_cap > 0 ? std::min(cores, thread_cap.load()) : cores;
}

std::unique_lock<std::mutex> TurnAtCores() {
  static std::mutex turn;
  return thread_cap > 0 ? std::unique_lock(turn) : std::unique_lock<std::mutex>();
}

size_t ResidentBytes() {
  size_t mapped = 0;
  size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * getpagesize();
}

void CheckMemory(double more) {
  if (memory_cap == 0) return;
  thread_local Clock::time_point next_look;
  if (more < 1e6 && Clock::now() < next_look) return;
  const auto fits = [&] { return static_cast<double>(ResidentBytes()) + more <= static_cast<double>(memory_cap); };
  if (!fits()) malloc_trim(0);
  // The message has no figure, which would tell of this owner's data.
  if (!fits())
    Fail("the job needs more memory than this owner allows; use a smaller model, or ask it to raise --memory");
  next_look = Clock::now() + std::chrono::milliseconds(1);
}

void ReleaseMemory() {
  static std::mutex mutex;
  static size_t worthwhile = 0;
  const std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock || ResidentBytes() < worthwhile) return;
  malloc_trim(0);
  worthwhile = ResidentBytes() / 8 * 9;
}

}  // namespace covey
