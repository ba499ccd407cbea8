#include "cli/sim/simulation.h"

#include <netinet/in.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "cli/session/own_files.h"
#include "cli/session/remote.h"
#include "client/daemon/join.h"
#include "client/data/home.h"
#include "client/data/schema.h"
#include "client/policy/sharing.h"
#include "common/base/clock.h"
#include "common/base/parallel.h"
#include "common/model/catalog.h"
#include "server/members/authority.h"

namespace covey {
namespace {

// Binds or connects a socket on loopback. Returns its own port, or 0 if that fails.
int TryPort(int port, int (*attach)(int, const sockaddr*, socklen_t)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof(address);
  const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool attached = attach(descriptor, generic, size) == 0 && getsockname(descriptor, generic, &size) == 0;
  close(descriptor);
  return attached ? ntohs(address.sin_port) : 0;
}

}  // namespace

int FreePort() {
  const int port = TryPort(0, bind);
  if (port == 0) FailOn("find a free port on", "127.0.0.1");
  return port;
}

bool IsListening(int port) { return TryPort(port, connect) != 0; }

Simulation::Simulation(const std::vector<Path>& files, const Options& options)
    : options_(options), owners_(OwnerNames(files)) {
  const auto catalogs = Map(files, ReadCatalog);
  const int port = FreePort();
  Authority::Create(folder_ / "coordinator", {fmt::format("127.0.0.1:{}", port)});
  Start("covey-server", folder_ / "coordinator");
  WaitUntil([&] { return IsListening(port); });

  const Remote remote(profile());
  MakePrivateFolder(folder_ / "owners");
  InParallel(Size(files), 2 * Cores(), [&](int owner, int /*thread*/) {
    v1::Invitation invitation;
    invitation.set_name(owners_[owner]);
    invitation.set_role(std::string(role::kOwner));
    invitation.set_uses(1);
    invitation.set_seconds(600);
    JoinFederation({remote.Invite(invitation), home(owner), files[owner]});
    Policy::Edit(Home(home(owner)).policy(), [&](Policy& policy) {
      if (options.open) return ShareOpenly(policy, files[owner]);
      Share(policy, files[owner], TableNames(catalogs[owner]), {});
    });
  });
  for (int owner = 0; owner < Size(files); ++owner) Start("covey-client", home(owner));
  WaitUntil(
      [&] { return std::ranges::count_if(remote.Members().members(), &v1::Members::Member::online) == Size(files); });
}

Simulation::~Simulation() {
  for (auto child = children_.rbegin(); child != children_.rend(); ++child) child->second.Signal(SIGTERM);
}

Path Simulation::profile() const { return Authority::AdminProfile(folder_ / "coordinator"); }

void Simulation::Start(const char* program, const Path& folder) {
  const std::vector<std::string> command = {options_.programs / program, "run", "--dir", folder};
  // Settings that are meant for a real service must not reach these.
  const Child::Options options{
      folder / "log", {"COVEY_SETTINGS=", "COVEY_LISTEN=", "COVEY_DASHBOARD=", "COVEY_SOCKET=", "COVEY_SOCKET_GROUP="}};
  children_.emplace_back(std::piecewise_construct, std::tuple(folder / "log"), std::tuple(command, options));
}

void Simulation::WaitUntil(const std::function<bool()>& ready) {
  const auto deadline = Clock::now() + std::chrono::minutes(2);
  while (!ready()) {
    for (auto& [log, child] : children_) {
      if (child.Poll() || Clock::now() > deadline) Fail("the federation did not start:\n{}", ReadFile(log));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
  }
}

}  // namespace covey
