#include "cli/bandit/replay.h"

#include <sqlite3.h>

#include "cli/bandit/arena.h"
#include "common/base/json.h"
#include "common/base/names.h"
#include "common/base/quoting.h"
#include "common/base/text.h"
#include "common/model/value.h"

namespace covey {
namespace {

// The weighted mean, and its variance by the delta method.
class WeightedMean {
 public:
  void Add(double weight, double reward) {
    weights_ += weight;
    total_ += weight * reward;
    for (int power = 0; power < 3; ++power) squares_[power] += weight * weight * std::pow(reward, power);
  }
  double mean() const { return total_ / weights_; }
  double Margin() const {
    return 1.959964 * std::sqrt(std::max(0.0, squares_[2] - 2 * mean() * squares_[1] + mean() * mean() * squares_[0])) /
           weights_;
  }
  double EffectiveRows() const { return weights_ * weights_ / squares_[0]; }

 private:
  double weights_ = 0;
  double total_ = 0;
  std::array<double, 3> squares_{};
};

class Replayer {
 public:
  Replayer(const Replay& replay, Database& log, Bandit& bandit, Ranker& ranker)
      : replay_(replay), bandit_(bandit), ranker_(ranker) {
    std::vector<std::string> columns = {replay.arm_column, replay.reward_column, replay.propensity_column};
    Append(columns, Map(bandit.spec().context(), &v1::BanditSpec::Field::name));
    for (const auto& field : bandit.spec().context()) (*request_.mutable_context())[field.name()];
    for (const auto& field : bandit.spec().context()) fields_.push_back(&request_.mutable_context()->at(field.name()));
    for (Statement row = log.Query("SELECT " + Join(Map(columns, SqlName), ", ") + " FROM log ORDER BY rowid");
         row.Step();) {
      try {
        Take(row);
      } catch (const Error& error) {
        Fail("{}, row {}: {}", replay.log.string(), rows_, error.what());
      }
    }
  }

  void Print() const {
    if (!std::isfinite(policy_.mean()))
      Fail("the policy never chose a logged arm, so the log says nothing of it; use a longer log");
    const double low = policy_.mean() - policy_.Margin();
    const double high = policy_.mean() + policy_.Margin();
    if (replay_.json) {
      return PrintJson({{"rows", rows_},
                        {"effective_rows", policy_.EffectiveRows()},
                        {"logged", logged_.mean()},
                        {"estimate", policy_.mean()},
                        {"low", low},
                        {"high", high}});
    }
    fmt::print(
        "The log has {}, with a mean reward of {:.5g}.\nThe {} policy would earn {:.5g} (95% interval {:.5g} to "
        "{:.5g}), as told by "
        "the equivalent of {}.\n",
        Counted(static_cast<double>(rows_), "row"), logged_.mean(), replay_.bandit.policy, policy_.mean(), low, high,
        Counted(std::round(policy_.EffectiveRows()), "row"));
  }

 private:
  void Take(const Statement& row) {
    ++rows_;
    const auto is_number = [&](int column) { return sqlite3_column_type(row.handle(), column) <= SQLITE_FLOAT; };
    const double reward = row.Real(1);
    const double propensity = row.Real(2);
    if (!is_number(1) || (bandit_.spec().clicks() && reward != 0 && reward != 1))
      Fail("the reward must be a number, and a click 0 or 1");
    if (!is_number(2) || !(propensity > 0 && propensity <= 1)) Fail("the propensity must be above 0, and at most 1");
    const std::optional<int> arm = ranker_.arms().Find(ValueName(ValueOf(row, 0)));
    if (!arm) Fail("the arm is not among those of --arms");
    logged_.Add(1, reward);
    if (replay_.bandit.policy == "random") return policy_.Add(1 / propensity / ranker_.arms().size(), reward);

    for (int column = 3; v1::ChooseRequest::Field * field : fields_) {
      const bool as_number = is_number(column) && !bandit_.spec().context(column - 3).text();
      as_number ? field->set_number(row.Real(column)) : field->set_text(row.Text(column));
      ++column;
    }
    if (ranker_.Pick(bandit_.learner(), request_, {.seed = bandit_.NextSeed() + rows_})[0].arm != *arm) return;
    policy_.Add(1 / propensity, reward);
    v1::Pull pull = ranker_.PullOf(*arm);
    pull.set_reward(reward);
    bandit_.learner().Learn(pull);
  }

  const Replay& replay_;
  Bandit& bandit_;
  Ranker& ranker_;
  v1::ChooseRequest request_;
  std::vector<v1::ChooseRequest::Field*> fields_;  // Of that, in the order of the context.
  int64_t rows_ = 0;
  WeightedMean logged_;
  WeightedMean policy_;
};

}  // namespace

void RunReplay(const Replay& replay) {
  const TemporaryFolder folder;
  const Path file = folder / "replay.db";
  ImportOptions reading = replay.reading;
  reading.table = "log";
  reading.is_scratch = true;
  const auto columns = Map(Import(replay.log, file, reading).columns, &Imported::Column::name);
  std::vector<std::string> needed = {replay.arm_column, replay.reward_column, replay.propensity_column};
  for (const std::string& field : replay.bandit.context) needed.push_back(field.substr(0, field.find('=')));
  for (const std::string& name : needed) {
    if (!HasName(columns, name)) {
      Fail("{} has no column {} (see --arm-column, --reward-column and --propensity-column){}", replay.log.string(),
           name, Suggestion(name, columns));
    }
  }
  BanditText text = replay.bandit;
  text.name = "replay";
  text.arms = "arms";
  if (text.formula.empty())
    text.formula = text.policy == "random" || text.per_arm ? "~ 1" : "~ factor(" + Quoted(text.id, "`", "``") + ")";
  if (replay.arms.empty()) {
    Database(file, Database::Access::kWrite)
        .Execute(fmt::format("CREATE TABLE arms AS SELECT DISTINCT {0} AS {1} FROM log WHERE {0} IS NOT NULL",
                             SqlName(replay.arm_column), SqlName(text.id)));
  } else {
    Import(replay.arms, file,
           {.table = "arms", .encoding = reading.encoding, .decimal = reading.decimal, .is_scratch = true});
  }
  Database log(file, Database::Access::kRead);
  InMemory(DefineOnFile(text, file), file,
           [&](Bandit& bandit, Ranker& ranker) { Replayer(replay, log, bandit, ranker).Print(); });
}

}  // namespace covey
