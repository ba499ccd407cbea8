#include "common/base/interruption.h"

#include <csignal>

#include "common/base/mutex.h"
#include "common/base/process.h"

namespace covey {
namespace {

struct Leftovers {
  Mutex mutex;
  std::list<IfInterrupted::Action> actions ABSL_GUARDED_BY(mutex);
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
    const Lock lock(TheLeftovers().mutex);
    for (const IfInterrupted::Action& action : TheLeftovers().actions) action(signal);
    // Ends as that signal would have, so that a shell sees why.
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    std::signal(signal, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
    std::raise(signal);
  }).detach();
}

IfInterrupted::IfInterrupted(Action action) {
  const Lock lock(TheLeftovers().mutex);
  place_ = TheLeftovers().actions.insert(TheLeftovers().actions.end(), std::move(action));
}

IfInterrupted::~IfInterrupted() {
  const Lock lock(TheLeftovers().mutex);
  TheLeftovers().actions.erase(place_);
}

}  // namespace covey
