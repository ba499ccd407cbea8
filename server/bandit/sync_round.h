// One sync in local mode: devices freeze what they have not sent as a numbered batch, and the batches are added up
// under masks. A device that cannot take part is left out, and keeps its share for a later sync.
#pragma once

#include "server/round/sum_round.h"

namespace covey {

class SyncRound : public Conversation {
 public:
  // Each of `freezes` has the record with that device's last counted batch. `round` is random.
  SyncRound(Requests freezes, size_t sums, std::string round);

  Requests Advance(Replies replies) override;

  // These follow the end of the conversation. Both are empty if no device had anything to send.
  const std::vector<double>& sums() const { return sums_; }
  const std::map<std::string, uint64_t>& batches() const { return batches_; }

 private:
  enum class Stage { kNew, kFreezing, kCounting, kOpening };

  Stage stage_ = Stage::kNew;
  Requests freezes_;
  SumRound::Options options_;
  std::optional<SumRound> sum_;
  std::vector<double> sums_;
  std::map<std::string, uint64_t> batches_;
};

}  // namespace covey
