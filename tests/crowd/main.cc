// Runs the daemon of each owner's folder that it is given, all in one process, until it is killed.
#include <list>
#include <thread>

#include "client/daemon/daemon.h"
#include "common/base/process.h"
#include "common/link/channel.h"

int main(int argc, char** argv) {
  covey::PrepareProcess("crowd");
  covey::AllowManyFiles();
  std::list<std::jthread> daemons;
  for (const char* folder : std::span(argv + 1, argv + argc)) {
    daemons.emplace_back([folder] {
      const covey::Home home(folder);
      covey::Device device(home);
      covey::Owner owner(home, device);
      covey::StayLinked(home, owner, covey::kPingInterval, {});
    });
  }
}
