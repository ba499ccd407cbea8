// Holds a job until the owner has decided on it. `approve` and `deny` leave a file, since the daemon alone writes its
// state.
#pragma once

#include <stop_token>

#include "client/data/home.h"
#include "client/job/audit.h"

namespace covey {

// For the commands.
std::vector<AuditEntry> Pending(const Home& home);
void Decide(const Home& home, int64_t job, bool approve);

// Each returns if the job is approved, and throws otherwise. The first waits for a decision, and the second does not.
void AwaitApproval(const Home& home, Audit& audit, int64_t job, const std::stop_token& stop);
void RequireApproval(const Home& home, Audit& audit, int64_t job);

}  // namespace covey
