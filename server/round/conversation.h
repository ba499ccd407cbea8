// The coordinator works in lockstep: it sends owners a request each, and goes on when all have answered or are gone.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "common/base/error.h"
#include "common/base/ranges.h"
#include "covey/v1/link.pb.h"

namespace covey {

// By owner. Requests that are the same share one message.
using Requests = std::map<std::string, std::shared_ptr<const v1::Request>>;
using Replies = std::map<std::string, v1::Reply>;
using Catalogs = std::map<std::string, v1::Catalog>;

// Owners that a job needs are offline, or have dropped out. It may succeed once they are back.
class Absent : public Error {
 public:
  Absent(const std::string& reason, std::string_view remedy, std::vector<std::string> owners)
      : Error(fmt::format("{}; {}", reason, remedy)), reason_(reason), owners_(std::move(owners)) {}
  const std::string& reason() const { return reason_; }
  const std::vector<std::string>& owners() const { return owners_; }

 private:
  std::string reason_;
  std::vector<std::string> owners_;
};

// A state machine that does no I/O.
class Conversation {
 public:
  virtual ~Conversation() = default;

  // Takes the replies to the last requests, at first none, and gives the next requests, at the end none. An owner
  // whose reply is missing has dropped out.
  virtual Requests Advance(Replies replies) = 0;
};

using Exchange = std::function<Replies(const Requests&)>;

inline void Converse(Conversation& conversation, const Exchange& exchange) {
  for (Requests requests = conversation.Advance({}); !requests.empty();)
    requests = conversation.Advance(exchange(requests));
}

template <class ByOwner>
std::vector<std::string> OwnersIn(const ByOwner& map) {
  return Map(map, [](const auto& entry) { return entry.first; });
}

Requests ToAll(const std::vector<std::string>& owners, v1::Request request);

// Checks something that a well-behaved owner gets right.
void ExpectOfOwner(const std::string& owner, bool holds, const char* what);

// If any reply is a failure, throws one Error for them all, with the refusals grouped by rule.
void ThrowFailures(const Replies& replies);

}  // namespace covey
