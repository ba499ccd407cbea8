// The record of an owner's links, of what was asked of it, and of what left it.
#pragma once

#include "common/base/mutex.h"
#include "common/sqlite/database.h"

namespace covey {

struct AuditEntry {
  struct Event {
    std::string what;
    int64_t bytes;
    int64_t times;
  };

  static constexpr std::string_view kBandit = "bandit-";  // Starts the id of a bandit, which is one long job.

  int64_t number = 0;
  std::string id;
  int64_t at = 0;
  std::string analyst;
  std::string request;
  std::string reads;
  bool needed_approval = false;
  std::vector<Event> events = {};
};

// The daemon's writing end. Any thread may use it.
class Audit {
 public:
  enum Approval { kUnasked, kWaiting, kApproved, kDenied };

  explicit Audit(const Path& file);

  // Returns the entry's number.
  int64_t Begin(const AuditEntry& entry);
  // The same, but an earlier entry that says the same goes on.
  int64_t Resume(const AuditEntry& entry);
  // What is stored to survive a power cut takes all earlier records with it.
  void Record(int64_t job, std::string_view what, size_t bytes, Durability survives);
  Approval ApprovalOf(int64_t job);
  void SetApproval(int64_t job, Approval approval);
  // For a hello, stored before they are returned: the ticket, and the next one.
  std::pair<uint64_t, uint64_t> Tickets();
  void LinkIsUp();
  void LinkIsDown(const std::string& trouble);

  // False if this round has been seen before.
  bool ClaimRound(const std::string& round);

 private:
  Mutex mutex_;
  std::unique_ptr<Database> database_ ABSL_GUARDED_BY(mutex_);
};

// The last `limit` jobs, or all if that is negative. It may be called while the daemon runs.
std::vector<AuditEntry> ReadAudit(const Path& file, bool only_waiting, int limit = -1);

struct LinkState {
  std::string trouble;  // Empty while it is up.
  int64_t since;
};

// As the daemon last stored it, if it has.
std::optional<LinkState> ReadLinkState(const Path& file);

}  // namespace covey
