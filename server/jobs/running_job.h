// An open job, on a thread of its own. Nothing of a job is stored until it ends, so after a restart, or when an owner
// that it needs has dropped out and come back, it starts again from the beginning with fresh masks.
#pragma once

#include <condition_variable>
#include <thread>

#include "common/base/mutex.h"
#include "server/jobs/job_store.h"
#include "server/members/hub.h"

namespace covey {

class RunningJob {
 public:
  RunningJob(Store& store, Hub& hub, JobStore::OpenJob job);

  const std::string& id() const { return job_.id; }
  bool IsVisibleTo(const Member& member) const;
  bool HasEnded() const;
  // Sets its state, its detail and its counts of owners.
  void Describe(v1::Jobs::Job& job) const;

  // Waits for the result, and throws what the job threw. Meanwhile `watch` gets a line that says what it is doing.
  v1::Event Follow(const std::function<void(const std::string&)>& watch) const;
  // Returns once it has ended.
  void Cancel(const Member& by);
  // Gives it up, and leaves it open for the next start.
  void Suspend() { thread_.request_stop(); }

 private:
  void Run(const std::stop_token& stop);
  v1::Event Persevere();
  // Returns false if `ready` does not hold by then.
  bool WaitUntil(Clock::time_point time, const std::string& reason, const std::function<bool()>& ready);
  // Throws if the job is no longer wanted.
  void Watch(const Activities& activities, bool waiting);

  Store& store_;
  Hub& hub_;
  const JobStore::OpenJob job_;
  std::stop_token stop_;

  mutable Mutex mutex_;
  mutable std::condition_variable ended_;
  Activities activities_ ABSL_GUARDED_BY(mutex_);
  bool waiting_ ABSL_GUARDED_BY(mutex_) = false;
  std::string cancelled_by_ ABSL_GUARDED_BY(mutex_);
  std::optional<v1::Event> result_ ABSL_GUARDED_BY(mutex_);
  std::exception_ptr failure_ ABSL_GUARDED_BY(mutex_);

  std::jthread thread_;
};

}  // namespace covey
