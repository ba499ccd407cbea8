// Logs and signals.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <thread>

#include "common/base/files.h"

namespace covey {

// Sends logs to stderr, at the level in COVEY_LOG. gRPC's own are shown at `debug`.
void PrepareProcess(const std::string& name);

// For a service. Each throws if it does not know the value.
void SetLogLevel(const std::string& level);
void SetLogFormat(const std::string& format);

// Lets the process hold as many files and sockets as the system allows it.
void AllowManyFiles();

// One line of the log. The text may come from a user or a peer.
void LogInfo(std::string_view text);
void LogWarning(std::string_view text);

// Turns SIGINT, SIGTERM and SIGHUP into a call. Make it before any other thread starts, since threads inherit the
// signals that their parent blocks.
class StopSignals {
 public:
  StopSignals();

  // Waits for one of them, and returns its number.
  int Wait() const;
  // The same, but returns 0 when a child process ends.
  int WaitOrChild() const;
};

}  // namespace covey
