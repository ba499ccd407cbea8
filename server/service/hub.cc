#include "server/service/hub.h"

#include <grpcpp/grpcpp.h>

#include <deque>

#include "common/base/clock.h"
#include "common/base/process.h"
#include "common/link/frames.h"
#include "common/link/status.h"
#include "server/service/authority.h"

namespace covey {
namespace {

// What to do when an operation on the queue completes. The queue's thread deletes it.
using Completion = std::function<void(bool ok)>;

void* Then(Completion completion) { return new Completion(std::move(completion)); }

}  // namespace

struct Hub::Stream {
  grpc::ServerContext context;
  grpc::ServerAsyncReaderWriter<v1::Frame, v1::Frame> link{&context};
  Member owner;
  std::string version;
  v1::Frame incoming;
  FrameReader<v1::Reply> reader;
  std::deque<v1::Frame> outbox;  // The first is being written.
};

struct Hub::Waiting {
  std::map<Stream*, Clock::time_point> last_heard;  // Of those that have not answered.
  Replies replies;
  std::vector<v1::Progress> progress;
  std::condition_variable changed;
};

Hub::Hub(Store& store, grpc::ServerBuilder& builder) : store_(store), queue_(builder.AddCompletionQueue()) {
  builder.RegisterService(&service_);
  thread_ = std::jthread([this] {
    void* tag = nullptr;
    for (bool ok = false; queue_->Next(&tag, &ok);) (*std::unique_ptr<Completion>(static_cast<Completion*>(tag)))(ok);
  });
}

Hub::~Hub() { Stop(); }

void Hub::Start(Events events) {
  events_ = std::move(events);
  Accept();
}

void Hub::Stop() {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(closing_, true)) return;
    queue_->Shutdown();
  }
  thread_.join();
  streams_.clear();
}

void Hub::Accept() {
  const auto stream = std::make_shared<Stream>();
  const std::lock_guard lock(mutex_);
  if (closing_) return;
  service_.RequestLink(&stream->context, &stream->link, queue_.get(), queue_.get(), Then([this, stream](bool ok) {
    if (ok) OnAccepted(stream);
  }));
}

void Hub::OnAccepted(const StreamPointer& stream) {
  Accept();
  const grpc::Status status = StatusOf([&] { stream->owner = Authenticate(stream->context, store_, {role::kOwner}); });
  if (status.ok()) return Read(stream);
  const std::lock_guard lock(mutex_);
  if (!closing_) stream->link.Finish(status, Then([stream](bool) {}));
}

void Hub::Read(const StreamPointer& stream) {
  const std::lock_guard lock(mutex_);
  if (closing_) return;
  stream->link.Read(&stream->incoming, Then([this, stream](bool ok) {
    try {
      if (!ok) return OnClosed(stream);
      if (auto reply = stream->reader.Add(stream->incoming)) OnReply(stream, std::move(*reply));
    } catch (const std::exception& error) {
      LogWarning(stream->owner.name + ": " + error.what());
      stream->context.TryCancel();
    }
    if (ok) Read(stream);
  }));
}

void Hub::OnReply(const StreamPointer& stream, v1::Reply reply) {
  const std::string& name = stream->owner.name;
  if (reply.has_hello()) {
    store_.SetCatalog(name, reply.hello().catalog());
    store_.Seen(name, stream->version = reply.hello().version().substr(0, limits::kNameBytes));
    LogInfo(name + " is online");
    v1::Request welcome;
    welcome.mutable_end();
    std::unique_lock lock(mutex_);
    // Under the lock, so that a revocation either is seen here or finds the stream.
    store_.Find(stream->owner.key);
    if (const StreamPointer old = std::exchange(streams_[name], stream)) old->context.TryCancel();
    Send(stream, ToFrames(welcome));
    lock.unlock();
    return events_.online(name);
  }
  if (reply.bandit().has_want_sync()) return events_.sync_wanted(reply.bandit().want_sync());
  const std::lock_guard lock(mutex_);
  const auto exchange = exchanges_.find(reply.sequence());
  if (exchange == exchanges_.end() || !exchange->second->last_heard.contains(stream.get())) return;
  Waiting& waiting = *exchange->second;
  v1::Progress& progress = waiting.progress.emplace_back();
  progress.set_owner(name);
  progress.set_activity(reply.has_progress() ? reply.progress().substr(0, 200) : "done");
  if (reply.has_progress()) {
    waiting.last_heard[stream.get()] = Clock::now();
  } else {
    waiting.last_heard.erase(stream.get());
    waiting.replies[name] = std::move(reply);
  }
  if (waiting.last_heard.empty()) waiting.changed.notify_one();
}

