// A child process that does not outlive this object, or this process.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "common/base/files.h"

namespace covey {

class Child {
 public:
  struct Options {
    // Where its output goes. With a log it is a service, which the terminal's Ctrl-C does not reach.
    Path log = {};
    std::vector<std::string> environment = {};  // NAME=VALUE, in addition to this process's.
  };

  Child(const std::vector<std::string>& command, const Options& options);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }
  void Signal(int signal);
  // Its exit status as a shell gives it, if it has ended.
  std::optional<int> Poll();
  int Wait();

 private:
  std::optional<int> Reap(int flags);

  pid_t pid_;
  std::optional<int> status_;
};

// The folder that holds this program, and so Covey's others.
Path ProgramFolder();

}  // namespace covey
