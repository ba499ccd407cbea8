// A real federation on loopback: a coordinator, and a daemon for each file. It is gone at the end of the scope.
#pragma once

#include <functional>
#include <list>

#include "cli/sim/child.h"

namespace covey {

class Simulation {
 public:
  struct Options {
    bool open = false;  // No limits and everything allowed, in place of the default policy.
    Path programs = ProgramFolder();
  };

  // Shares every table, and returns when all owners are online.
  Simulation(const std::vector<Path>& files, const Options& options);
  ~Simulation();

  Path profile() const;
  const std::vector<std::string>& owners() const { return owners_; }
  Path home(int owner) const { return folder_ / "owners" / owners_[owner]; }

 private:
  void Start(const char* program, const Path& folder);
  // Fails with the log of any process that has ended.
  void WaitUntil(const std::function<bool()>& ready);

  Options options_;
  TemporaryFolder folder_;
  std::vector<std::string> owners_;
  std::list<std::pair<Path, Child>> children_;  // Each with its log.
};

// A port of 127.0.0.1 that nothing listens on.
int FreePort();
bool IsListening(int port);

}  // namespace covey
