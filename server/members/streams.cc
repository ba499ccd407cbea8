#include "server/members/streams.h"

#include <grpcpp/grpcpp.h>

#include "common/base/process.h"
#include "common/link/status.h"
#include "server/members/authenticate.h"

namespace covey {
namespace {

// What to do when an operation on the queue completes. The queue's thread deletes it.
using Completion = std::function<void(bool ok)>;

void* Then(Completion completion) { return new Completion(std::move(completion)); }

}  // namespace

Streams::Streams(Store& store, grpc::ServerBuilder& builder, Events events)
    : store_(store), events_(std::move(events)), queue_(builder.AddCompletionQueue()) {
  builder.RegisterService(&service_);
  thread_ = std::jthread([this] {
    void* tag = nullptr;
    for (bool ok = false; queue_->Next(&tag, &ok);) {
      // Whoever started the operation has then finished with the stream.
      { const Lock finished(mutex_); }
      (*std::unique_ptr<Completion>(static_cast<Completion*>(tag)))(ok);
    }
  });
}

void Streams::Stop() {
  {
    const Lock lock(mutex_);
    if (std::exchange(closing_, true)) return;
    queue_->Shutdown();
  }
  thread_.join();
}

void Streams::Accept() {
  const auto stream = std::make_shared<Stream>();
  const Lock lock(mutex_);
  if (closing_) return;
  service_.RequestLink(&stream->context_, &stream->link_, queue_.get(), queue_.get(), Then([this, stream](bool ok) {
    if (ok) OnAccepted(stream);
  }));
}

void Streams::OnAccepted(const Pointer& stream) {
  Accept();
  const grpc::Status status =
      StatusOf([&] { stream->owner_ = Authenticate(stream->context_, store_, {role::kOwner}); });
  status.ok() ? Read(stream) : Close(stream, status);
}

void Streams::Read(const Pointer& stream) {
  const Lock lock(mutex_);
  if (closing_) return;
  stream->link_.Read(&stream->incoming_,
                     Then([this, stream](bool ok) { ok ? OnFrame(stream) : Close(stream, grpc::Status::CANCELLED); }));
}

void Streams::OnFrame(const Pointer& stream) {
  stream->last_heard_ = Clock::now();
  const grpc::Status status = StatusOf([&] {
    const v1::Frame frame = std::move(stream->incoming_);
    if (auto reply = stream->reader_.Add(frame, events_.longest_message(stream)))
      events_.message(stream, std::move(*reply));
  });
  if (status.ok()) return Read(stream);
  LogWarning(stream->owner_.name + ": " + status.error_message());
  Close(stream, status);
}

void Streams::Close(const Pointer& stream, const grpc::Status& status) {
  stream->reader_ = {};
  const grpc::Status noted = StatusOf([&] { events_.closed(stream); });
  if (!noted.ok()) LogWarning(noted.error_message());
  const Lock lock(mutex_);
  // Only a stream that has not been welcomed is told why, since a status would have to wait for any write.
  if (closing_ || stream->has_written_) return stream->Cancel();
  stream->link_.Finish(status, Then([stream](bool) {}));
}

void Streams::Send(const Pointer& stream, const Frames& frames) {
  const Lock lock(mutex_);
  if (stream->outbox_.size() > limits::kUnsentFrames) return stream->Cancel();
  const bool was_idle = stream->outbox_.empty();
  for (const v1::Frame& frame : *frames) stream->outbox_.emplace_back(frames, &frame);
  stream->has_written_ = true;
  if (was_idle) Write(stream);
}

void Streams::Write(const Pointer& stream) {
  if (closing_ || stream->outbox_.empty()) return;
  stream->link_.Write(*stream->outbox_.front(), Then([this, stream](bool ok) {
    const Lock lock(mutex_);
    if (!ok) return;
    if (!stream->outbox_.front()->last()) stream->last_heard_ = Clock::now();
    stream->outbox_.pop_front();
    Write(stream);
  }));
}

}  // namespace covey
