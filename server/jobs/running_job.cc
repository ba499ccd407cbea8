#include "server/jobs/running_job.h"

#include "common/base/process.h"
#include "common/base/resources.h"
#include "server/jobs/federation.h"

namespace covey {
namespace {

constexpr std::chrono::milliseconds kTick{100};

class Cancelled : public Error {
 public:
  using Error::Error;
};

}  // namespace

RunningJob::RunningJob(Store& store, Hub& hub, JobStore::OpenJob job)
    : store_(store), hub_(hub), job_(std::move(job)), thread_(std::bind_front(&RunningJob::Run, this)) {}

void RunningJob::Run(const std::stop_token& stop) {
  stop_ = stop;
  LogInfo(fmt::format("job {} {}, for {}", id(), job_.starts > 1 ? "starts again" : "begins", job_.analyst.name));
  std::optional<v1::Event> result;
  std::exception_ptr failure;
  try {
    v1::Event event = Persevere();
    if (!event.has_fit()) JobStore(store_).SaveResult(id(), event);
    result = std::move(event);
    LogInfo(fmt::format("job {} is done", id()));
  } catch (const std::exception& error) {
    // Owners also vanish when the coordinator stops, which is no fault of the job's.
    failure = stop.stop_requested() ? std::make_exception_ptr(Unreachable("the coordinator is stopping"))
                                    : std::current_exception();
    try {
      if (!stop.stop_requested())
        JobStore(store_).SaveFailure(id(), error.what(), dynamic_cast<const Cancelled*>(&error) != nullptr);
      LogWarning(fmt::format("job {}: {}", id(), error.what()));
    } catch (const Error& not_stored) {
      LogWarning(not_stored.what());
    }
  }
  Lock lock(mutex_);
  result_ = std::move(result);
  failure_ = failure;
  ended_.notify_all();
  lock.unlock();
  ReleaseMemory();
}

v1::Event RunningJob::Persevere() {
  if (job_.starts > limits::kRestartsInJob)
    Fail("the coordinator has restarted {} times during this job; look at its log", limits::kRestartsInJob);
  if (job_.starts > 1) {
    // A quorum is not to be made of whoever is back first.
    const std::vector<std::string> owners = store_.Owners();
    WaitUntil(hub_.ExpectedBy(owners), "the coordinator has restarted",
              [&] { return hub_.Online().size() >= owners.size(); });
  }
  std::optional<Clock::time_point> patience;
  for (int attempts = 0;;) {
    const uint64_t arrivals = hub_.arrivals();
    Federation federation(store_, hub_, job_.analyst, id(),
                          [this](const Activities& activities) { Watch(activities, /*waiting=*/false); });
    if (job_.task.listed() && job_.starts == 1 && !patience) federation.TrustCatalogs();
    try {
      return Analyse(job_.task, federation);
    } catch (const Absent& absent) {
      attempts += federation.has_asked();
      if (attempts == limits::kAttempts) throw;
      if (!patience || federation.has_asked())
        patience = job_.task.wait() ? Clock::time_point::max() : hub_.ExpectedBy(absent.owners());
      // Nobody says when an owner that is online shares a table, so a job that waits also looks now and then.
      const auto next_look = Clock::now() + std::chrono::seconds(job_.task.wait() ? 30 : 3600);
      const auto is_worth_trying = [&] { return hub_.arrivals() != arrivals || Clock::now() > next_look; };
      if (!WaitUntil(*patience, absent.reason(), is_worth_trying)) throw;
    }
  }
}

bool RunningJob::WaitUntil(Clock::time_point time, const std::string& reason, const std::function<bool()>& ready) {
  if (Clock::now() >= time) return ready();
  while (Clock::now() < time) {
    Watch({{"", "waiting, since " + reason}}, /*waiting=*/true);
    std::this_thread::sleep_for(kTick);
    if (ready()) return true;
  }
  return false;
}

void RunningJob::Watch(const Activities& activities, bool waiting) {
  if (stop_.stop_requested()) Fail("suspended");
  store_.Find(job_.analyst.key);
  const Lock lock(mutex_);
  if (!activities.empty()) activities_ = activities;
  waiting_ = waiting;
  if (!cancelled_by_.empty()) Fail<Cancelled>("cancelled by {}", cancelled_by_);
  const double allowed = job_.task.deadline() > 0 ? job_.task.deadline() : limits::kDeadline / std::chrono::seconds(1);
  if (UnixTime() > job_.began + allowed) {
    Fail("the job passed its deadline of {:g} seconds{}; allow more with --deadline", allowed,
         activities_.empty() ? "" : " (" + InOneLine(activities_) + ")");
  }
}

bool RunningJob::IsVisibleTo(const Member& member) const { return member.key == job_.analyst.key || member.is_admin(); }

bool RunningJob::HasEnded() const {
  const Lock lock(mutex_);
  return result_ || failure_;
}

void RunningJob::Describe(v1::Jobs::Job& job) const {
  const Lock lock(mutex_);
  job.set_state(waiting_ ? "waiting" : "running");
  job.set_detail(InOneLine(activities_));
  job.set_asked(activities_.size() - activities_.count(""));
  job.set_answered(std::ranges::count_if(activities_, [](const auto& entry) { return entry.second == Hub::kDone; }));
}

v1::Event RunningJob::Follow(const std::function<void(const std::string&)>& watch) const {
  Lock lock(mutex_);
  while (!ended_.wait_for(lock, kTick, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return result_ || failure_; })) {
    const std::string line = InOneLine(activities_);
    lock.unlock();
    watch(line);
    lock.lock();
  }
  if (failure_) std::rethrow_exception(failure_);
  return *result_;
}

void RunningJob::Cancel(const Member& by) {
  Lock lock(mutex_);
  cancelled_by_ = by.name;
  ended_.wait(lock, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return result_ || failure_; });
  if (result_) Fail("job {0} was done before it could be cancelled; `covey show {0}` prints its result", id());
}

}  // namespace covey
