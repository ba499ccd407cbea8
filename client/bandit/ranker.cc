#include "client/bandit/ranker.h"

#include "common/numeric/kernels.h"

namespace covey {
namespace {

constexpr size_t kBlock = 256;
constexpr int kStretch = 4096;
constexpr int kRunnersUp = 3;

// Of the rewards so far. Before they vary, any scale will do, since all means are then alike.
double RewardDeviation(const algebra::Header& header, bool clicks) {
  if (clicks) {
    const double rate = std::clamp((header.reward + 1) / (header.pulls + 2), 1e-9, 1 - 1e-9);
    return std::sqrt(rate * (1 - rate));
  }
  const double mean = header.pulls > 0 ? header.reward / header.pulls : 0;
  const double variance = header.pulls >= 2 ? (header.squares - mean * header.reward) / (header.pulls - 1) : 0;
  return variance > 1e-12 * mean * mean ? std::sqrt(variance) : mean != 0 ? std::abs(mean) : 1;
}

// Above x by more than one product and one sum of floats can lose. It stays clear of underflow and of minus infinity.
float RoundedUp(double x) {
  const double above = x + 0x1p-22 * std::abs(x) + 0x1p-60;
  return above < 0x1p120 ? static_cast<float>(std::max(above, -0x1p120)) : HUGE_VALF;
}

// Sorts the best `count` to the front, and returns the score of the last.
double Threshold(std::vector<ScoredArm>& arms, int count) {
  const auto last = arms.begin() + std::min(count, Size(arms)) - 1;
  // A small heap passes over most arms with one comparison.
  std::partial_sort(arms.begin(), last + 1, arms.end(),
                    [](const ScoredArm& a, const ScoredArm& b) { return a.score > b.score; });
  return last->score;
}

}  // namespace

Ranker::Ranker(const v1::BanditSpec& spec, Path file) : spec_(spec), file_(std::move(file)) { Refresh(); }

void Ranker::Refresh() {
  if (arms_ && !arms_->IsStale()) return;
  auto fresh = std::make_unique<Arms>(spec_, file_);
  if (!arms_ || !fresh->SameAs(*arms_)) {
    generation_ = 0;
    ranked_.clear();
    favourites_.clear();
    all_ = Iota(fresh->size());
  }
  arms_ = std::move(fresh);
}

const Indices& Ranker::Eligible(const v1::ChooseRequest& request, const std::string& owner) {
  if (!request.has_eligible()) return all_;
  some_.clear();
  for (const v1::Arm& arm : request.eligible().arms()) {
    if (!owner.empty() && !arm.owner().empty() && arm.owner() != owner) continue;
    if (const std::optional<int> found = arms_->Find(arm.id())) {
      some_.push_back(*found);
    } else if (owner.empty() || !arm.owner().empty()) {
      Fail<UsageError>("{} has no arm {}; list only ids that are in {}", spec_.name(), arm.id().substr(0, 100),
                       spec_.model().tables(kArmSide).name());
    }
  }
  SortDistinct(some_);
  return some_;
}

// The header is read only if it is needed.
double Ranker::Omega(const std::function<algebra::Header()>& read_header, const Round& round) const {
  if (spec_.policy() != v1::BanditSpec::POLICY_PAPER) {
    return spec_.has_alpha() ? spec_.alpha() : 2 * RewardDeviation(read_header(), spec_.clicks());
  }
  const algebra::Header header = read_header();
  // The first pull is at random, since all means are equal.
  if (header.pulls < 1) return 0;
  const double longest = std::max(round.longest, arms_->longest());
  const double growth = (1 + header.pulls * longest * longest / spec_.ridge()) / spec_.delta();
  return spec_.noise() * std::sqrt(header.features * std::log(growth)) +
         std::sqrt(spec_.ridge()) * std::log(header.pulls);
}

// In blocks that stay in the cache.
algebra::Header Ranker::Score(Learner& learner, std::span<const int> arms, const std::optional<Learner::Draw>& draw) {
  scores_.clear();
  for (;; arms = arms.subspan(kBlock)) {
    const algebra::Header header =
        learner.Score(arms_->Vectors(arms.first(std::min(kBlock, arms.size()))), scores_, draw);
    if (arms.size() <= kBlock) return header;
  }
}

void Ranker::RankAll(Learner& learner, const Indices& eligible, const Round& round) {
  const double omega = Omega([&] { return learner.Header(); }, round);
  const bool samples = spec_.policy() == v1::BanditSpec::POLICY_THOMPSON;
  if (spec_.per_arm()) {
    scores_.clear();
    for (const int& arm : eligible)
      learner.ScoreOwn(OwnLearner(round.owner, arms_->id(arm)), arms_->Vectors({&arm, 1}), scores_);
  } else {
    Score(learner, eligible, samples ? std::optional(Learner::Draw{round.seed, omega / 2}) : std::nullopt);
  }
  // Drawing an arm's own θ is drawing its score.
  std::minstd_rand random(samples ? std::hash<std::string>()(fmt::format("{} {}", round.seed, round.owner)) : 0);
  std::normal_distribution<double> normal(0, 0.5);
  ranked_.clear();
  for (size_t i = 0; i < eligible.size(); ++i) {
    const double bonus = !samples ? 1 : spec_.per_arm() ? normal(random) : 0;
    ranked_.push_back({eligible[i], scores_[2 * i] + bonus * omega * scores_[2 * i + 1]});
  }
}

algebra::Header Ranker::Rescore(Learner& learner, std::span<const int> arms, const Round& round) {
  const algebra::Header header = Score(learner, arms);
  const double omega = Omega([&] { return header; }, round);
  for (size_t i = 0; i < arms.size(); ++i) {
    const double mean = scores_[2 * i];
    const double width = scores_[2 * i + 1];
    bases_[arms[i]] = RoundedUp(mean - width * header.drift);
    widths_[arms[i]] = RoundedUp(width);
    ranked_.push_back({arms[i], mean + omega * width});
  }
  return header;
}

void Ranker::RankLazily(Learner& learner, const Indices& eligible, const Round& round) {
  if (std::exchange(generation_, learner.generation()) != learner.generation()) {
    bases_.assign(all_.size(), HUGE_VALF);
    widths_.assign(all_.size(), 1);
  }
  const auto reach_at = [&](const algebra::Header& header) {
    return RoundedUp(Omega([&] { return header; }, round) + header.drift);
  };
  const auto bound = [&](int arm, float reach) { return bases_[arm] + widths_[arm] * reach; };
  // Drops all but the best and those that might tie with them, and returns the score that a rival must reach.
  const auto set_bar = [&] {
    const int best = std::min(round.count + kRunnersUp, Size(ranked_));
    Threshold(ranked_, best);
    const double threshold = ranked_[std::min(round.count, best) - 1].score;
    const double bar = threshold - 2 * kTie * std::abs(threshold);
    ranked_.erase(
        std::remove_if(ranked_.begin() + best, ranked_.end(), [&](const ScoredArm& arm) { return arm.score < bar; }),
        ranked_.end());
    return -RoundedUp(-bar);
  };
  const auto choose_favourites = [&] {
    favourites_ = Map(std::span(ranked_).first(std::min(round.count + kRunnersUp, Size(ranked_))), &ScoredArm::arm);
    std::ranges::sort(favourites_);
  };
  // Some likely winners set the bar: the last ones, or else those with the best bounds.
  const bool are_all = &eligible == &all_;
  if (!are_all || Size(favourites_) < round.count) {
    const float reach = reach_at(learner.Header());
    ranked_ = Map(eligible, [&](int arm) { return ScoredArm{arm, bound(arm, reach)}; });
    Threshold(ranked_, round.count + kRunnersUp);
    choose_favourites();
  }
  ranked_.clear();
  const float reach = reach_at(Rescore(learner, favourites_, round));

  // Then all that might win or tie, a stretch at a time, so that each raises the bar for the next.
  float bar = set_bar();
  Indices rivals;
  const int stretch = std::max(kStretch, Size(eligible) / 16);
  for (int first = 0; first < Size(eligible); first += stretch) {
    const int count = std::min(stretch, Size(eligible) - first);
    if (are_all) {
      rivals.clear();
      kernels::ForArms().find_above(std::span(bases_).subspan(first, count), &widths_[first], reach, bar, first,
                                    rivals);
    } else {
      rivals = Filter(std::span(eligible).subspan(first, count), [&](int arm) { return bound(arm, reach) >= bar; });
    }
    std::erase_if(rivals, [&](int arm) { return std::ranges::binary_search(favourites_, arm); });
    if (rivals.empty()) continue;
    Rescore(learner, rivals, round);
    bar = set_bar();
  }
  choose_favourites();
}

const std::vector<ScoredArm>& Ranker::Rank(Learner& learner, const v1::ChooseRequest& request, const Round& round) {
  claims_left_ = round.count;
  arms_->SetContext(request);
  const Indices& eligible = Eligible(request, round.owner);
  if (eligible.empty()) return ranked_ = {};
  const bool lazy = !arms_->uses_context() && !spec_.per_arm() && spec_.policy() != v1::BanditSpec::POLICY_THOMPSON;
  lazy ? RankLazily(learner, eligible, round) : RankAll(learner, eligible, round);
  const double last = Threshold(ranked_, round.count);
  std::erase_if(ranked_, [&](const ScoredArm& arm) { return arm.score < last && !Ties(last, arm.score); });
  std::ranges::sort(ranked_, {}, [](const ScoredArm& arm) { return std::pair(-arm.score, arm.arm); });
  return ranked_;
}

std::vector<ScoredArm> Ranker::Pick(Learner& learner, const v1::ChooseRequest& request, const Round& round) {
  std::vector<ScoredArm> picked = Rank(learner, request, round);
  if (picked.empty()) NoArmIsEligible(spec_);
  for (auto tier = picked.begin(); tier != picked.end();) {
    const auto end =
        std::find_if(tier + 1, picked.end(), [&](const ScoredArm& arm) { return !Ties(tier->score, arm.score); });
    if (end - tier > 1) std::shuffle(tier, end, std::mt19937_64(round.seed));
    tier = end;
  }
  picked.resize(std::min(round.count, Size(picked)));
  return picked;
}

int Ranker::Claim(size_t place) {
  ExpectOfPeer(place < ranked_.size() && claims_left_-- > 0, "a claim on an arm that was not bid");
  return ranked_[place].arm;
}

v1::Pull Ranker::PullOf(int arm, const std::string& owner) {
  const algebra::Vectors x = arms_->Vectors({&arm, 1});
  v1::Pull pull;
  if (spec_.per_arm()) pull.set_learner(OwnLearner(owner, arms_->id(arm)));
  pull.mutable_values()->Assign(x.values.begin(), x.values.end());
  pull.mutable_indices()->Assign(x.indices.begin(), x.indices.end());
  pull.set_pulls(1);
  return pull;
}

}  // namespace covey
