// The coordinator works in lockstep: it sends owners a request each, and goes on when all have answered or are gone.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "covey/v1/link.pb.h"

namespace covey {

// By owner. Requests that are the same share one message.
using Requests = std::map<std::string, std::shared_ptr<const v1::Request>>;
using Replies = std::map<std::string, v1::Reply>;
using Catalogs = std::map<std::string, v1::Catalog>;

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

// The same request for every key of a map.
template <class Owners>
Requests ToAll(const Owners& owners, v1::Request request) {
  const auto shared = std::make_shared<const v1::Request>(std::move(request));
  Requests requests;
  for (const auto& [owner, ignored] : owners) requests[owner] = shared;
  return requests;
}

// If any reply is a failure, throws one Error for them all, with the refusals grouped by rule.
void ThrowFailures(const Replies& replies);

}  // namespace covey
