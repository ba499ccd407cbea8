#include "server/bandit/sync_round.h"

namespace covey {

// The counts are the pulls, the devices that have some, and the clicks.
SyncRound::SyncRound(Requests freezes, size_t sums, std::string round)
    : freezes_(std::move(freezes)), options_{{}, {3, sums}, std::move(round)} {}

Requests SyncRound::Advance(Replies replies) {
  const auto next_batch = [&](const std::string& device) {
    return freezes_.at(device)->bandit().record().state().batch() + 1;
  };
  switch (stage_) {
    case Stage::kNew:
      stage_ = Stage::kFreezing;
      return freezes_;
    case Stage::kFreezing:
      stage_ = Stage::kCounting;
      for (const auto& [device, reply] : replies) {
        if (reply.bandit().frozen() == next_batch(device)) options_.owners.push_back(device);
      }
      if (options_.owners.empty()) ThrowFailures(replies);
      return sum_.emplace(options_).Advance({});
    case Stage::kCounting:
      if (Requests requests = sum_->Advance(std::move(replies)); !requests.empty()) return requests;
      stage_ = Stage::kOpening;
      return std::ranges::all_of(sum_->total(kCountsPart), &Fixed::IsZero) ? Requests() : sum_->OpenSums();
    case Stage::kOpening:
      sum_->Advance(std::move(replies));
      sums_ = Map(sum_->total(kSumsPart), &Fixed::ToDouble);
      for (const std::string& device : sum_->Counted()) batches_[device] = next_batch(device);
  }
  return {};
}

}  // namespace covey
