// The coordinator's jobs, open and ended. Any thread may use it.
#pragma once

#include "common/base/mutex.h"
#include "server/jobs/running_job.h"

namespace covey {

class JobBoard {
 public:
  JobBoard(Store& store, Hub& hub) : store_(store), hub_(hub) {}

  // Starts again the jobs that were open when the coordinator stopped.
  void Resume();
  // Gives them all up until then, and takes no more.
  void Suspend();

  // The job is stored before this returns.
  std::shared_ptr<RunningJob> Submit(const v1::Task& task, const Member& analyst);
  // As RunningJob::Follow, for a job that may have ended long ago.
  v1::Event Follow(const std::string& id, const Member& analyst, const std::function<void(const std::string&)>& watch);
  void Cancel(const std::string& id, const Member& analyst);
  v1::Jobs List(const Member& analyst, uint32_t last);

 private:
  // Null unless it is open.
  std::shared_ptr<RunningJob> Find(const std::string& id, const Member& analyst);
  std::shared_ptr<RunningJob> Start(const JobStore::OpenJob& job) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Store& store_;
  Hub& hub_;
  Mutex mutex_;
  std::map<std::string, std::shared_ptr<RunningJob>> running_ ABSL_GUARDED_BY(mutex_);
  bool suspended_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace covey
