#include "client/bandit/bandit_job.h"

#include <cstring>

#include "client/policy/rules.h"
#include "common/base/process.h"

namespace covey {
namespace {

using algebra::Plus;

// Drops the frozen batch once the coordinator says that it has counted it.
void SettleBatch(Bandit& bandit, const v1::BanditState& record, bool is_new) {
  const uint64_t counted = record.batch();
  v1::BanditState& state = bandit.state();
  const std::vector<double> nothing(algebra::SumsSize(bandit.features().size()));
  // A backup may have been taken between two freezes of one batch, and then holds as unsent what the second one sent.
  const bool is_frozen_batch =
      counted == state.batch() + 1 && state.frozen() && (record.stamp() == 0 || record.stamp() == state.stamp());
  const bool expected = is_new || counted == state.batch() || is_frozen_batch;
  if (!expected) {
    LogWarning(
        fmt::format("{}: the coordinator has counted batch {}, and this device has reached {}, so one of them was "
                    "restored or cloned{}",
                    bandit.spec().name(), counted, state.batch(),
                    counted > state.batch() ? "; unsent rewards are dropped, since they may have been counted" : ""));
  }
  if (counted > state.batch()) {
    bandit.learner().Put(Learner::kFrozen, nothing);
    if (!expected) bandit.learner().Put(Learner::kUnsent, nothing);
    state.set_frozen(false);
    state.set_asked_at(0);
  }
  state.set_batch(counted);
}

void TakeInLocal(Bandit& bandit, const v1::BanditRecord& record, bool is_new) {
  Learner& learner = bandit.learner();
  bandit.AgeTo(record.state().epoch());
  SettleBatch(bandit, record.state(), is_new);
  learner.CopyFrom(record);
  learner.Restart(/*recentre=*/true);
  bandit.state().set_synced_log_det(learner.Header().log_det);
  const std::vector<double> own = Plus(learner.Sums(Learner::kUnsent), learner.Sums(Learner::kFrozen));
  if (own[0] == 0 && own[1] == 0) return;
  learner.Put(Learner::kAll, Plus(learner.Sums(Learner::kAll), own));
  learner.Restart(/*recentre=*/true);
}

void TakeInGlobal(Bandit& bandit, const v1::BanditRecord& record) {
  bandit.state() = record.state();
  bandit.learner().CopyFrom(record);
  bandit.learner().Restart(/*recentre=*/false);
}

}  // namespace

BanditJob::BanditJob(Device& device, v1::BanditSpec spec, Custody custody)
    : device_(device), spec_(std::move(spec)), custody_(std::move(custody)) {}

v1::BanditSpec BanditJob::SpecOf(const v1::BanditRequest& request, Device& device) {
  if (request.has_record()) Validate(request.record().spec());
  const std::optional<v1::BanditSpec> spec =
      request.has_record() ? request.record().spec() : device.ledger().Find(request.name());
  ExpectOfPeer(spec && spec->mode() != v1::BanditSpec::MODE_SINGLE, "a request about no bandit of the federation");
  return *spec;
}

void BanditJob::Forget(const v1::BanditRequest::Forget& request, Device& device) {
  for (const v1::BanditSpec& spec : device.ledger().Specs()) {
    if (spec.mode() != v1::BanditSpec::MODE_SINGLE && Contains(request.ids(), spec.id()))
      device.ledger().Remove(spec.name());
  }
}

v1::Reply BanditJob::Answer(const v1::Request& request) {
  const Policy policy = custody_.policy();
  Verdict verdict(policy);
  verdict.OnBandit(spec_);
  verdict.Enforce();
  v1::Reply reply;
  if (masker_) {
    *reply.mutable_sum() = Sum(request.sum(), policy);
    return reply;
  }
  const v1::BanditRequest& asked = request.bandit();
  const bool is_new = asked.has_record() && TakeIn(asked.record());
  if (policy.approval == "manual") custody_.await_approval();
  v1::BanditReply& answer = *reply.mutable_bandit();
  if (asked.step_case() == v1::BanditRequest::STEP_NOT_SET) {
    // Arms that cannot be read are reported to the bandit's creator, and not only at the first decision.
    if (is_new)
      device_.ledger().With(spec_.name(), Durability::kCrash, [&](Bandit& bandit) { device_.RankerOf(bandit); });
    return reply;
  }
  // A batch must not be forgotten once it has been sent.
  device_.ledger().With(spec_.name(), asked.has_freeze() ? Durability::kPowerCut : Durability::kCrash,
                        [&](Bandit& bandit) {
                          ExpectOfPeer(bandit.spec().id() == spec_.id() &&
                                           asked.has_freeze() == (bandit.spec().mode() == v1::BanditSpec::MODE_LOCAL),
                                       "a step of the other mode");
                          if (asked.has_bid()) *answer.mutable_bids() = Bid(asked.bid(), bandit);
                          if (asked.has_claim()) *answer.mutable_claimed() = Claim(asked.claim(), bandit);
                          if (asked.has_freeze()) answer = Freeze(bandit);
                        });
  return reply;
}

bool BanditJob::TakeIn(const v1::BanditRecord& record) {
  Ledger& ledger = device_.ledger();
  const std::optional<v1::BanditSpec> stored = ledger.Find(spec_.name());
  if (stored && stored->mode() == v1::BanditSpec::MODE_SINGLE)
    Fail("this owner has a bandit of its own named {}", spec_.name());
  const bool went_back = stored && stored->id() == spec_.id() && !Extends(spec_, *stored);
  if (went_back && spec_.mode() == v1::BanditSpec::MODE_LOCAL) {
    Fail(
        "the coordinator was restored from before {0} got new levels; add them again, in the same steps, with `covey "
        "bandit update {0}`",
        spec_.name());
  }
  const bool is_new = !stored || stored->id() != spec_.id() || went_back;
  if (stored && is_new) ledger.Remove(spec_.name());
  if (is_new) ledger.Create(spec_);
  ledger.With(spec_.name(), Durability::kCrash, [&](Bandit& bandit) {
    // What was approved, and what the unsent sums mean, must not change under the same name.
    ExpectOfPeer(spec_.mode() == bandit.spec().mode() &&
                     spec_.model().SerializeAsString() == bandit.spec().model().SerializeAsString(),
                 "a bandit that has changed");
    if (spec_.SerializeAsString() != bandit.spec().SerializeAsString()) bandit.Respecify(spec_);
    spec_.mode() == v1::BanditSpec::MODE_LOCAL ? TakeInLocal(bandit, record, is_new) : TakeInGlobal(bandit, record);
  });
  return is_new;
}

v1::BanditReply::Bids BanditJob::Bid(const v1::BanditRequest::Bid& request, Bandit& bandit) {
  if (request.updates() != bandit.state().updates()) Fail("this owner's copy of {} is out of step", spec_.name());
  for (const v1::Pull& pull : request.pulls()) bandit.learner().Learn(pull);
  Ranker& ranker = device_.RankerOf(bandit);
  ranker.Refresh();
  v1::BanditReply::Bids bids;
  const Ranker::Round round{bandit.CheckChoose(request.choose()), request.seed(), request.longest(),
                            custody_.identity->name()};
  for (const ScoredArm& arm : ranker.Rank(bandit.learner(), request.choose(), round)) {
    if (bids.tiers().empty() || !Ties(bids.tiers().rbegin()->score(), arm.score))
      bids.add_tiers()->set_score(arm.score);
    v1::BanditReply::Bids::Tier& tier = *bids.mutable_tiers()->rbegin();
    tier.set_ties(tier.ties() + 1);
  }
  if (spec_.policy() == v1::BanditSpec::POLICY_PAPER) bids.set_longest(ranker.arms().longest());
  return bids;
}

v1::BanditReply::Claimed BanditJob::Claim(const v1::BanditRequest::Claim& request, Bandit& bandit) {
  Ranker& ranker = device_.RankerOf(bandit);
  v1::BanditReply::Claimed claimed;
  for (const uint32_t place : request.places()) {
    const int arm = ranker.Claim(place);
    claimed.add_ids(ranker.arms().id(arm));
    *claimed.add_pulls() = ranker.PullOf(arm, custody_.identity->name());
  }
  return claimed;
}

// A batch that was frozen for a sync that failed goes again, with what has come since.
v1::BanditReply BanditJob::Freeze(Bandit& bandit) {
  Learner& learner = bandit.learner();
  const std::vector<double> batch = Plus(learner.Sums(Learner::kFrozen), learner.Sums(Learner::kUnsent));
  learner.Put(Learner::kFrozen, batch);
  learner.Put(Learner::kUnsent, std::vector<double>(batch.size()));
  bandit.state().set_frozen(true);
  uint64_t stamp = 0;
  std::memcpy(&stamp, custody_.random(sizeof(stamp)).data(), sizeof(stamp));
  bandit.state().set_stamp(stamp);
  const SyncCounts counts{.pulls = std::ceil(batch[0] - 1e-9),
                          .devices = batch[0] > 0 ? 1.0 : 0.0,
                          .clicks = spec_.clicks() ? std::ceil(batch[1] - 1e-9) : 0};
  masker_.emplace(custody_.identity,
                  Contribution{Sha256(fmt::format("{} {}", bandit.state().epoch(), spec_.SerializeAsString())),
                               {counts.Encode(), Map(batch, [](double sum) { return Fixed(sum); })}},
                  custody_.random);
  v1::BanditReply reply;
  reply.set_frozen(bandit.state().batch() + 1);
  reply.set_stamp(stamp);
  return reply;
}

v1::SumReply BanditJob::Sum(const v1::SumRequest& request, const Policy& policy) {
  return masker_->Step(request, GuardsOf(custody_, policy, [&](const std::string& bytes, Verdict& verdict) {
                         verdict.OnSync(SyncCounts::Decode(bytes), Features(spec_).size());
                       }));
}

}  // namespace covey
