// One bandit's A, b and A⁻¹, which SQLite holds, and the statements of sql/bandit.sql that score and update them.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "common/bandit/algebra.h"
#include "common/sqlite/database.h"
#include "covey/v1/bandit.pb.h"

namespace covey {

// Opens or makes a bandits.db.
std::unique_ptr<Database> OpenBandits(const Path& file);

algebra::Vectors VectorOf(const v1::Pull& pull);

// The caller holds a transaction, and stores `state`, which this keeps up to date.
class Learner {
 public:
  enum Share { kAll, kUnsent, kFrozen };

  struct Draw {
    uint64_t seed;
    double noise;
  };

  Learner(Database& database, int64_t bandit, const v1::BanditSpec& spec, v1::BanditState& state, int features);

  // Changes whenever the means and widths of all arms may have, otherwise than by a pull.
  uint64_t generation() const { return generation_; }

  // Appends each vector's mean and width to `scores`.
  algebra::Header Score(const algebra::Vectors& x, std::vector<double>& scores,
                        const std::optional<Draw>& draw = std::nullopt);
  // The same for one vector, by an arm's own θ.
  void ScoreOwn(const std::string& learner, const algebra::Vectors& x, std::vector<double>& scores);
  algebra::Header Header();
  std::vector<double> Theta();

  // `also_unsent` is for a device in local mode.
  void Learn(const v1::Pull& pull, bool also_unsent = false);

  std::vector<double> Sums(Share share);
  void Put(Share share, algebra::Numbers sums, const std::string& learner = "");
  void CopyTo(v1::BanditRecord& record);
  // Replaces all that is known here with the record's sums. Call Restart next.
  void CopyFrom(const v1::BanditRecord& record);
  // Also pads them to the number of features. Call Restart next.
  void Scale(double factor);
  // Solves every posterior afresh, after the sums have changed.
  void Restart(bool recentre);
  void Erase();

 private:
  void Update(const std::string& learner, const v1::Pull& pull);
  void Refresh(bool recentre);
  std::vector<double> Posterior(const std::string& learner);

  Database& database_;
  int64_t bandit_;
  const v1::BanditSpec& spec_;
  v1::BanditState& state_;
  int features_;
  uint64_t generation_;
  // Copies of arms' own posteriors, since a statement for each arm costs ten times its arithmetic. Empty if it has
  // none.
  absl::flat_hash_map<std::string, std::vector<double>> own_;
};

}  // namespace covey
