#include "server/jobs/job_store.h"

#include "common/base/clock.h"
#include "sql/coordinator.h"

namespace covey {
namespace {

namespace statements = sql::coordinator;

std::string TaskInWords(const v1::Task& task) {
  const auto model = [](const v1::Query& query) { return query.formula() + " from " + query.from(); };
  if (task.has_fit()) return "fit " + model(task.fit().query());
  if (task.has_explain()) return "explain " + model(task.explain());
  if (task.has_refit()) return fmt::format("refit {} as {}", task.refit().id(), task.refit().query().formula());
  return "summary" + (task.summary().columns().empty() ? "" : " from " + task.summary().columns(0).from());
}

[[noreturn]] void NoSuchJob(const std::string& id, const Member& analyst) {
  Fail("{} has no fit or other result {}; `covey jobs` lists the ids", analyst.name, id.substr(0, 100));
}

}  // namespace

JobStore::OpenJob JobStore::Add(const v1::Task& task, const Member& analyst) {
  const Lock lock(store_.mutex_);
  Database& database = *store_.database_;
  Transaction transaction(database);
  OpenJob job{std::to_string(database.Integer(statements::kAddJob, Blob{analyst.key})), analyst, task, UnixTime()};
  database.Run(statements::kAddRun, job.id, TaskInWords(task).substr(0, 500), job.began,
               Blob{task.SerializeAsString()});
  transaction.Commit();
  return job;
}

std::vector<JobStore::OpenJob> JobStore::Reopen() {
  const Lock lock(store_.mutex_);
  std::vector<OpenJob> jobs;
  for (Statement row = store_.database_->Query(statements::kOpenRuns); row.Step();) {
    jobs.push_back(
        {row.Text(0), {row.Text(1), row.Text(2), row.Text(3)}, {}, row.Real(5), static_cast<int>(row.Integer(6)) + 1});
    jobs.back().task.ParseFromString(row.Text(4));
  }
  return jobs;
}

void JobStore::CountStart() {
  const Lock lock(store_.mutex_);
  store_.database_->Run(statements::kCountStart);
}

void JobStore::SaveFit(const v1::Fit& fit, const v1::Totals& totals) {
  const Lock lock(store_.mutex_);
  Transaction transaction(*store_.database_);
  store_.database_->Run(statements::kSaveFit, fit.id(), Blob{fit.SerializeAsString()},
                        Blob{totals.SerializeAsString()});
  store_.database_->Run(statements::kEndRun, fit.id(), "done", UnixTime(), nullptr);
  transaction.Commit();
}

void JobStore::SaveResult(const std::string& id, const v1::Event& result) {
  const Lock lock(store_.mutex_);
  store_.database_->Run(statements::kEndRun, id, "done", UnixTime(), Blob{result.SerializeAsString()});
}

void JobStore::SaveFailure(const std::string& id, const std::string& error, bool cancelled) {
  const Lock lock(store_.mutex_);
  Transaction transaction(*store_.database_);
  store_.database_->Run(statements::kFailJob, id, error);
  store_.database_->Run(statements::kEndRun, id, cancelled ? "cancelled" : "failed", UnixTime(), nullptr);
  transaction.Commit();
}

v1::Event JobStore::Outcome(const std::string& id, const Member& analyst) {
  const Lock lock(store_.mutex_);
  Statement row = store_.database_->Query(statements::kOutcome, id, Blob{analyst.key}, analyst.is_admin());
  if (!row.Step()) NoSuchJob(id, analyst);
  if (!row.IsNull(1)) Fail("{}", row.Text(1));
  if (row.Text(0) == "open")
    Fail("the end of job {} could not be stored; it runs again when the coordinator restarts", id);
  if (row.IsNull(2) && row.IsNull(3)) NoSuchJob(id, analyst);
  v1::Event result;
  if (!(row.IsNull(2) ? result.ParseFromString(row.Text(3)) : result.mutable_fit()->ParseFromString(row.Text(2)))) {
    Fail("the stored result of job {} is damaged; run it again", id);
  }
  return result;
}

v1::SavedFit JobStore::LoadFit(const std::string& id, const Member& analyst, bool with_totals) {
  const Lock lock(store_.mutex_);
  Statement row = store_.database_->Query(statements::kFit, id, Blob{analyst.key}, analyst.is_admin(), with_totals);
  if (!row.Step()) NoSuchJob(id, analyst);
  v1::SavedFit saved;
  if (!saved.mutable_fit()->ParseFromString(row.Text(0)) || !saved.mutable_totals()->ParseFromString(row.Text(1))) {
    Fail("the stored fit {} is damaged; run it again", id);
  }
  return saved;
}

v1::Jobs JobStore::List(const Member& analyst, uint32_t last) {
  const Lock lock(store_.mutex_);
  v1::Jobs jobs;
  for (Statement row = store_.database_->Query(statements::kJobs, Blob{analyst.key}, analyst.is_admin(), last);
       row.Step();) {
    v1::Jobs::Job& job = *jobs.add_jobs();
    job.set_id(row.Text(0));
    job.set_analyst(row.Text(1));
    job.set_what(row.Text(2));
    job.set_state(row.Text(3));
    job.set_detail(row.Text(4).substr(0, 2000));
    job.set_began(row.Integer(5));
    job.set_seconds((row.IsNull(6) ? UnixTime() : row.Real(6)) - row.Real(5));
    job.set_has_fit(row.Integer(7) != 0);
  }
  return jobs;
}

std::map<std::string, JobStore::Total> JobStore::Totals() {
  const Lock lock(store_.mutex_);
  std::map<std::string, Total> totals;
  for (Statement row = store_.database_->Query(statements::kJobTotals); row.Step();)
    totals[row.Text(0)] = {row.Real(1), row.Real(2)};
  return totals;
}

}  // namespace covey
