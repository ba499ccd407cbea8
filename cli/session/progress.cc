#include "cli/session/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include "common/base/ranges.h"

namespace covey {

ProgressLine::ProgressLine() : thread_([this](const std::stop_token& stop) { Show(stop); }) {}

void ProgressLine::Update(const v1::Progress& progress) {
  const Lock lock(mutex_);
  // When the coordinator works, the owners have finished.
  if (progress.owner().empty()) activities_.clear();
  activities_[progress.owner()] = progress.activity();
}

// A terminal gets one line that is rewritten, and a log gets a line for each change.
void ProgressLine::Show(const std::stop_token& stop) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  std::string shown;
  std::condition_variable_any stopped;
  Lock lock(mutex_);
  for (int seconds = 1; !stopped.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); });
       ++seconds) {
    const std::string line = InOneLine(activities_);
    if (terminal) {
      fmt::print(stderr, "\r\033[K\033[?7l{} s  {}\033[?7h", seconds, line);
    } else if (line != shown) {
      fmt::print(stderr, "{}\n", line);
    }
    shown = terminal ? "a line" : line;
  }
  if (terminal && !shown.empty()) fmt::print(stderr, "\r\033[K");
}

}  // namespace covey
