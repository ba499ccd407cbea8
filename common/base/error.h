// Covey reports every failure by throwing an Error, whose message names the cause and what to do next. It is caught
// only at an edge: main(), a gRPC handler, a callback from C, or the end of a thread.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace covey {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A command that is wrong whatever the data holds. Programs exit with status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// The call may succeed if it is made again later.
class Unreachable : public Error {
 public:
  using Error::Error;
};

// The coordinator has answered that it does not accept this member.
class NotAccepted : public Error {
 public:
  using Error::Error;
};

template <class Kind = Error, class... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Kind(fmt::format(message, std::forward<Args>(args)...));
}

// Checks something that every well-behaved peer gets right.
inline void ExpectOfPeer(bool holds, const char* what) {
  if (!holds) Fail("a peer sent a malformed message ({}); check that it runs the same version of Covey", what);
}

}  // namespace covey
