// Where a coordinator is, and the proxy that may lead there.
#pragma once

#include <string>

namespace covey {

// HOST:PORT.
struct Address {
  static Address Parse(const std::string& text);

  std::string Text() const;
  bool IsLoopback() const { return host == "localhost" || host == "::1" || host.starts_with("127."); }
  bool IsEveryInterface() const { return host == "0.0.0.0" || host == "::"; }

  std::string host;
  int port = 0;
};

// http://[USER:PASSWORD@]HOST:PORT, which tunnels with CONNECT.
struct Proxy {
  static Proxy Parse(const std::string& url);

  Address address;
  std::string user;
  std::string password;
};

}  // namespace covey
