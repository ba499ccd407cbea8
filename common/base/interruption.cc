#include "common/base/interruption.h"

#include <csignal>
#include <mutex>
#include <set>

#include "common/base/process.h"

namespace covey {
namespace {

struct Leftovers {
  std::mutex mutex;
  std::set<Path> folders;
};

// Never destroyed, since a signal may come while the program exits.
Leftovers& TheLeftovers() {
  static auto* const kLeftovers = new Leftovers;
  return *kLeftovers;
}

}  // namespace

void CleanUpIfInterrupted() {
  std::thread([signals = StopSignals()] {
    const int signal = signals.Wait();
    const std::lock_guard lock(TheLeftovers().mutex);
    std::error_code ignored;
    for (const Path& folder : TheLeftovers().folders) std::filesystem::remove_all(folder, ignored);
    // Ends as that signal would have, so that a shell sees why.
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    std::signal(signal, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
    std::raise(signal);
  }).detach();
}

void RemoveIfInterrupted(const Path& folder, bool remove) {
  const std::lock_guard lock(TheLeftovers().mutex);
  if (remove) {
    TheLeftovers().folders.insert(folder);
  } else {
    TheLeftovers().folders.erase(folder);
  }
}

}  // namespace covey
