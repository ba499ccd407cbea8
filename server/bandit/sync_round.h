// One sync in local mode: devices freeze what they have not sent as a numbered batch, the batches are added up under
// masks, and the total is committed together with their numbers. A device that cannot take part is left out, and keeps
// its share for a later sync.
#pragma once

#include "common/bandit/ledger.h"
#include "server/round/sum_round.h"

namespace covey {

// Tells each of these owners all that is known of a bandit, and which of its batches was counted last.
Requests Records(Bandit& bandit, const std::vector<std::string>& owners, bool freeze = false);

class SyncRound : public Conversation {
 public:
  // `round` is random.
  SyncRound(Ledger& ledger, std::string bandit, const std::vector<std::string>& devices, std::string round, double now);

  Requests Advance(Replies replies) override;

  // After the end of the conversation, the devices whose batches were committed; none if none had anything to send.
  const std::vector<std::string>& counted() const { return counted_; }

 private:
  enum class Stage { kNew, kFreezing, kCounting, kOpening };

  Requests OnFrozen(const Replies& replies);
  void Commit(const std::vector<double>& sums);

  Ledger& ledger_;
  std::string bandit_;
  double now_;
  Stage stage_ = Stage::kNew;
  Requests freezes_;
  SumRound::Options options_;
  std::optional<SumRound> sum_;
  std::map<std::string, Bandit::Batch> batches_;
  std::vector<std::string> counted_;
};

}  // namespace covey
