#include "server/bandit/sync_round.h"

#include "common/bandit/sync_counts.h"

namespace covey {

Requests Records(Bandit& bandit, const std::vector<std::string>& owners, bool freeze) {
  v1::Request request;
  request.mutable_bandit()->set_name(bandit.spec().name());
  if (freeze) request.mutable_bandit()->set_freeze(true);
  v1::BanditRecord& record = *request.mutable_bandit()->mutable_record() = bandit.Record();
  Requests requests;
  for (const std::string& owner : owners) {
    const Bandit::Batch batch = bandit.BatchOf(owner);
    record.mutable_state()->set_batch(batch.number);
    record.mutable_state()->set_stamp(batch.stamp);
    requests[owner] = std::make_shared<v1::Request>(request);
  }
  return requests;
}

SyncRound::SyncRound(Ledger& ledger, std::string bandit, const std::vector<std::string>& devices, std::string round,
                     double now)
    : ledger_(ledger), bandit_(std::move(bandit)), now_(now) {
  ledger_.With(bandit_, Durability::kCrash, [&](Bandit& stored) {
    stored.AgeAt(now);
    freezes_ = Records(stored, devices, /*freeze=*/true);
    options_ = {{}, {SyncCounts::kSize, algebra::SumsSize(stored.features().size())}, std::move(round)};
  });
}

Requests SyncRound::Advance(Replies replies) {
  switch (stage_) {
    case Stage::kNew:
      stage_ = Stage::kFreezing;
      return freezes_;
    case Stage::kFreezing:
      stage_ = Stage::kCounting;
      return OnFrozen(replies);
    case Stage::kCounting:
      if (Requests requests = sum_->Advance(std::move(replies)); !requests.empty()) return requests;
      stage_ = Stage::kOpening;
      if (!std::ranges::all_of(sum_->total(kCountsPart), &Fixed::IsZero)) return sum_->OpenSums();
      ledger_.With(bandit_, Durability::kCrash, [](Bandit& bandit) { bandit.state().clear_last_failure(); });
      break;
    case Stage::kOpening:
      sum_->Advance(std::move(replies));
      Commit(Map(sum_->total(kSumsPart), &Fixed::ToDouble));
  }
  return {};
}

Requests SyncRound::OnFrozen(const Replies& replies) {
  for (const auto& [device, reply] : replies) {
    const uint64_t next = freezes_.at(device)->bandit().record().state().batch() + 1;
    if (reply.bandit().frozen() == next) batches_[device] = {next, reply.bandit().stamp()};
  }
  if (batches_.empty()) ThrowFailures(replies);
  options_.owners = OwnersIn(batches_);
  return sum_.emplace(options_).Advance({});
}

void SyncRound::Commit(const std::vector<double>& sums) {
  // Masks that do not cancel leave random numbers, which would ruin the bandit for good.
  const double pulls = SyncCounts::Decode(ToBytes(sum_->total(kCountsPart))).pulls;
  const auto is_plausible = [](double sum) { return std::abs(sum) < 1e60; };
  ExpectOfPeer(std::ranges::all_of(sums, is_plausible) && sums[0] >= 0 && sums[0] <= pulls + 1,
               "sums that no rewards could give");

  const std::vector<std::string> counted = sum_->Counted();
  ledger_.With(bandit_, Durability::kPowerCut, [&](Bandit& bandit) {
    bandit.learner().Put(Learner::kAll, algebra::Plus(bandit.learner().Sums(Learner::kAll), sums));
    bandit.learner().Restart(/*recentre=*/true);
    bandit.AddToHistory(sums[0], sums[algebra::SumsEntry(1, 0)], now_);
    bandit.Mark(Size(counted));
    for (const std::string& device : counted) bandit.SetBatch(device, batches_.at(device));
    bandit.state().set_syncs(bandit.state().syncs() + 1);
    bandit.state().clear_last_failure();
  });
  counted_ = counted;
}

}  // namespace covey
