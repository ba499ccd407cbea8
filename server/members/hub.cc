#include "server/members/hub.h"

#include <absl/cleanup/cleanup.h>

#include "common/base/process.h"

namespace covey {
namespace {

using namespace std::chrono_literals;

Frames Framed(const v1::Request& request, const v1::Request& envelope = {}) {
  return std::make_shared<const std::vector<v1::Frame>>(ToFrames(request, envelope.SerializeAsString()));
}

bool HasLongAnswer(const v1::Request& request) {
  if (request.has_then()) return HasLongAnswer(request.then());
  return request.has_pool() || request.has_compute() || request.sum().has_upload();
}

}  // namespace

Hub::Hub(Store& store, grpc::ServerBuilder& builder)
    : store_(store),
      streams_(store, builder,
               {std::bind_front(&Hub::LongestMessage, this), std::bind_front(&Hub::OnMessage, this),
                std::bind_front(&Hub::OnClosed, this)}) {}

void Hub::Start(Events events) {
  events_ = std::move(events);
  streams_.Accept();
}

void Hub::Stop() {
  streams_.Stop();
  const Lock lock(mutex_);
  seats_.clear();
  for (const auto& [sequence, waiting] : exchanges_) waiting->unanswered.clear();
}

size_t Hub::LongestMessage(const Streams::Pointer& stream) {
  const Lock lock(mutex_);
  const auto seat = seats_.find(stream->owner().name);
  const bool may_be_long = seat != seats_.end() && seat->second.stream == stream && !seat->second.long_answers.empty();
  return may_be_long ? limits::kMessageBytes : limits::kBriefBytes;
}

void Hub::OnMessage(const Streams::Pointer& stream, v1::Reply reply) {
  const std::string& name = stream->owner().name;
  Lock lock(mutex_);
  const auto seat = seats_.find(name);
  if (seat == seats_.end() || seat->second.stream != stream) {
    lock.unlock();
    if (!reply.has_hello()) Fail("this link has been replaced");
    return OnHello(stream, reply.hello());
  }
  if (!reply.has_progress()) seat->second.long_answers.erase(reply.sequence());
  const auto exchange = exchanges_.find(reply.sequence());
  const bool is_awaited = exchange != exchanges_.end() && exchange->second->unanswered.contains(stream);
  if (!is_awaited || reply.has_progress())
    ExpectOfPeer(seat->second.stray_messages.Take(), "an endless stream of messages");
  if (!is_awaited) {
    lock.unlock();
    if (reply.bandit().has_want_sync()) events_.sync_wanted(reply.bandit().want_sync());
    return;
  }
  Waiting& waiting = *exchange->second;
  waiting.activities[name] = reply.has_progress() ? reply.progress().substr(0, 200) : kDone;
  if (reply.has_progress()) return;
  waiting.unanswered.erase(stream);
  waiting.replies[name] = std::move(reply);
  if (waiting.unanswered.empty()) waiting.changed.notify_one();
}

// A daemon that has just been restarted finds its old stream still here, and so does a clone. So the newcomer is sent
// away for a moment, while the old stream is asked for a sign of life.
void Hub::RefuseIfClone(const Streams::Pointer& stream, const std::string& instance) {
  const std::string& name = stream->owner().name;
  Lock lock(mutex_);
  const auto found = seats_.find(name);
  if (found == seats_.end() || found->second.instance == instance ||
      found->second.stream->owner().key != stream->owner().key)
    return;
  Seat& seat = found->second;
  if (!seat.challenged || Clock::now() > *seat.challenged + 30s) {
    seat.challenged = Clock::now();
    v1::Request probe;
    probe.mutable_list();
    probe.set_sequence(++last_sequence_);
    streams_.Send(seat.stream, Framed(probe));
  } else if (seat.stream->last_heard() > *seat.challenged) {
    seat.challenged.reset();
    lock.unlock();
    store_.Warn(name, "a second daemon with its key was refused, so its folder has been cloned");
    Fail<NotAccepted>(
        "another daemon is online as {}, so this folder is a clone; stop that one, or join anew with a token of its "
        "own",
        name);
  } else if (Clock::now() > *seat.challenged + 3s) {
    return;
  }
  Fail<Unreachable>("an earlier link of {} is being checked", name);
}

void Hub::OnHello(const Streams::Pointer& stream, const v1::Reply::Hello& hello) {
  const std::string& name = stream->owner().name;
  RefuseIfClone(stream, hello.instance());
  store_.Greet(stream->owner(), hello);
  Lock lock(mutex_);
  // Under the lock, so that a revocation either is seen here or finds the stream.
  store_.Find(stream->owner().key);
  const Seat old = std::exchange(
      seats_[name], Seat{stream, hello.version().substr(0, limits::kNameBytes), hello.instance(), ++arrivals_});
  if (old.stream) old.stream->Cancel();
  End("", {name});
  lock.unlock();
  LogInfo(name + " is online");
  events_.online(name);
}

void Hub::OnClosed(const Streams::Pointer& stream) {
  const std::string& name = stream->owner().name;
  Lock lock(mutex_);
  for (const auto& [sequence, waiting] : exchanges_) {
    if (waiting->unanswered.erase(stream) > 0) waiting->changed.notify_one();
  }
  const auto seat = seats_.find(name);
  if (seat == seats_.end() || seat->second.stream != stream) return;
  const std::string version = seats_.extract(seat).mapped().version;
  lost_at_[name] = Clock::now();
  lock.unlock();
  LogInfo(name + " is offline");
  store_.Seen(name, version);
}

bool Hub::IsOnline(const std::string& owner) {
  const Lock lock(mutex_);
  return seats_.contains(owner);
}

std::vector<std::string> Hub::Online() {
  const Lock lock(mutex_);
  return OwnersIn(seats_);
}

v1::Members Hub::Members() {
  v1::Members members = store_.Members();
  for (v1::Members::Member& member : *members.mutable_members()) {
    member.set_online(IsOnline(member.name()));
    if (member.online()) member.set_last_seen(static_cast<int64_t>(UnixTime()));
  }
  return members;
}

// A daemon dials at once when its link breaks, and then at least every ten seconds.
Clock::time_point Hub::ExpectedBy(const std::vector<std::string>& owners) {
  const Lock lock(mutex_);
  Clock::time_point latest;
  for (const std::string& owner : owners)
    latest = std::max(latest, lost_at_.contains(owner) ? lost_at_[owner] + 5s : started_ + 12s);
  return latest;
}

void Hub::Disconnect(const std::string& owner) {
  const Lock lock(mutex_);
  if (const auto seat = seats_.extract(owner)) seat.mapped().stream->Cancel();
}

// The end of no job serves as a welcome, and as traffic that keeps a flow open.
void Hub::End(const std::string& job, const std::vector<std::string>& owners) {
  v1::Request end;
  end.set_job(job);
  end.mutable_end();
  const Frames frames = Framed(end);
  for (const std::string& owner : owners) {
    if (seats_.contains(owner)) streams_.Send(seats_[owner].stream, frames);
  }
}

Exchange Hub::Open(Caller caller) {
  const std::shared_ptr<Attendance> attendance(new Attendance, [this, job = caller.job](const Attendance* ended) {
    const std::unique_ptr<const Attendance> owned(ended);
    const Lock lock(mutex_);
    End(job, ended->owners());
  });
  return [this, attendance, caller = std::move(caller)](const Requests& requests) {
    return Ask(caller, requests, *attendance);
  };
}

void Hub::SendAll(const Caller& caller, const Requests& requests, Attendance& attendance, uint64_t sequence,
                  Waiting& waiting) {
  v1::Request envelope;
  envelope.set_job(caller.job);
  envelope.set_analyst(caller.analyst);
  envelope.set_sequence(sequence);
  const v1::Request* framed = nullptr;
  Frames frames;
  for (const auto& [owner, request] : requests) {
    const auto found = seats_.find(owner);
    if (found == seats_.end() || !attendance.Admits(owner, found->second.arrival)) continue;
    Seat& seat = found->second;
    if (std::exchange(framed, request.get()) != request.get()) frames = Framed(*request, envelope);
    if (HasLongAnswer(*request)) seat.long_answers.insert(sequence);
    waiting.unanswered.insert(seat.stream);
    waiting.activities[owner] = "asked";
    streams_.Send(seat.stream, frames);
  }
}

Replies Hub::Ask(const Caller& caller, const Requests& requests) {
  Attendance once;
  return Ask(caller, requests, once);
}

Replies Hub::Ask(const Caller& caller, const Requests& requests, Attendance& attendance) {
  Waiting waiting;
  Lock lock(mutex_);
  const uint64_t sequence = ++last_sequence_;
  exchanges_[sequence] = &waiting;
  const absl::Cleanup forget = [&]() ABSL_NO_THREAD_SAFETY_ANALYSIS {
    if (!lock.owns_lock()) lock.lock();
    exchanges_.erase(sequence);
  };
  SendAll(caller, requests, attendance, sequence, waiting);

  const auto start = Clock::now();
  const auto deadline = std::min(caller.deadline, start + caller.patience);
  const auto is_over = [&] { return waiting.unanswered.empty() || Clock::now() >= deadline; };
  for (int tick = 1; !waiting.changed.wait_until(lock, std::min(deadline, Clock::now() + 100ms), is_over); ++tick) {
    std::erase_if(waiting.unanswered, [&](const auto& asked) {
      return Clock::now() - std::max(start, asked->last_heard()) > caller.silence;
    });
    // While some owners work, a NAT must not drop the others' flows for being idle.
    if (tick % 20 == 0) End("", OwnersIn(waiting.replies));
    const Activities activities = waiting.activities;
    lock.unlock();
    caller.watch(activities);
    lock.lock();
  }

  return std::move(waiting.replies);
}

}  // namespace covey
