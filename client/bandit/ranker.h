// Finds the best arms for a request.
//
// With a context, sampling or a θ for each arm, every eligible arm is scored. Otherwise few need to be. If an arm had
// the mean μ and the width w when the posterior's drift was C, then now its score is at most
//
//     μ + w·(ω + C_now − C),
//
// because widths only shrink, and a pull moves a mean by at most its width times what the pull adds to the drift.
#pragma once

#include <random>

#include "client/bandit/arms.h"
#include "common/bandit/bandit.h"

namespace covey {

struct ScoredArm {
  int arm;
  double score;
};

class Ranker {
 public:
  struct Round {
    int count = 1;
    uint64_t seed = 0;
    double longest = 0;      // Of other owners' arms.
    std::string owner = {};  // In global mode.
  };

  Ranker(const v1::BanditSpec& spec, Path file);

  bool Serves(const v1::BanditSpec& spec) const { return spec.id() == spec_.id() && SameLevels(spec, spec_); }
  // Reads the arms again if their file has changed.
  void Refresh();
  const Arms& arms() const { return *arms_; }

  // The best `count` eligible arms, and any that tie with the last of them, best first.
  const std::vector<ScoredArm>& Rank(Learner& learner, const v1::ChooseRequest& request, const Round& round);
  // The best `count`, with ties settled at random. Fails if no arm is eligible.
  std::vector<ScoredArm> Pick(Learner& learner, const v1::ChooseRequest& request, const Round& round);
  // The arm at this place in the last ranking. No more may be claimed than were wanted.
  int Claim(size_t place);
  // What choosing this arm, in the last request's context, will teach.
  v1::Pull PullOf(int arm, const std::string& owner = "");

 private:
  const Indices& Eligible(const v1::ChooseRequest& request, const std::string& owner);
  double Omega(const std::function<algebra::Header()>& read_header, const Round& round) const;
  algebra::Header Score(Learner& learner, std::span<const int> arms,
                        const std::optional<Learner::Draw>& draw = std::nullopt);
  void RankAll(Learner& learner, const Indices& eligible, const Round& round);
  void RankLazily(Learner& learner, const Indices& eligible, const Round& round);
  // Scores them and ranks them beside the others, renews their bounds, and returns the header.
  algebra::Header Rescore(Learner& learner, std::span<const int> arms, const Round& round);

  v1::BanditSpec spec_;
  Path file_;
  std::unique_ptr<Arms> arms_;
  Indices all_;
  Indices some_;
  std::vector<double> scores_;  // Means and widths, from the last call of Score.
  std::vector<ScoredArm> ranked_;
  int claims_left_ = 0;

  uint64_t generation_ = 0;
  // Each round reads all of these, so they are floats, rounded up.
  std::vector<float> bases_;  // μ − w·C, for each arm.
  std::vector<float> widths_;
  Indices favourites_;  // The best in the last ranking.
};

}  // namespace covey
