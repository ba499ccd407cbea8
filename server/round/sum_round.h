// The coordinator's side of one sum; common/masking/round.h explains the protocol.
#pragma once

#include <array>
#include <optional>

#include "common/masking/round.h"
#include "server/round/conversation.h"

namespace covey {

// The conversation ends twice: when the counts are open, and after OpenSums when the sums are.
class SumRound : public Conversation {
 public:
  struct Options {
    std::vector<std::string> owners;
    std::array<size_t, kParts> sizes;
    // Random bytes that name a masked sum. Without them the sum is plain, which only the analyst's own files agree to.
    std::string round;
  };

  explicit SumRound(Options options) : options_(std::move(options)) {}

  Requests Advance(Replies replies) override;
  Requests OpenSums();

  // The owners whose uploads are in the totals.
  std::vector<std::string> Counted() const;
  const std::vector<Fixed>& total(Part part) const { return totals_[part]; }

 private:
  Requests Start();
  Requests OnKeys(const Replies& replies);
  Requests OnShares(const Replies& replies);
  Requests OnUploads(const Replies& replies);
  Requests Deliver(const Replies& replies, v1::Parcels* (v1::SumRequest::*step)()) const;
  void Unmask(Part part, const Replies& replies);
  EdgeSeeds RecoverEdges(Part part, int owner, const std::string& key) const;
  int Place(const std::string& owner) const;
  [[noreturn]] void TooFewLeft() const;

  Options options_;
  v1::SumRequest::StepCase asked_ = v1::SumRequest::STEP_NOT_SET;
  std::vector<std::string> roster_;
  std::vector<v1::RoundKeys> keys_;
  bool escrow_ = false;
  std::map<int, std::array<std::string, kParts>> escrows_;
  std::optional<Circles> circles_;
  Indices shared_;  // Those who shared their secrets, and so have edges.
  Indices counted_;
  std::vector<std::string> present_;  // Those who have answered every step,
  std::vector<std::string> lost_;     // and the others.
  std::array<std::vector<Fixed>, kParts> totals_;
};

}  // namespace covey
