#include "client/job/owner.h"

#include <absl/strings/str_replace.h>
#include <sqlite3.h>

#include "client/bandit/bandit_job.h"
#include "client/job/account.h"
#include "client/job/approval.h"
#include "client/job/fit_job.h"
#include "client/policy/rules.h"
#include "common/base/limits.h"
#include "common/base/mutex.h"
#include "common/base/parallel.h"
#include "common/base/process.h"
#include "common/link/frames.h"
#include "common/model/model.h"

namespace covey {
namespace {

AuditEntry EntryFor(const v1::Request& request) {
  AuditEntry entry{.id = request.job(), .analyst = request.analyst(), .request = "a step of no known job"};
  if (!request.has_describe()) return entry;
  try {
    Validate(request.describe().query().model());
    entry.request = RequestInWords(request.describe().query());
    entry.reads = ReadsInWords(request.describe().query().model(), ToVector(request.describe().held()));
  } catch (const Error&) {
    entry.request = "a model that is malformed or too large";
  }
  return entry;
}

AuditEntry EntryFor(const v1::BanditSpec& spec) {
  return {.id = fmt::format("{}{}-{}", AuditEntry::kBandit, spec.id(), spec.version()),
          .analyst = spec.creator(),
          .request = RequestInWords(spec),
          .reads = ReadsInWords(spec.model(), {true})};
}

// Where an owner keeps its files is no business of the federation's.
std::string WithoutPaths(const char* message, const Home& home) {
  std::vector<std::pair<std::string, std::string>> names = {{home.data().string(), "its data file"}};
  for (const Path& file : {home.policy(), home.state(), home.bandits()}) names.emplace_back(file, file.filename());
  return absl::StrReplaceAll(message, names);
}

v1::Failure FailureFor(const std::exception& error, const Home& home) {
  v1::Failure failure;
  const auto* from_sqlite = dynamic_cast<const SqliteError*>(&error);
  if (const auto* refused = dynamic_cast<const Refused*>(&error)) {
    failure.mutable_refusals()->Assign(refused->refusals().begin(), refused->refusals().end());
  } else if (from_sqlite != nullptr && from_sqlite->code() == SQLITE_ERROR) {
    // The error of a view's function may quote a value.
    failure.set_message("SQLite could not read the job's tables; the owner finds the reason with `covey-client audit`");
  } else {
    failure.set_message(WithoutPaths(error.what(), home));
  }
  return failure;
}

// Waiting for the disk at each step of a masked sum would take longer than the sum. Keys and masked numbers tell
// nothing until the shares that open them follow. A bid is made for each decision, which cannot wait either.
Durability DurabilityOf(const v1::Request& request) {
  const bool tells = request.has_sum() ? request.sum().has_open_counts() || request.sum().has_open_sums()
                                       : !request.has_agree() && !request.has_bandit();
  return tells ? Durability::kPowerCut : Durability::kCrash;
}

}  // namespace

struct Owner::Job {
  int64_t number = 0;
  std::stop_source stop;
  Mutex turn;
  std::function<v1::Reply(const v1::Request&)> answer;  // Called under `turn`.
};

Owner::Owner(Home home, Device& device, Randomness random)
    : home_(std::move(home)),
      device_(device),
      random_(std::move(random)),
      identity_(std::make_shared<Identity>(Profile::Read(home_.profile()))),
      audit_(home_.state()) {}

Owner::~Owner() = default;

v1::Catalog Owner::SharedCatalog() const {
  try {
    return Policy::Read(home_.policy()).Shared(ReadCatalog(home_.data()));
  } catch (const Error& error) {
    LogWarning(error.what());
    v1::Catalog catalog;
    catalog.set_unreadable(WithoutPaths(error.what(), home_));
    return catalog;
  }
}

v1::Reply Owner::Hello() {
  v1::Reply reply;
  v1::Reply::Hello& hello = *reply.mutable_hello();
  hello.set_version(COVEY_VERSION);
  *hello.mutable_catalog() = SharedCatalog();
  hello.set_instance(instance_);
  const auto [ticket, next_ticket] = audit_.Tickets();
  hello.set_ticket(ticket);
  hello.set_next_ticket(next_ticket);
  return reply;
}

std::shared_ptr<Owner::Job> Owner::JobFor(const v1::Request& request) {
  ExpectOfPeer(std::max(request.job().size(), request.analyst().size()) <= limits::kNameBytes, "too long a name");
  const Lock lock(mutex_);
  if (const auto found = jobs_.find(request.job()); found != jobs_.end()) return found->second;
  if (jobs_.size() >= limits::kJobsAtOwner)
    Fail("{} jobs are already open here; try again later", limits::kJobsAtOwner);

  auto job = std::make_shared<Job>();
  const auto on_round = [this](const std::string& round) {
    if (!audit_.ClaimRound(round)) Fail("the masked sum was stopped, because its round was replayed");
  };
  const Custody custody{identity_, random_, [this] { return Policy::Read(home_.policy()); }, {}, on_round};
  request.has_bandit() ? OpenBandit(request, *job, custody) : OpenFit(request, *job, custody);
  // Of a bandit's requests, only a sync has more steps.
  if (!request.has_bandit() || request.bandit().has_freeze()) jobs_[request.job()] = job;
  return job;
}

void Owner::OpenFit(const v1::Request& request, Job& job, Custody custody) {
  job.number = audit_.Begin(EntryFor(request));
  custody.await_approval = [this, &job] { AwaitApproval(home_, audit_, job.number, job.stop.get_token()); };
  Shard::Options options{.access = {.file = home_.data(), .cancelled = job.stop.get_token()},
                         .owner = identity_->name(),
                         .threads = Cores(),
                         .reading = {home_.fold_secret()}};
  if (MemoryCap() > 0) options.reading.cache_bytes = std::min(options.reading.cache_bytes, MemoryCap() / 16);
  job.answer = std::bind_front(&FitJob::Answer, std::make_shared<FitJob>(options, std::move(custody)));
}

void Owner::OpenBandit(const v1::Request& request, Job& job, Custody custody) {
  const v1::BanditSpec spec = BanditJob::SpecOf(request.bandit(), device_);
  job.number = audit_.Resume(EntryFor(spec));
  custody.await_approval = [this, &job] { RequireApproval(home_, audit_, job.number); };
  job.answer = std::bind_front(&BanditJob::Answer, std::make_shared<BanditJob>(device_, spec, std::move(custody)));
}

std::function<v1::Reply()> Owner::Accept(v1::Request request) {
  if (request.sequence() != 0 && request.sequence() <= last_sequence_) return {};
  last_sequence_ = std::max(last_sequence_, request.sequence());

  std::shared_ptr<Job> job;
  std::exception_ptr not_opened;
  try {
    RefuseUnknownFields(request, "covey-client");
    if (!request.has_list() && !request.bandit().has_forget()) job = JobFor(request);
  } catch (const Error&) {
    not_opened = std::current_exception();
  }
  // The coordinator may give up on a bandit's request and send the next, which must not overtake it.
  const auto finished = std::make_shared<std::promise<void>>();
  std::shared_future<void> earlier;
  if (request.has_bandit()) earlier = std::exchange(last_bandit_request_, finished->get_future());
  return [this, job, not_opened, finished, earlier, request = std::move(request)] {
    if (earlier.valid()) earlier.wait();
    v1::Reply reply;
    try {
      if (not_opened) std::rethrow_exception(not_opened);
      if (job) {
        reply = Answer(*job, request);
      } else if (request.has_list()) {
        *reply.mutable_catalog() = SharedCatalog();
      } else {
        BanditJob::Forget(request.bandit().forget(), device_);
      }
    } catch (const std::exception& error) {
      // What cannot be recorded is not sent.
      *reply.mutable_failure() = FailureFor(error, home_);
      LogWarning(error.what());
    }
    finished->set_value();
    reply.set_job(request.job());
    reply.set_sequence(request.sequence());
    return reply;
  };
}

v1::Reply Owner::Answer(Job& job, const v1::Request& request) {
  const Lock turn(job.turn);
  v1::Reply reply;
  std::string outcome;
  const v1::Request* step = &request;
  try {
    for (; step->has_then(); step = &step->then()) {
      // Other steps each need their line in the audit.
      ExpectOfPeer(
          step->has_compute() ? step->then().has_agree() : step->has_agree() && step->then().sum().has_advertise(),
          "steps that cannot be chained");
      job.answer(*step);
    }
    reply = job.answer(*step);
    if (reply.has_description()) reply.mutable_description()->set_chains_steps(true);
    outcome = "sent " + ReplyInWords(*step, reply);
  } catch (const std::exception& error) {
    *reply.mutable_failure() = FailureFor(error, home_);
    outcome = std::string(reply.failure().refusals().empty() ? "failed: " : "") + error.what();
    if (job.stop.stop_requested()) outcome = "cancelled";
    if (!request.has_bandit()) LogWarning(fmt::format("job {}: {}", job.number, outcome));
  }
  audit_.Record(job.number, outcome, reply.ByteSizeLong(), DurabilityOf(*step));
  return reply;
}

// It does not say how far a scan has come, which would tell the size of this owner's tables.
std::string Owner::Activity(const std::string& job) {
  const Lock lock(mutex_);
  const auto found = jobs_.find(job);
  return found != jobs_.end() && audit_.ApprovalOf(found->second->number) == Audit::kWaiting
             ? "waiting for its owner's approval"
             : "working";
}

std::optional<v1::Reply> Owner::WishForSync(const std::string& bandit) try {
  const std::optional<v1::BanditSpec> spec = device_.ledger().Find(bandit);
  if (!spec) return std::nullopt;
  const Policy policy = Policy::Read(home_.policy());
  Verdict verdict(policy);
  verdict.OnBandit(*spec);
  verdict.Enforce();
  const int64_t job = audit_.Resume(EntryFor(*spec));
  if (policy.approval == "manual") RequireApproval(home_, audit_, job);
  v1::Reply wish;
  wish.mutable_bandit()->set_want_sync(bandit);
  audit_.Record(job, "asked for a sync", wish.ByteSizeLong(), Durability::kCrash);
  return wish;
} catch (const Refused&) {
  return std::nullopt;
} catch (const Error& error) {
  LogWarning(error.what());
  return std::nullopt;
}

void Owner::End(const std::string& job) {
  const Lock lock(mutex_);
  if (const auto ended = jobs_.extract(job)) ended.mapped()->stop.request_stop();
}

void Owner::EndAll() {
  last_sequence_ = 0;
  const Lock lock(mutex_);
  for (const auto& [id, job] : std::exchange(jobs_, {})) job->stop.request_stop();
}

}  // namespace covey
