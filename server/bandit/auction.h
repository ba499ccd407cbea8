// One decision in global mode. Each owner bids its best scores and how many arms have each; the best of all win, ties
// at random over all tied arms; and only then are the winners asked which arms those are.
#pragma once

#include <random>
#include <set>

#include "server/round/conversation.h"

namespace covey {

class Auction : public Conversation {
 public:
  struct Winner {
    std::string owner;
    std::string id;
    double score;
    v1::Pull pull;
  };

  Auction(std::string bandit, Requests bids, int count, int features, uint64_t seed);

  Requests Advance(Replies replies) override;

  // These follow the end of the conversation.
  const std::vector<Winner>& winners() const { return winners_; }
  // The owners that bid, less any that then failed to name their arms.
  const std::set<std::string>& bidders() const { return bidders_; }
  // The largest norm that any of them reported.
  double longest() const { return longest_; }

 private:
  struct Offer {
    std::string owner;
    double score;
    uint32_t first_place;
    uint32_t ties;
    std::set<uint32_t> taken = {};
  };

  void OnBids(const Replies& replies);
  void OnClaims(const Replies& replies);
  Requests ClaimTheRest();

  std::string bandit_;
  Requests bids_;
  int count_;
  int features_;
  std::mt19937_64 random_;
  std::vector<Offer> offers_;  // The best first.
  std::map<std::string, std::vector<double>> claimed_scores_;
  std::vector<Winner> winners_;
  std::set<std::string> bidders_;
  double longest_ = 0;
};

}  // namespace covey