void Hub::OnClosed(const StreamPointer& stream) {
  stream->context.TryCancel();
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [sequence, waiting] : exchanges_) {
      if (waiting->last_heard.erase(stream.get()) > 0) waiting->changed.notify_one();
    }
    const auto current = streams_.find(stream->owner.name);
    if (current == streams_.end() || current->second != stream) return;
    streams_.erase(current);
  }
  LogInfo(stream->owner.name + " is offline");
  store_.Seen(stream->owner.name, stream->version);
}

void Hub::Send(const StreamPointer& stream, const std::vector<v1::Frame>& frames) {
  const bool was_idle = stream->outbox.empty();
  stream->outbox.insert(stream->outbox.end(), frames.begin(), frames.end());
  if (was_idle) Write(stream);
}

void Hub::Write(const StreamPointer& stream) {
  if (closing_ || stream->outbox.empty()) return;
  stream->link.Write(stream->outbox.front(), Then([this, stream](bool ok) {
                       const std::lock_guard lock(mutex_);
                       if (!ok) return;
                       stream->outbox.pop_front();
                       Write(stream);
                     }));
}

bool Hub::IsOnline(const std::string& owner) {
  const std::lock_guard lock(mutex_);
  return streams_.contains(owner);
}

void Hub::Disconnect(const std::string& owner) {
  const std::lock_guard lock(mutex_);
  if (const auto stream = streams_.extract(owner)) stream.mapped()->context.TryCancel();
}

void Hub::End(const std::string& job, const std::set<std::string>& owners) {
  v1::Request end;
  end.set_job(job);
  end.mutable_end();
  const std::lock_guard lock(mutex_);
  for (const std::string& owner : owners) {
    if (streams_.contains(owner)) Send(streams_[owner], ToFrames(end));
  }
}

Exchange Hub::Open(Caller caller) {
  const auto asked = std::make_shared<std::set<std::string>>();
  const std::shared_ptr<void> ender(nullptr, [this, asked, job = caller.job](void*) { End(job, *asked); });
  return [this, asked, ender, caller = std::move(caller)](const Requests& requests) {
    caller.check_wanted();
    for (const auto& [owner, request] : requests) asked->insert(owner);
    return Ask(caller, requests);
  };
}

Replies Hub::Ask(const Caller& caller, const Requests& requests) {
  Waiting waiting;
  std::unique_lock lock(mutex_);
  const uint32_t sequence = ++last_sequence_;
  exchanges_[sequence] = &waiting;
  const std::shared_ptr<void> forget(nullptr, [&](void*) {
    if (!lock.owns_lock()) lock.lock();
    exchanges_.erase(sequence);
  });

  const v1::Request* framed = nullptr;
  std::vector<v1::Frame> frames;
  for (const auto& [owner, request] : requests) {
    if (!streams_.contains(owner)) continue;
    if (std::exchange(framed, request.get()) != request.get()) {
      v1::Request addressed = *request;
      addressed.set_job(caller.job);
      addressed.set_analyst(caller.analyst);
      addressed.set_sequence(sequence);
      frames = ToFrames(addressed);
    }
    waiting.last_heard[streams_[owner].get()] = Clock::now();
    Send(streams_[owner], frames);
  }

  const auto next_look = [&] { return std::min(caller.deadline, Clock::now() + std::chrono::milliseconds(100)); };
  while (!waiting.changed.wait_until(lock, next_look(), [&] { return waiting.last_heard.empty(); }) &&
         Clock::now() < caller.deadline) {
    std::erase_if(waiting.last_heard, [](const auto& heard) { return Clock::now() - heard.second > limits::kSilence; });
    const std::vector<v1::Progress> progress = std::exchange(waiting.progress, {});
    lock.unlock();
    caller.check_wanted();
    std::ranges::for_each(progress, caller.report);
    lock.lock();
  }
  return std::move(waiting.replies);
}

}  // namespace covey
