// What stands between an owner and its coordinator, on loopback: a NAT, or a proxy, with its faults.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <thread>

#include "common/base/clock.h"

namespace covey {

class Relay {
 public:
  struct Flow {
    int number;        // Counts connections.
    int turns = 0;     // How often the coordinator has started to speak.
    size_t burst = 0;  // What the owner has sent since it last did.
  };
  struct Options {
    bool is_proxy = false;  // It expects CONNECT, and tunnels to the one port alone.
    // After which a flow is dropped with no word to either end.
    Clock::duration idle = std::chrono::hours(1);
    // Is asked before each piece is passed on. It may wait, or return false to cut the connection.
    std::function<bool(const Flow&, bool upward)> passes = {};
  };

  Relay(int to_port, Options options);
  ~Relay();

  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  int flows() const { return flows_; }

 private:
  void Serve(const std::stop_token& stop, int owner, Flow flow) const;

  int to_port_;
  Options options_;
  int listener_;
  int port_;
  std::atomic<int> flows_ = 0;
  std::jthread thread_;
};

}  // namespace covey
