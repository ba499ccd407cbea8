// The daemon's two Unix sockets. The application's offers only Choose and Reward; the other, which stays within the
// owner's private folder, offers the commands too.
#pragma once

#include "client/bandit/device.h"
#include "common/link/bandit_client.h"

namespace covey {

class Sockets {
 public:
  struct Options {
    Path socket;        // The application's; by default, app.sock in the owner's folder.
    std::string group;  // Whose members may use it.
  };

  // Call it before other threads start, since it changes the umask for a moment.
  Sockets(const Home& home, Device& device, const Options& options);
  ~Sockets();

 private:
  class Listener;
  std::unique_ptr<Listener> application_;
  std::unique_ptr<Listener> commands_;
};

// A caller's end of one of those sockets.
class SocketClient : public BanditClient {
 public:
  explicit SocketClient(const Path& socket);

 private:
  Descriptor folder_;
};

}  // namespace covey
