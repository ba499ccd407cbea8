// What stands between a federation's job and an owner's data.
#pragma once

#include "client/job/masker.h"
#include "client/policy/rules.h"

namespace covey {

struct Custody {
  std::shared_ptr<const Identity> identity;
  Randomness random;
  std::function<Policy()> policy;
  // These throw to refuse.
  std::function<void()> await_approval;
  std::function<void(const std::string& round)> on_round;
};

// The policy's checks on a masked sum. `judge` holds the opened counts against it.
inline Masker::Guards GuardsOf(const Custody& custody, const Policy& policy,
                               const std::function<void(const std::string& counts, Verdict&)>& judge) {
  const auto enforce = [&policy](const auto& check) {
    Verdict verdict(policy);
    check(verdict);
    verdict.Enforce();
  };
  return {custody.on_round, [enforce](int owners) { enforce([&](Verdict& verdict) { verdict.OnOwners(owners); }); },
          [enforce, judge](const std::string& counts) { enforce([&](Verdict& verdict) { judge(counts, verdict); }); }};
}

}  // namespace covey
