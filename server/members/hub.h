// The owners that are online, and the exchanges that jobs hold with them.
#pragma once

#include <condition_variable>
#include <set>

#include "common/base/mutex.h"
#include "common/base/rate_limit.h"
#include "server/analysis/analysis.h"
#include "server/members/streams.h"
#include "server/round/attendance.h"

namespace covey {

class Hub {
 public:
  struct Caller {
    std::string job;
    std::string analyst = {};
    // Called ten times a second during a slow exchange. It throws to give the exchange up.
    std::function<void(const Activities&)> watch = [](const Activities&) {};
    Clock::time_point deadline = Clock::time_point::max();
    Clock::duration patience = std::chrono::years(1);  // For each exchange.
    Clock::duration silence = limits::kSilence;
  };
  // These are called on the streams' thread, and must not wait.
  struct Events {
    std::function<void(const std::string& owner)> online;
    std::function<void(const std::string& bandit)> sync_wanted;
  };

  static constexpr std::string_view kDone = "done";  // The activity of an owner that has answered.

  Hub(Store& store, grpc::ServerBuilder& builder);

  // Once the server has started.
  void Start(Events events);
  // Once it has been shut down.
  void Stop();

  bool IsOnline(const std::string& owner);
  std::vector<std::string> Online();
  // All members, with the state of each.
  v1::Members Members();
  // How often an owner has come online.
  uint64_t arrivals() const { return arrivals_; }
  // Until when one of these owners may be about to dial again, since its link broke or the coordinator started.
  Clock::time_point ExpectedBy(const std::vector<std::string>& owners);
  void Disconnect(const std::string& owner);

  // Sends the requests, and waits until each owner has answered, has lost its stream or has been silent too long, or
  // until the deadline.
  Replies Ask(const Caller& caller, const Requests& requests);
  // An exchange for a job of many steps, which the owners forget when it is destroyed.
  Exchange Open(Caller caller);

 private:
  struct Seat {
    Streams::Pointer stream;
    std::string version;
    std::string instance;
    uint64_t arrival = 0;
    std::optional<Clock::time_point> challenged = {};  // By another instance.
    std::set<uint64_t> long_answers = {};              // That it still owes, even if nobody waits for them any more.
    RateLimit stray_messages{limits::kStrayMessages, 5 * limits::kStrayMessages};
  };
  struct Waiting {
    std::set<Streams::Pointer> unanswered;
    Replies replies;
    Activities activities;
    std::condition_variable changed;
  };

  size_t LongestMessage(const Streams::Pointer& stream);
  void OnMessage(const Streams::Pointer& stream, v1::Reply reply);
  void OnHello(const Streams::Pointer& stream, const v1::Reply::Hello& hello);
  void RefuseIfClone(const Streams::Pointer& stream, const std::string& instance);
  void OnClosed(const Streams::Pointer& stream);
  Replies Ask(const Caller& caller, const Requests& requests, Attendance& attendance);
  void End(const std::string& job, const std::vector<std::string>& owners) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void SendAll(const Caller& caller, const Requests& requests, Attendance& attendance, uint64_t sequence,
               Waiting& waiting) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Store& store_;
  Events events_;
  const Clock::time_point started_ = Clock::now();
  std::atomic<uint64_t> arrivals_ = 0;

  Mutex mutex_;
  std::map<std::string, Seat> seats_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, Clock::time_point> lost_at_ ABSL_GUARDED_BY(mutex_);
  uint64_t last_sequence_ ABSL_GUARDED_BY(mutex_) = 0;
  std::map<uint64_t, Waiting*> exchanges_ ABSL_GUARDED_BY(mutex_);  // By sequence number.

  Streams streams_;
};

}  // namespace covey
