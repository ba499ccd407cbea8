#include "server/bandit/auction.h"

#include "common/bandit/bandit.h"
#include "common/bandit/learner.h"
#include "common/base/limits.h"

namespace covey {
namespace {

bool AreSound(const v1::BanditReply::Claimed& claimed, int features) {
  try {
    for (const v1::Pull& pull : claimed.pulls()) {
      algebra::CheckVectors(VectorOf(pull), features);
      if (pull.values().empty()) return false;
    }
  } catch (const Error&) {
    return false;
  }
  return std::ranges::all_of(claimed.ids(), [](const std::string& id) { return id.size() <= limits::kSourceBytes; });
}

}  // namespace

Auction::Auction(std::string bandit, Requests bids, int count, int features, uint64_t seed)
    : bandit_(std::move(bandit)), bids_(std::move(bids)), count_(count), features_(features), random_(seed) {}

Requests Auction::Advance(Replies replies) {
  if (!bids_.empty()) return std::exchange(bids_, {});
  claimed_scores_.empty() ? OnBids(replies) : OnClaims(replies);
  return ClaimTheRest();
}

void Auction::OnBids(const Replies& replies) {
  for (const auto& [owner, reply] : replies) {
    const v1::BanditReply::Bids& bids = reply.bandit().bids();
    const auto is_sound = [](const auto& tier) {
      return std::isfinite(tier.score()) && tier.ties() > 0 && tier.ties() <= limits::kArms;
    };
    if (!reply.bandit().has_bids() || bids.tiers_size() > count_ || !std::ranges::all_of(bids.tiers(), is_sound))
      continue;
    bidders_.insert(owner);
    if (bids.longest() < 1e30) longest_ = std::max(longest_, bids.longest());
    for (uint32_t place = 0; const auto& tier : bids.tiers()) {
      offers_.push_back({owner, tier.score(), place, tier.ties()});
      place += tier.ties();
    }
  }
  // A request that is wrong is wrong at every owner.
  if (bidders_.empty()) ThrowFailures(replies);
  std::ranges::stable_sort(offers_, std::greater(), &Offer::score);
}

void Auction::OnClaims(const Replies& replies) {
  for (const auto& [owner, scores] : std::exchange(claimed_scores_, {})) {
    const auto reply = replies.find(owner);
    const v1::BanditReply::Claimed& claimed =
        (reply != replies.end() ? reply->second : v1::Reply::default_instance()).bandit().claimed();
    if (claimed.ids_size() != Size(scores) || claimed.pulls_size() != Size(scores) || !AreSound(claimed, features_)) {
      bidders_.erase(owner);
      continue;
    }
    for (int i = 0; i < Size(scores); ++i) winners_.push_back({owner, claimed.ids(i), scores[i], claimed.pulls(i)});
  }
  std::ranges::stable_sort(winners_, std::greater(), &Winner::score);
}

Requests Auction::ClaimTheRest() {
  std::map<std::string, v1::Request> claims;
  for (int wanted = count_ - Size(winners_); wanted > 0; --wanted) {
    std::erase_if(offers_, [&](const Offer& offer) {
      return offer.taken.size() == offer.ties || !bidders_.contains(offer.owner);
    });
    if (offers_.empty()) break;
    const auto tied =
        std::ranges::find_if(offers_, [&](const Offer& offer) { return !Ties(offers_[0].score, offer.score); });
    const auto left =
        Map(std::span(offers_.begin(), tied), [](const Offer& offer) { return offer.ties - offer.taken.size(); });
    Offer& offer = offers_[std::discrete_distribution<size_t>(left.begin(), left.end())(random_)];
    uint32_t tie = 0;
    do {
      tie = std::uniform_int_distribution<uint32_t>(0, offer.ties - 1)(random_);
    } while (!offer.taken.insert(tie).second);
    claims[offer.owner].mutable_bandit()->set_name(bandit_);
    claims[offer.owner].mutable_bandit()->mutable_claim()->add_places(offer.first_place + tie);
    claimed_scores_[offer.owner].push_back(offer.score);
  }
  Requests requests;
  for (auto& [owner, claim] : claims) requests[owner] = std::make_shared<v1::Request>(std::move(claim));
  return requests;
}

}  // namespace covey
