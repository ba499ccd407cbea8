#include "tests/support/relay.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "common/base/files.h"

namespace covey {
namespace {

// Returns a socket that is bound or connected on loopback, or -1.
int Attached(int port, int (*attach)(int, const sockaddr*, socklen_t)) {
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  if (attach(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0) return descriptor;
  close(descriptor);
  return -1;
}

std::string Receive(int socket) {
  std::string bytes(1 << 16, '\0');
  bytes.resize(std::max<ssize_t>(0, recv(socket, bytes.data(), bytes.size(), 0)));
  return bytes;
}

bool Transmit(int socket, std::string_view bytes) {
  return send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

}  // namespace

Relay::Relay(int to_port, Options options)
    : to_port_(to_port), options_(std::move(options)), listener_(Attached(0, bind)) {
  sockaddr_in address{};
  socklen_t size = sizeof(address);
  if (listen(listener_, 64) != 0 || getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size) != 0)
    FailOn("listen on", "127.0.0.1");
  port_ = ntohs(address.sin_port);
  thread_ = std::jthread([this] {
    std::list<std::jthread> flows;
    for (int owner = 0; (owner = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      flows.emplace_back(std::bind_front(&Relay::Serve, this), owner, Flow{flows_++});
    }
  });
}

Relay::~Relay() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

void Relay::Serve(const std::stop_token& stop, int owner, Flow flow) const {
  std::array<pollfd, 2> ends = {{{owner, POLLIN}, {Attached(to_port_, connect), POLLIN}}};
  bool is_open = ends[1].fd >= 0;
  if (options_.is_proxy) {
    const std::string request = Receive(owner);
    is_open &=
        request.starts_with("CONNECT ") && request.find(":" + std::to_string(to_port_) + " ") != std::string::npos;
    Transmit(owner, is_open ? "HTTP/1.1 200 OK\r\n\r\n" : "HTTP/1.1 403 Forbidden\r\n\r\n");
  }
  bool was_upward = true;
  for (auto last = Clock::now(); is_open && !stop.stop_requested();) {
    if (Clock::now() - last > options_.idle) ends[0].events = ends[1].events = 0;
    if (poll(ends.data(), ends.size(), 50) <= 0) continue;
    const bool upward = ends[0].revents != 0;
    const std::string bytes = Receive(ends[upward ? 0 : 1].fd);
    flow.turns += std::exchange(was_upward, upward) && !upward;
    flow.burst = upward ? flow.burst + bytes.size() : flow.burst;
    is_open = !bytes.empty() && (!options_.passes || options_.passes(flow, upward)) &&
              Transmit(ends[upward ? 1 : 0].fd, bytes);
    if (!upward) flow.burst = 0;
    last = Clock::now();
  }
  for (const pollfd& end : ends) close(end.fd);
}

}  // namespace covey
