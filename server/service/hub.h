// The owners' streams, all served by one thread, and the exchanges that jobs hold over them.
#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "common/base/clock.h"
#include "covey/v1/owner.grpc.pb.h"
#include "server/service/store.h"

namespace covey {

class Hub {
 public:
  struct Caller {
    std::string job;
    std::string analyst = {};
    std::function<void(const v1::Progress&)> report = [](const v1::Progress&) {};
    std::function<void()> check_wanted = [] {};  // Called now and then. It throws to give the exchange up.
    Clock::time_point deadline = Clock::time_point::max();
  };
  // These are called on the hub's thread, and must not wait.
  struct Events {
    std::function<void(const std::string& owner)> online;
    std::function<void(const std::string& bandit)> sync_wanted;
  };

  Hub(Store& store, grpc::ServerBuilder& builder);
  ~Hub();

  // Once the server has started.
  void Start(Events events);
  // Once it has been shut down.
  void Stop();

  bool IsOnline(const std::string& owner);
  void Disconnect(const std::string& owner);

  // Sends the requests, and waits until each owner has answered, has lost its stream or has been silent too long, or
  // until the deadline.
  Replies Ask(const Caller& caller, const Requests& requests);
  // An exchange for a job of many steps, which the owners forget when it is destroyed.
  Exchange Open(Caller caller);

 private:
  struct Stream;
  struct Waiting;
  using StreamPointer = std::shared_ptr<Stream>;

  void End(const std::string& job, const std::set<std::string>& owners);
  void Accept();
  void OnAccepted(const StreamPointer& stream);
  void Read(const StreamPointer& stream);
  void OnReply(const StreamPointer& stream, v1::Reply reply);
  void OnClosed(const StreamPointer& stream);
  // These need mutex_.
  void Send(const StreamPointer& stream, const std::vector<v1::Frame>& frames);
  void Write(const StreamPointer& stream);

  Store& store_;
  Events events_;
  v1::Owner::AsyncService service_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;

  std::mutex mutex_;  // Guards all below, and each stream's outbox.
  bool closing_ = false;
  std::map<std::string, StreamPointer> streams_;
  uint32_t last_sequence_ = 0;
  std::map<uint32_t, Waiting*> exchanges_;  // By sequence number.

  std::jthread thread_;
};

}  // namespace covey
