// One stored bandit: its learner, its open decisions and its history. The caller holds a transaction.
#pragma once

#include <cmath>
#include <deque>
#include <optional>

#include "common/bandit/features.h"
#include "common/bandit/learner.h"

namespace covey {

// Scores that are this near, relatively, are a tie.
inline constexpr double kTie = 1e-10;
inline bool Ties(double best, double other) { return best - other <= kTie * std::abs(best); }

// The name of the learner that holds an arm's own θ.
inline std::string OwnLearner(const std::string& owner, const std::string& id) { return owner + "/" + id; }

[[noreturn]] void NoArmIsEligible(const v1::BanditSpec& spec);

// As an application holds it: "NAME:NUMBER:TOKEN".
struct DecisionId {
  static DecisionId Parse(const std::string& text);

  std::string bandit;
  uint64_t number = 0;
  std::string token;
};

class Bandit {
 public:
  struct Batch {
    uint64_t number = 0;
    uint64_t stamp = 0;
  };

  Bandit(Database& database, int64_t number, v1::BanditSpec spec, v1::BanditState state);
  Bandit(const Bandit&) = delete;
  Bandit& operator=(const Bandit&) = delete;

  const v1::BanditSpec& spec() const { return spec_; }
  v1::BanditState& state() { return state_; }
  const Features& features() const { return *features_; }
  Learner& learner() { return *learner_; }

  // Takes a spec that has the same features, and perhaps more.
  void Respecify(const v1::BanditSpec& spec);
  // Decays the sums up to this step, of which a half-life has 16.
  void AgeTo(uint64_t epoch);
  void AgeAt(double now);

  // Fails if the bandit is paused or the request wants too much. Returns how many arms it wants.
  int CheckChoose(const v1::ChooseRequest& request) const;
  // The seed of the next decision's random choices.
  uint64_t NextSeed() const;
  // Records that an arm was chosen, and returns the decision's id.
  std::string Open(v1::Pull pull, double now);
  // False if that reward had been counted before.
  bool Close(const DecisionId& id, double reward, double now);

  // The updates since that many, if they are all still at hand.
  std::optional<std::vector<v1::Pull>> UpdatesSince(uint64_t updates) const;
  void AddToHistory(double pulls, double reward, double now);

  // Keeps the totals so far, for the reward curve.
  void Mark(int devices);
  void AddMarksTo(v1::BanditReports::Report& report);

  // At the coordinator, in local mode: a device's last batch that is in the sums.
  Batch BatchOf(const std::string& device);
  void SetBatch(const std::string& device, Batch batch);

  v1::BanditRecord Record();
  v1::BanditReports::Report Report();
  void Save();
  void Erase();

 private:
  void Learn(const v1::Pull& pull, double now);

  Database& database_;
  int64_t number_;
  v1::BanditSpec spec_;
  v1::BanditState state_;
  std::optional<Features> features_;
  std::optional<Learner> learner_;
  std::deque<v1::Pull> recent_;
};

}  // namespace covey
