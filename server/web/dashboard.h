// Serves the read-only page and the metrics over HTTP.
//
// A login is a random key in the fragment of a link. The page keeps it for its own origin and sends it as a header. A
// cookie would also go to every other port of the same host.
#pragma once

#include "common/base/mutex.h"
#include "common/link/address.h"
#include "server/web/views.h"

namespace httplib {
class Server;
}

namespace covey {

class Dashboard {
 public:
  // With no address, it serves nothing.
  Dashboard(const Sources& sources, std::optional<Address> address);
  ~Dashboard();

  // A link that lets this analyst in, until it expires or the coordinator stops.
  std::string LogIn(const Member& analyst);

 private:
  struct Login {
    std::string member;  // Its key.
    Clock::time_point expires;
  };

  void AddRoutes();
  // Throws NotAccepted unless the header holds a live login.
  Member ViewerOf(const std::string& authorization);

  Sources sources_;
  std::optional<Address> address_;
  Mutex mutex_;
  std::map<std::string, Login> logins_ ABSL_GUARDED_BY(mutex_);  // By the hash of their keys.
  std::unique_ptr<httplib::Server> server_;
  std::jthread thread_;
};

}  // namespace covey
