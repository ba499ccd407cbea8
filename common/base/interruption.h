// What a command does before a signal ends it.
#pragma once

#include <functional>
#include <list>

namespace covey {

// For a program that does not wait for StopSignals itself. Call it before any other thread starts.
void CleanUpIfInterrupted();

// While this lives, such a program calls `action` with the signal before it ends.
class IfInterrupted {
 public:
  using Action = std::function<void(int signal)>;

  explicit IfInterrupted(Action action);
  IfInterrupted(const IfInterrupted&) = delete;
  IfInterrupted& operator=(const IfInterrupted&) = delete;
  ~IfInterrupted();

 private:
  std::list<Action>::iterator place_;
};

}  // namespace covey
