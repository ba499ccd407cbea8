#include "client/job/audit.h"

#include "sql/owner.h"

namespace covey {

Audit::Audit(const Path& file) : database_(OpenState(file, std::array{sql::owner::kVersion1, sql::owner::kVersion2})) {
  database_->Run(sql::owner::kClearWaiting);
}

int64_t Audit::Begin(const AuditEntry& entry) {
  const Lock lock(mutex_);
  Transaction transaction(*database_, Durability::kCrash);
  const int64_t number = database_->Integer(sql::owner::kAddJob, entry.id, entry.analyst, entry.request, entry.reads);
  transaction.Commit();
  return number;
}

void Audit::Record(int64_t job, std::string_view what, size_t bytes, Durability survives) {
  const Lock lock(mutex_);
  Transaction transaction(*database_, survives);
  if (database_->Run(sql::owner::kRepeatEvent, job, what, bytes) == 0)
    database_->Run(sql::owner::kAddEvent, job, what, bytes);
  transaction.Commit();
}

int64_t Audit::Resume(const AuditEntry& entry) {
  Lock lock(mutex_);
  const int64_t earlier = database_->Integer(sql::owner::kSameJob, entry.id, entry.analyst, entry.request, entry.reads);
  lock.unlock();
  return earlier != 0 ? earlier : Begin(entry);
}

Audit::Approval Audit::ApprovalOf(int64_t job) {
  const Lock lock(mutex_);
  return static_cast<Approval>(database_->Integer(sql::owner::kApproval, job));
}

void Audit::SetApproval(int64_t job, Approval approval) {
  const Lock lock(mutex_);
  database_->Run(sql::owner::kSetApproval, job, +approval);
}

std::pair<uint64_t, uint64_t> Audit::Tickets() {
  const Lock lock(mutex_);
  Transaction transaction(*database_);
  Statement row = database_->Query(sql::owner::kTickets);
  row.Step();
  const std::pair<uint64_t, uint64_t> tickets(row.Integer(0), row.Integer(1));
  row.Reset();
  transaction.Commit();
  return tickets;
}

void Audit::LinkIsUp() {
  const Lock lock(mutex_);
  database_->Run(sql::owner::kLinkIsUp);
}

void Audit::LinkIsDown(const std::string& trouble) {
  const Lock lock(mutex_);
  database_->Run(sql::owner::kLinkIsDown, trouble);
}

bool Audit::ClaimRound(const std::string& round) {
  const Lock lock(mutex_);
  Transaction transaction(*database_, Durability::kCrash);
  const bool is_new = database_->Run(sql::owner::kAddRound, Blob{round}) == 1;
  transaction.Commit();
  return is_new;
}

std::vector<AuditEntry> ReadAudit(const Path& file, bool only_waiting, int limit) {
  std::vector<AuditEntry> entries;
  if (!std::filesystem::exists(file)) return entries;
  Database database(file, Database::Access::kRead);
  for (Statement job = database.Query(sql::owner::kJobs, only_waiting, limit); job.Step();) {
    entries.push_back({job.Integer(0), job.Text(1), job.Integer(2), job.Text(3), job.Text(4), job.Text(5),
                       job.Integer(6) != Audit::kUnasked});
    for (Statement event = database.Query(sql::owner::kEvents, job.Integer(0)); event.Step();) {
      entries.back().events.push_back({event.Text(0), event.Integer(1), event.Integer(2)});
    }
  }
  return entries;
}

std::optional<LinkState> ReadLinkState(const Path& file) {
  if (!std::filesystem::exists(file)) return std::nullopt;
  Database database(file, Database::Access::kRead);
  if (database.Integer("PRAGMA user_version") < 2) return std::nullopt;
  Statement row = database.Query(sql::owner::kLink);
  row.Step();
  return LinkState{row.Text(0), row.Integer(1)};
}

}  // namespace covey
