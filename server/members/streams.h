// The owners' gRPC streams, all served by one thread: whole messages in and out, within the limits on size.
#pragma once

#include <deque>
#include <thread>

#include "common/base/clock.h"
#include "common/base/mutex.h"
#include "common/link/frames.h"
#include "covey/v1/owner.grpc.pb.h"
#include "server/members/store.h"

namespace covey {

using Frames = std::shared_ptr<const std::vector<v1::Frame>>;

class Stream {
 public:
  const Member& owner() const { return owner_; }
  // When a frame last came, or a long message last made headway.
  Clock::time_point last_heard() const { return last_heard_; }
  void Cancel() { context_.TryCancel(); }

 private:
  friend class Streams;

  grpc::ServerContext context_;
  grpc::ServerAsyncReaderWriter<v1::Frame, v1::Frame> link_{&context_};
  Member owner_;
  std::atomic<Clock::time_point> last_heard_ = Clock::now();
  v1::Frame incoming_;
  FrameReader<v1::Reply> reader_;
  // Under Streams::mutex_:
  std::deque<std::shared_ptr<const v1::Frame>> outbox_;  // The first is being written.
  bool has_written_ = false;
};

class Streams {
 public:
  using Pointer = std::shared_ptr<Stream>;

  // These are called on the streams' thread, and must not wait. What they throw ends the stream.
  struct Events {
    std::function<size_t(const Pointer&)> longest_message;
    std::function<void(const Pointer&, v1::Reply)> message;
    std::function<void(const Pointer&)> closed;
  };

  Streams(Store& store, grpc::ServerBuilder& builder, Events events);
  ~Streams() { Stop(); }

  // Once the server has started.
  void Accept();
  // Once it has been shut down.
  void Stop();

  void Send(const Pointer& stream, const Frames& frames);

 private:
  void OnAccepted(const Pointer& stream);
  void Read(const Pointer& stream);
  void OnFrame(const Pointer& stream);
  void Close(const Pointer& stream, const grpc::Status& status);
  void Write(const Pointer& stream) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Store& store_;
  Events events_;
  v1::Owner::AsyncService service_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  Mutex mutex_;
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::jthread thread_;
};

}  // namespace covey
