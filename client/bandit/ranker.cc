#include "client/bandit/ranker.h"

namespace covey {
namespace {

constexpr size_t kBlock = 256;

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

// The score of the `count`-th best, which this moves into place.
double Threshold(std::vector<ScoredArm>& arms, int count) {
  const auto last = arms.begin() + std::min(count, Size(arms)) - 1;
  std::ranges::nth_element(arms, last, std::greater(), &ScoredArm::score);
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

double Ranker::Omega(const algebra::Header& header, const Round& round) const {
  if (spec_.policy() != v1::BanditSpec::POLICY_PAPER) {
    return spec_.has_alpha() ? spec_.alpha() : 2 * RewardDeviation(header, spec_.clicks());
  }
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
  const bool is_fixed = spec_.has_alpha() && spec_.policy() != v1::BanditSpec::POLICY_PAPER;
  const double omega = is_fixed ? spec_.alpha() : Omega(learner.Header(), round);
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

void Ranker::Remember(std::span<const int> arms, const Learner& learner, double drift, double omega) {
  for (size_t i = 0; i < arms.size(); ++i) {
    const double mean = scores_[2 * i];
    const double width = scores_[2 * i + 1];
    bases_[arms[i]] = mean - width * drift;
    widths_[arms[i]] = width;
    as_of_[arms[i]] = learner.updates();
    ranked_.push_back({arms[i], mean + omega * width});
  }
}

void Ranker::Narrow(Learner& learner, const algebra::Header& header, std::span<const int> arms) {
  const std::vector<double> theta = learner.Theta();
  for (size_t start = 0; start < arms.size(); start += kBlock) {
    const auto block = arms.subspan(start, std::min(kBlock, arms.size() - start));
    const algebra::Vectors x = arms_->Vectors(block);
    for (size_t first = 0; const int arm : block) {
      double square = widths_[arm] * widths_[arm];
      const auto& downdates = learner.downdates();
      for (auto change = downdates.rbegin(); change != downdates.rend() && change->first >= as_of_[arm]; ++change) {
        const double along = algebra::Dot(x, first, change->second.data());
        // A little less than all of it, so that rounding leaves an upper bound.
        square -= (1 - 1e-6) * along * along;
      }
      // What is left of a width that has all but vanished may be rounding.
      widths_[arm] = std::max(std::sqrt(std::max(0.0, square)), 1e-2 * widths_[arm]);
      as_of_[arm] = learner.updates();
      if (bases_[arm] != HUGE_VAL)
        bases_[arm] = header.offset + algebra::Dot(x, first, theta.data()) - widths_[arm] * header.drift;
      first += x.terms;
    }
  }
}

void Ranker::RankLazily(Learner& learner, const Indices& eligible, const Round& round) {
  if (std::exchange(generation_, learner.generation()) != learner.generation()) {
    bases_.assign(all_.size(), HUGE_VAL);
    widths_.assign(all_.size(), 0);
    as_of_.assign(all_.size(), 0);
  }
  // Some likely winners set the bar: the last ones, or else those with the best bounds.
  if (&eligible != &all_ || Size(ranked_) < round.count) {
    const algebra::Header header = learner.Header();
    const double reach = Omega(header, round) + header.drift;
    ranked_ = Map(eligible, [&](int arm) { return ScoredArm{arm, bases_[arm] + widths_[arm] * reach}; });
    Threshold(ranked_, round.count);
  }
  Indices arms = Map(std::span(ranked_).first(std::min(round.count, Size(ranked_))), &ScoredArm::arm);
  ranked_.clear();
  const algebra::Header header = Score(learner, arms);
  const double omega = Omega(header, round);
  Remember(arms, learner, header.drift, omega);

  const double reach = (omega + header.drift) * (1 + 1e-12);
  const auto bound = [&](int arm) { return bases_[arm] + widths_[arm] * reach; };
  // Those that might still win or tie, and have not been scored. The bar is lowered for ties and for rounding.
  const auto rivals_among = [&](const Indices& candidates) {
    const double threshold = Threshold(ranked_, round.count);
    const double bar = threshold - 2 * kTie * std::abs(threshold);
    std::ranges::sort(arms);
    return Filter(candidates, [&](int arm) { return bound(arm) >= bar && !std::ranges::binary_search(arms, arm); });
  };
  const auto score = [&](const Indices& chosen) {
    if (chosen.empty()) return;
    Score(learner, chosen);
    Remember(chosen, learner, header.drift, omega);
  };
  Indices rivals = rivals_among(eligible);
  // With few features, scoring is as cheap as narrowing.
  const bool are_many = Size(rivals) > round.count + 16 && arms_->Vectors({}).terms >= 16;
  learner.KeepDowndates(are_many);
  if (are_many) {
    Narrow(learner, header, rivals);
    // The best of them raise the bar.
    Indices best(round.count);
    std::ranges::partial_sort_copy(rivals, best, std::greater(), bound, bound);
    score(best);
    Append(arms, best);
    rivals = rivals_among(rivals);
  }
  score(rivals);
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
