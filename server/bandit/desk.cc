#include "server/bandit/desk.h"

#include "common/base/names.h"
#include "common/base/process.h"
#include "common/base/text.h"
#include "common/tls/certificates.h"
#include "server/bandit/auction.h"
#include "server/bandit/prior.h"
#include "server/bandit/sync_round.h"
#include "server/jobs/job_store.h"

namespace covey {
namespace {

using Spec = v1::BanditSpec;

constexpr std::chrono::seconds kPatience{5};   // For an owner to take in a record.
constexpr std::chrono::seconds kSyncStep{30};  // For a device to take one step of a sync.

bool MayUse(const Member& member, const Spec& spec) {
  return member.role != role::kAnalyst || member.name == spec.creator();
}

void CheckServed(const Spec& spec, const Member& caller) {
  if (!MayUse(caller, spec)) Fail("the bandit {} is managed by {}", spec.name(), spec.creator());
  if (spec.mode() != Spec::MODE_GLOBAL)
    Fail("{} is in local mode; call the device's own socket, or `covey-client bandit`", spec.name());
}

// Owners whose copies have this name differ only in their updates.
std::string Era(Bandit& bandit) {
  return fmt::format("{} {} {}", bandit.spec().id(), bandit.spec().version(), bandit.state().epoch());
}

Clock::time_point NextSync(const Spec& spec) { return Clock::now() + Seconds(spec.sync_every()); }

}  // namespace

BanditDesk::BanditDesk(const Path& file, Store& store, Hub& hub) : store_(store), hub_(hub), ledger_(file) {
  for (const Spec& spec : ledger_.Specs()) {
    if (spec.mode() == Spec::MODE_LOCAL) next_sync_[spec.name()] = NextSync(spec);
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { Work(stop); });
}

BanditDesk::Floor& BanditDesk::FloorOf(const std::string& bandit) {
  const Lock lock(mutex_);
  return floors_[bandit];
}

v1::BanditReports BanditDesk::Overview(const Member& analyst) {
  v1::BanditReports reports;
  for (const Spec& spec : Filter(ledger_.Specs(), std::bind_front(MayUse, analyst))) {
    ledger_.With(spec.name(), Durability::kCrash,
                 [&](Bandit& bandit) { bandit.AddMarksTo(*reports.add_reports() = bandit.Report()); });
  }
  return reports;
}

v1::BanditReports BanditDesk::Manage(const v1::BanditCommand& command, const Member& analyst) {
  const auto may_use = std::bind_front(MayUse, analyst);
  if (!command.has_create() && !ledger_.Find(command.name())) return ledger_.Manage(command, analyst.name, may_use);
  std::vector<double> prior;
  if (command.has_create()) {
    CheckName(command.name());
    Validate(command.create().spec());
    ExpectOfPeer(command.create().spec().mode() != Spec::MODE_SINGLE, "a bandit for one device");
    if (!command.create().prior().empty()) {
      prior = PriorSums(command.create().spec(),
                        JobStore(store_).LoadFit(command.create().prior(), analyst, /*with_totals=*/true));
    }
  }
  const std::lock_guard turn(FloorOf(command.name()).turn);
  v1::BanditReports reports = ledger_.Manage(command, analyst.name, may_use, prior);
  if (command.remove()) AnnounceRemovals(hub_.Online());
  if (command.remove() || command.action_case() == v1::BanditCommand::ACTION_NOT_SET) return reports;

  v1::BanditReports::Report& report = *reports.mutable_reports(0);
  if (report.spec().mode() == Spec::MODE_LOCAL) {
    const Lock lock(mutex_);
    if (command.has_create()) next_sync_.erase(command.name());
    next_sync_.emplace(command.name(), NextSync(report.spec()));
    has_news_ = true;
    news_.notify_one();
  }
  try {
    ThrowFailures(Announce(command.name(), hub_.Online()));
  } catch (const Error& error) {
    report.add_notes(fmt::format("Some owners take no part yet: {}", error.what()));
  }
  return reports;
}

Requests BanditDesk::Bids(Bandit& bandit, const v1::ChooseRequest& request, Floor& floor) {
  // Owners whose copies are alike get the same message.
  std::map<std::optional<uint64_t>, std::shared_ptr<v1::Request>> by_updates;
  Requests requests;
  for (const std::string& owner : hub_.Online()) {
    const auto copy = floor.copies.extract(owner);
    const auto missed =
        copy && copy.mapped().first == Era(bandit) ? bandit.UpdatesSince(copy.mapped().second) : std::nullopt;
    std::shared_ptr<v1::Request>& message = by_updates[missed ? std::optional(copy.mapped().second) : std::nullopt];
    if (!message) {
      v1::BanditRequest& asked = *(message = std::make_shared<v1::Request>())->mutable_bandit();
      asked.set_name(request.bandit());
      v1::BanditRequest::Bid& bid = *asked.mutable_bid();
      *bid.mutable_choose() = request;
      bid.set_longest(floor.longest);
      bid.set_seed(bandit.NextSeed());
      bid.set_updates(missed ? copy.mapped().second : bandit.state().updates());
      if (missed) bid.mutable_pulls()->Assign(missed->begin(), missed->end());
      if (!missed) *asked.mutable_record() = bandit.Record();
    }
    requests[owner] = message;
  }
  return requests;
}

v1::ChooseReply BanditDesk::Choose(const v1::ChooseRequest& request, const Member& caller, Clock::time_point deadline) {
  const auto with_bandit = std::bind_front(&Ledger::With, &ledger_, request.bandit(), Durability::kCrash);
  with_bandit([&](Bandit& bandit) { CheckServed(bandit.spec(), caller); });
  Floor& floor = FloorOf(request.bandit());
  // By the system's clock, since g++ 12's ThreadSanitizer does not see a lock that is taken by the steady one.
  const std::unique_lock turn(floor.turn, std::chrono::system_clock::now() + (deadline - Clock::now()));
  if (!turn) Fail("{} was busy with other decisions until this one's deadline; allow more time", request.bandit());

  // Each exchange leaves some time for the next.
  const Exchange exchange = [&](const Requests& requests) {
    return hub_.Ask({.job = "auction", .deadline = deadline - (deadline - Clock::now()) / 3}, requests);
  };
  std::optional<Auction> auction;
  // The paper's ω needs the longest arm, so the bids are made again if that is news.
  for (int attempt = 0; attempt < 2; ++attempt) {
    std::pair<std::string, uint64_t> copy;
    with_bandit([&](Bandit& bandit) {
      const int count = bandit.CheckChoose(request);
      bandit.AgeAt(UnixTime());
      auction.emplace(request.bandit(), Bids(bandit, request, floor), count, bandit.features().size(),
                      bandit.NextSeed());
      copy = {Era(bandit), bandit.state().updates()};
    });
    Requests claims = auction->Advance(exchange(auction->Advance({})));
    for (const std::string& owner : auction->bidders()) floor.copies[owner] = copy;
    const double assumed = std::exchange(floor.longest, auction->longest());
    if (assumed != floor.longest && attempt == 0) continue;
    while (!claims.empty()) claims = auction->Advance(exchange(claims));
    break;
  }

  v1::ChooseReply reply;
  for (const std::string& owner : store_.Owners()) {
    if (!auction->bidders().contains(owner)) reply.add_left_out(owner);
  }
  if (auction->winners().empty() && !reply.left_out().empty()) {
    Fail("no eligible arm was offered, and there is no bid from {}; check the request and those owners",
         Listing(ToVector(reply.left_out())));
  }
  with_bandit([&](Bandit& bandit) {
    if (auction->winners().empty()) NoArmIsEligible(bandit.spec());
    for (Auction::Winner winner : auction->winners()) {
      v1::ChooseReply::Choice& choice = *reply.add_choices();
      choice.mutable_arm()->set_id(winner.id);
      choice.mutable_arm()->set_owner(winner.owner);
      choice.set_score(winner.score);
      winner.pull.set_learner(bandit.spec().per_arm() ? OwnLearner(winner.owner, winner.id) : "");
      choice.set_decision(bandit.Open(winner.pull, UnixTime()));
    }
  });
  return reply;
}

v1::RewardReply BanditDesk::Reward(const v1::RewardRequest& request, const Member& caller) {
  const DecisionId id = DecisionId::Parse(request.decision());
  v1::RewardReply reply;
  ledger_.With(id.bandit, Durability::kPowerCut, [&](Bandit& bandit) {
    CheckServed(bandit.spec(), caller);
    reply.set_repeated(!bandit.Close(id, request.reward(), UnixTime()));
  });
  return reply;
}

Replies BanditDesk::Announce(const std::string& bandit, const std::vector<std::string>& owners) {
  for (const std::string& owner : owners) FloorOf(bandit).copies.erase(owner);
  Requests records;
  ledger_.With(bandit, Durability::kCrash, [&](Bandit& stored) { records = Records(stored, owners); });
  return hub_.Ask({.job = "record", .deadline = Clock::now() + kPatience}, records);
}

void BanditDesk::AnnounceRemovals(const std::vector<std::string>& owners) {
  v1::Request request;
  for (const std::string& id : ledger_.RemovedIds()) request.mutable_bandit()->mutable_forget()->add_ids(id);
  if (request.has_bandit()) hub_.Ask({.job = "forget", .deadline = Clock::now() + kPatience}, ToAll(owners, request));
}

void BanditDesk::Welcome(const std::vector<std::string>& owners) {
  AnnounceRemovals(owners);
  for (const Spec& spec : ledger_.Specs()) {
    Floor& floor = FloorOf(spec.name());
    const std::lock_guard turn(floor.turn);
    for (const std::string& owner : owners) floor.copies.erase(owner);
    // In global mode the record goes with the next bid, so that no decision waits for a newcomer.
    if (spec.mode() == Spec::MODE_LOCAL) Announce(spec.name(), owners);
  }
}

void BanditDesk::Sync(const std::string& name) {
  const std::lock_guard turn(FloorOf(name).turn);
  const std::vector<std::string> devices = hub_.Online();
  if (devices.empty()) return;
  try {
    SyncRound round(ledger_, name, devices, RandomBytes(kSecretBytes), UnixTime());
    Converse(round, hub_.Open({.job = "sync-" + Hex(RandomBytes(8)), .patience = kSyncStep}));
    if (!round.counted().empty()) Announce(name, hub_.Online());
  } catch (const Error& error) {
    ledger_.With(name, Durability::kCrash, [&](Bandit& bandit) {
      bandit.state().set_failed_syncs(bandit.state().failed_syncs() + 1);
      bandit.state().set_last_failure(error.what());
    });
  }
}

void BanditDesk::OnOnline(const std::string& owner) {
  const Lock lock(mutex_);
  newly_online_.insert(owner);
  has_news_ = true;
  news_.notify_one();
}

void BanditDesk::OnSyncWanted(const std::string& bandit) {
  const Lock lock(mutex_);
  if (!next_sync_.contains(bandit)) return;
  next_sync_[bandit] = Clock::now();
  has_news_ = true;
  news_.notify_one();
}

void BanditDesk::Work(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    Lock lock(mutex_);
    const auto earliest = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
      return std::ranges::min_element(next_sync_, {}, [](const auto& entry) { return entry.second; });
    };
    const auto wake = next_sync_.empty() ? Clock::now() + std::chrono::days(1) : earliest()->second;
    news_.wait_until(lock, stop, wake,
                     [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return std::exchange(has_news_, false); });
    const std::vector<std::string> owners = ToVector(std::exchange(newly_online_, {}));
    const std::string due = !next_sync_.empty() && earliest()->second <= Clock::now() ? earliest()->first : "";
    try {
      const std::optional<Spec> spec = due.empty() ? std::nullopt : ledger_.Find(due);
      const bool syncs = spec && spec->mode() == Spec::MODE_LOCAL;
      next_sync_.erase(due);
      if (syncs) next_sync_[due] = NextSync(*spec);
      lock.unlock();
      if (!owners.empty()) Welcome(owners);
      if (syncs) Sync(due);
    } catch (const std::exception& error) {
      LogWarning(error.what());
    }
  }
}

}  // namespace covey
