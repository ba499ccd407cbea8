#include "cli/session/remote.h"

#include <grpcpp/grpcpp.h>

#include <csignal>
#include <thread>

#include "common/base/process.h"
#include "common/link/call.h"
#include "covey/v1/analyst.grpc.pb.h"

namespace covey {

Remote::Remote(const Path& profile) {
  if (profile.empty()) {
    Fail<UsageError>(
        "no federation is chosen; give its profile with --profile or COVEY_PROFILE (or, for a fit on your own "
        "files, --db FILE)");
  }
  const Profile fresh = FreshProfile(profile);
  address_ = fresh.address;
  channel_ = Dial(fresh);
}

void Remote::Stream(const v1::Task& task, const std::function<bool(v1::Event&)>& take) const {
  grpc::ClientContext context;
  v1::Analyst::Stub stub(channel_);
  const auto events = stub.Analyse(&context, task);
  for (v1::Event event; events->Read(&event);) {
    if (take(event)) continue;
    context.TryCancel();
    events->Finish();
    return;
  }
  CheckCall(events->Finish(), address_);
}

v1::Event Remote::Analyse(const v1::Task& task, const std::function<void(const v1::Progress&)>& report) const {
  constexpr std::chrono::minutes kPatience{1};
  v1::Task again = task;
  v1::Event result;
  std::optional<IfInterrupted> if_interrupted;
  std::optional<Clock::time_point> lost_at;
  bool was_reached = false;
  const auto take = [&](v1::Event& event) {
    was_reached = true;
    lost_at.reset();
    if (event.has_job()) {
      again.set_show(event.job());
      if_interrupted.emplace(std::bind_front(&Remote::OnInterruption, this, event.job()));
    } else {
      event.has_progress() ? report(event.progress()) : result.Swap(&event);
    }
    return true;
  };
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
    try {
      Stream(v1::Task(again), take);
      return result;
    } catch (const Unreachable& error) {
      if (!was_reached || !again.has_show()) throw;
      lost_at = lost_at.value_or(Clock::now());
      if (Clock::now() > *lost_at + kPatience)
        Fail("{0}; job {1} goes on when it is back, and `covey show {1}` waits for it", error.what(), again.show());
      v1::Progress progress;
      progress.set_activity("waiting for the coordinator");
      report(progress);
      grpc::experimental::ChannelResetConnectionBackoff(channel_.get());
    }
  }
}

void Remote::OnInterruption(const std::string& job, int signal) const {
  try {
    if (signal != SIGINT) Fail("it goes on; `covey show {}` waits for it", job);
    Cancel(job);
  } catch (const Error& error) {
    LogWarning(fmt::format("job {} is not cancelled: {}", job, error.what()));
  }
}

std::string Remote::Submit(const v1::Task& task) const {
  std::string job;
  Stream(task, [&](v1::Event& event) { return (job = event.job()).empty(); });
  if (job.empty()) Fail("this coordinator keeps no jobs; upgrade it");
  return job;
}

v1::Jobs Remote::Jobs(uint32_t last) const {
  v1::JobFilter filter;
  filter.set_last(last);
  return Call(channel_, address_, &v1::Analyst::Stub::ListJobs, filter);
}

void Remote::Cancel(const std::string& job) const {
  v1::JobFilter filter;
  filter.set_id(job);
  Call(channel_, address_, &v1::Analyst::Stub::Cancel, filter, std::chrono::seconds(10));
}

v1::Members Remote::Members() const { return Call(channel_, address_, &v1::Analyst::Stub::ListMembers, {}); }

std::string Remote::Invite(const v1::Invitation& invitation) const {
  return Call(channel_, address_, &v1::Analyst::Stub::Invite, invitation).token();
}

void Remote::Revoke(const std::string& name) const {
  v1::Revocation revocation;
  revocation.set_name(name);
  Call(channel_, address_, &v1::Analyst::Stub::Revoke, revocation);
}

std::string Remote::DashboardLink() const {
  return Call(channel_, address_, &v1::Analyst::Stub::OpenDashboard, {}).url();
}

}  // namespace covey
