#include "client/daemon/daemon.h"

#include <grpcpp/grpcpp.h>

#include <condition_variable>
#include <list>
#include <random>
#include <thread>

#include "client/daemon/workers.h"
#include "common/base/clock.h"
#include "common/base/limits.h"
#include "common/base/mutex.h"
#include "common/base/process.h"
#include "common/base/resources.h"
#include "common/link/channel.h"
#include "common/link/frames.h"
#include "covey/v1/owner.grpc.pb.h"

namespace covey {
namespace {

using namespace std::chrono_literals;

// One stream, from its hello to its end. Each request is answered on a thread of its own, so a long scan holds up no
// other job.
class Link {
 public:
  Link(const Profile& profile, Owner& owner, Clock::duration ping)
      : address_(profile.address), owner_(owner), channel_(Dial(profile, ping)), stub_(v1::Owner::NewStub(channel_)) {}

  // Throws the reason for which the stream ended.
  void Run(const std::stop_token& stop) {
    const std::stop_callback cancel(stop, [this] { context_.TryCancel(); });
    stream_ = stub_->Link(&context_);
    // A ticket is drawn only for a hello that may arrive, so that a copy of an offline device does not hold the next.
    if (channel_->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_READY) {
      Send(owner_.Hello());
    } else {
      stream_->WritesDone();
    }
    owner_.device().OnSyncWanted([this](const std::string& bandit) {
      const Lock lock(mutex_);
      wanted_syncs_.push_back(bandit);
      changed_.notify_one();
      return true;
    });
    try {
      const std::jthread reporter([this](const std::stop_token& done) { ReportProgress(done); });
      FrameReader<v1::Request> reader;
      for (v1::Frame frame; stream_->Read(&frame);) {
        if (std::optional<v1::Request> request = reader.Add(frame)) Take(std::move(*request));
      }
    } catch (const Error& error) {
      LogWarning(error.what());
      context_.TryCancel();
    }
    Drain();
    CheckCall(stream_->Finish(), address_);
    Fail("the coordinator at {} closed the link", address_);
  }

  bool was_accepted() const { return accepted_; }

 private:
  struct Work {
    std::string job;
    uint64_t sequence;
    Clock::time_point start = Clock::now();
  };

  void Take(v1::Request request) {
    if (!std::exchange(accepted_, true)) {
      owner_.audit().LinkIsUp();
      LogInfo("connected to " + address_);
    }
    if (request.has_end()) {
      owner_.End(request.job());
      if (!request.job().empty()) ReleaseMemory();
      return;
    }
    Work next{request.job(), request.sequence()};
    std::function<v1::Reply()> answer = owner_.Accept(std::move(request));
    if (!answer) return;
    const Lock lock(mutex_);
    workers_.Start([this, work = works_.insert(works_.end(), std::move(next)), answer = std::move(answer)]() mutable {
      Send(std::exchange(answer, nullptr)());
      const Lock done_lock(mutex_);
      works_.erase(work);
    });
    if (std::exchange(idle_, false)) changed_.notify_one();
    ExpectOfPeer(works_.size() <= size_t{4} * limits::kJobsAtOwner, "too many requests at once");
  }

  // Tells the coordinator each second which requests are still being worked on, and passes on bandits' wishes for a
  // sync, so that no decision waits for the network. It sleeps while there is neither.
  void ReportProgress(const std::stop_token& done) {
    Lock lock(mutex_);
    const auto wants_sync = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return !wanted_syncs_.empty(); };
    while (changed_.wait(lock, done, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return !idle_ || wants_sync(); }) &&
           !done.stop_requested()) {
      changed_.wait_for(lock, done, 1s, wants_sync);
      const std::vector<std::string> bandits = std::exchange(wanted_syncs_, {});
      const auto slow = Filter(works_, [](const Work& work) { return Clock::now() - work.start >= 1s; });
      idle_ = works_.empty();
      lock.unlock();
      for (const std::string& bandit : bandits) {
        if (const std::optional<v1::Reply> wish = owner_.WishForSync(bandit)) Send(*wish);
      }
      for (const Work& work : slow) {
        v1::Reply report;
        report.set_job(work.job);
        report.set_sequence(work.sequence);
        report.set_progress(owner_.Activity(work.job));
        Send(report);
      }
      lock.lock();
    }
  }

  void Send(const v1::Reply& reply) {
    const std::lock_guard lock(sending_);
    try {
      for (const v1::Frame& frame : ToFrames(reply)) stream_->Write(frame);
    } catch (const Error& error) {
      LogWarning(error.what());
      context_.TryCancel();
    }
  }

  void Drain() {
    owner_.device().OnSyncWanted(nullptr);
    owner_.EndAll();
    workers_.Finish();
  }

  std::string address_;
  Owner& owner_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<v1::Owner::Stub> stub_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::Frame, v1::Frame>> stream_;
  std::mutex sending_;
  bool accepted_ = false;

  // A bandit takes this while it holds the ledger, so nothing of the owner is called under it.
  Mutex mutex_;
  std::condition_variable_any changed_;
  std::list<Work> works_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::string> wanted_syncs_ ABSL_GUARDED_BY(mutex_);
  bool idle_ ABSL_GUARDED_BY(mutex_) = true;
  Workers workers_;
};

void NoteTrouble(Owner& owner, const std::string& trouble) {
  LogWarning(trouble + "; trying again");
  try {
    owner.audit().LinkIsDown(trouble);
  } catch (const Error& error) {
    LogWarning(error.what());
  }
}

}  // namespace

void StayLinked(const Home& home, Owner& owner, Clock::duration ping, const std::stop_token& stop) {
  constexpr std::chrono::duration<double> kFirstPause = 100ms;
  constexpr std::chrono::duration<double> kLongestPause = 10s;
  std::minstd_rand jitter(std::random_device{}());
  std::string last_reason;
  for (auto pause = kFirstPause; !stop.stop_requested(); pause = std::min(1.5 * pause, kLongestPause)) {
    std::optional<Link> link;
    try {
      link.emplace(FreshProfile(home.profile()), owner, ping).Run(stop);
    } catch (const NotAccepted&) {
      throw;
    } catch (const Error& error) {
      if (stop.stop_requested()) return;
      const bool was_up = link && link->was_accepted();
      if (was_up) pause = kFirstPause;
      if (std::exchange(last_reason, error.what()) != error.what() || was_up) NoteTrouble(owner, last_reason);
    }
    link.reset();
    // A fleet that lost its coordinator must not come back all at once.
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, pause * std::uniform_real_distribution(0.5, 1.0)(jitter),
                                           [] { return false; });
  }
}

}  // namespace covey
