#include "server/round/conversation.h"

#include "common/base/error.h"
#include "common/base/quoting.h"
#include "common/base/ranges.h"
#include "common/base/text.h"

namespace covey {

Requests ToAll(const std::vector<std::string>& owners, v1::Request request) {
  const auto shared = std::make_shared<const v1::Request>(std::move(request));
  Requests requests;
  for (const std::string& owner : owners) requests[owner] = shared;
  return requests;
}

void ExpectOfOwner(const std::string& owner, bool holds, const char* what) {
  if (!holds) Fail("{} sent a malformed message ({}); upgrade it, or have the admin revoke it", owner, what);
}

void ThrowFailures(const Replies& replies) {
  using Owners = std::vector<std::string>;
  std::map<std::string, Owners> errors;
  std::map<std::string, std::map<std::pair<std::string, std::string>, Owners>> refusals;
  for (const auto& [owner, reply] : replies) {
    if (!reply.has_failure()) continue;
    if (reply.failure().refusals().empty()) errors[reply.failure().message()].push_back(owner);
    for (const v1::Refusal& refusal : reply.failure().refusals()) {
      refusals[refusal.rule()][{refusal.reason(), refusal.remedy()}].push_back(owner);
    }
  }
  auto lines = Map(errors, [](const auto& error) {
    return fmt::format("at {}: {}", Listing(error.second), Printable(error.first));
  });
  if (!refusals.empty()) lines.emplace_back("owners' policies refuse this job");
  for (const auto& [rule, reasons] : refusals) {
    lines.push_back("  " + Printable(rule));
    for (const auto& [refusal, owners] : reasons) {
      lines.push_back(fmt::format("    {}: {}", Listing(owners), Printable(refusal.first)));
      if (!refusal.second.empty()) lines.push_back("      to allow it: " + Printable(refusal.second));
    }
  }
  constexpr size_t kLongest = 100'000;
  if (!lines.empty()) Fail("{}", Join(lines, "\n").substr(0, kLongest));
}

}  // namespace covey
