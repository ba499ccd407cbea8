#include "client/job/approval.h"

#include <thread>

#include "client/policy/rules.h"
#include "common/base/process.h"

namespace covey {
namespace {

Path DecisionFile(const Home& home, int64_t job) { return home.folder() / fmt::format("decision-{}", job); }

// Takes in the owner's word, if there is any.
Audit::Approval CurrentApproval(const Home& home, Audit& audit, int64_t job) {
  const Audit::Approval stored = audit.ApprovalOf(job);
  if (stored == Audit::kUnasked) {
    audit.SetApproval(job, Audit::kWaiting);
    LogInfo(fmt::format("job {0} waits; see `covey-client pending`, then `approve {0}` or `deny {0}`", job));
  }
  const Path file = DecisionFile(home, job);
  if (!std::filesystem::exists(file)) return std::max(stored, Audit::kWaiting);
  const Audit::Approval decided = ReadFile(file) == "approve" ? Audit::kApproved : Audit::kDenied;
  if (decided == Audit::kApproved) audit.Record(job, "approved by the owner", 0, Durability::kCrash);
  audit.SetApproval(job, decided);
  std::filesystem::remove(file);
  return decided;
}

}  // namespace

void Decide(const Home& home, int64_t job, bool approve) {
  const auto is_this_bandit = [&](const AuditEntry& entry) {
    return entry.number == job && entry.needed_approval && entry.id.starts_with(AuditEntry::kBandit);
  };
  if (!Contains(Map(Pending(home), &AuditEntry::number), job) &&
      std::ranges::none_of(ReadAudit(home.state(), /*only_waiting=*/false), is_this_bandit))
    Fail("job {} is not waiting; `covey-client pending` lists those that are", job);
  WritePrivateFile(DecisionFile(home, job), approve ? "approve" : "deny");
}

std::vector<AuditEntry> Pending(const Home& home) {
  return Filter(ReadAudit(home.state(), /*only_waiting=*/true),
                [&](const AuditEntry& entry) { return !std::filesystem::exists(DecisionFile(home, entry.number)); });
}

void AwaitApproval(const Home& home, Audit& audit, int64_t job, const std::stop_token& stop) {
  while (CurrentApproval(home, audit, job) == Audit::kWaiting) {
    if (stop.stop_requested()) {
      audit.SetApproval(job, Audit::kUnasked);
      Fail("interrupted");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  RequireApproval(home, audit, job);
}

void RequireApproval(const Home& home, Audit& audit, int64_t job) {
  const Audit::Approval approval = CurrentApproval(home, audit, job);
  if (approval == Audit::kApproved) return;
  v1::Refusal refusal;
  refusal.set_rule("approval");
  refusal.set_reason(approval == Audit::kDenied ? "the owner denied the job"
                                                : "the job waits for the owner's approval");
  if (approval == Audit::kWaiting) refusal.set_remedy(fmt::format("covey-client approve {} --dir DIR", job));
  throw Refused({refusal});
}

}  // namespace covey
