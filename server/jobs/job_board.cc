#include "server/jobs/job_board.h"

namespace covey {

std::shared_ptr<RunningJob> JobBoard::Start(const JobStore::OpenJob& job) {
  return running_[job.id] = std::make_shared<RunningJob>(store_, hub_, job);
}

void JobBoard::Resume() {
  const Lock lock(mutex_);
  for (const JobStore::OpenJob& job : JobStore(store_).Reopen()) Start(job);
}

void JobBoard::Suspend() {
  const Lock lock(mutex_);
  suspended_ = true;
  for (const auto& [id, job] : running_) job->Suspend();
}

std::shared_ptr<RunningJob> JobBoard::Submit(const v1::Task& task, const Member& analyst) {
  const Lock lock(mutex_);
  if (suspended_) Fail<Unreachable>("the coordinator is stopping");
  std::erase_if(running_, [](const auto& entry) { return entry.second->HasEnded(); });
  if (running_.size() >= limits::kOpenJobs)
    Fail("{} jobs are already open; wait, or end some with `covey cancel`", limits::kOpenJobs);
  return Start(JobStore(store_).Add(task, analyst));
}

std::shared_ptr<RunningJob> JobBoard::Find(const std::string& id, const Member& analyst) {
  const Lock lock(mutex_);
  if (suspended_) Fail<Unreachable>("the coordinator is stopping");
  const auto found = running_.find(id);
  return found != running_.end() && !found->second->HasEnded() && found->second->IsVisibleTo(analyst) ? found->second
                                                                                                      : nullptr;
}

v1::Event JobBoard::Follow(const std::string& id, const Member& analyst,
                           const std::function<void(const std::string&)>& watch) {
  const auto job = Find(id, analyst);
  return job ? job->Follow(watch) : JobStore(store_).Outcome(id, analyst);
}

void JobBoard::Cancel(const std::string& id, const Member& analyst) {
  const auto job = Find(id, analyst);
  if (!job) Fail("{} has no open job {}; `covey jobs` lists them", analyst.name, id.substr(0, 100));
  job->Cancel(analyst);
}

v1::Jobs JobBoard::List(const Member& analyst, uint32_t last) {
  const Lock lock(mutex_);
  v1::Jobs jobs = JobStore(store_).List(analyst, last);
  for (v1::Jobs::Job& job : *jobs.mutable_jobs()) {
    if (job.state() != "open") continue;
    // One that is not here has ended without that being stored.
    running_.contains(job.id()) ? running_[job.id()]->Describe(job) : job.set_state("waiting");
  }
  return jobs;
}

}  // namespace covey
