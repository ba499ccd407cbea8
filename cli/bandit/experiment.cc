#include "cli/bandit/experiment.h"

#include <fmt/format.h>

#include <future>

#include "cli/bandit/arena.h"
#include "cli/bandit/plot.h"
#include "client/data/schema.h"
#include "client/import/import.h"
#include "client/plan/selection.h"
#include "common/base/json.h"
#include "common/base/names.h"
#include "common/base/quoting.h"
#include "common/base/text.h"
#include "common/model/value.h"

namespace covey {
namespace {

// What the learner does not know.
struct Truth {
  struct Arm {
    bool id_is_text;
    double mean;
  };

  absl::flat_hash_map<std::string, Arm> arms;
  double best = -HUGE_VAL;
};

class World {
 public:
  explicit World(const Experiment& experiment) {
    const Imported arms = Import(experiment.arms, file(), {.table = "arms", .is_scratch = true});
    const Imported theta = Import(experiment.theta, file(), {.table = "theta", .is_scratch = true});
    if (theta.rows != 1)
      Fail("{} has {} rows; give it one, with a value for each feature", experiment.theta.string(), theta.rows);
    if (arms.rows == 0) Fail("{} has no arms; give it a row for each", experiment.arms.string());
    features_ = Map(theta.columns, &Imported::Column::name);
    const auto in_arms = Map(arms.columns, &Imported::Column::name);
    if (!HasName(in_arms, "id")) Fail("{} needs a column named id", experiment.arms.string());
    if (in_arms.size() != features_.size() + 1 || HasName(features_, "id") ||
        !std::ranges::all_of(features_, [&](const std::string& name) { return HasName(in_arms, name); })) {
      Fail("the dimensions differ: the arms have {}, and theta has {}; give both the same features", Listing(in_arms),
           Listing(features_));
    }
    RefuseAllButNumbers(arms, experiment.arms);
    RefuseAllButNumbers(theta, experiment.theta);
  }

  Path file() const { return folder_ / "arms.db"; }
  const std::vector<std::string>& features() const { return features_; }

  Truth ReadTruth() const {
    Database database(file(), Database::Access::kRead);
    Statement theta = database.Query("SELECT " + Join(Map(features_, SqlName), ", ") + " FROM theta");
    theta.Step();
    const auto products =
        Map(Iota(Size(features_)), [&](int j) { return fmt::format("{} * ?{}", SqlName(features_[j]), j + 1); });
    Statement row = database.Prepare("SELECT id, " + SumSql(products) + " FROM arms");
    for (int j = 0; j < Size(features_); ++j) row.Bind(j + 1, theta.Real(j));
    Truth truth;
    while (row.Step()) {
      const v1::Value id = ValueOf(row, 0);
      truth.arms[ValueName(id)] = {id.has_text(), row.Real(1)};
      truth.best = std::max(truth.best, row.Real(1));
    }
    return truth;
  }

  // A file for each owner, with all the arms or with its deal of them.
  std::vector<Path> Deal(int owners, bool all) const {
    Database source(file(), Database::Access::kWrite);
    return Map(Iota(owners), [&](int owner) {
      Path path = folder_ / fmt::format("owner{}.db", owner + 1);
      source.Run("ATTACH ?1 AS deal", path.string());
      source.Run("CREATE TABLE deal.arms AS SELECT * FROM arms WHERE ?1 OR rowid % ?2 = ?3", all, owners, owner);
      source.Run("DETACH deal");
      return path;
    });
  }

 private:
  static void RefuseAllButNumbers(const Imported& table, const Path& file) {
    for (const auto& [name, type, gaps, remark] : table.columns) {
      if (gaps == 0 && (SameName(name, "id") || type == "real" || type == "integer")) continue;
      Fail("{}, column {}: every row needs a number here, and it has {}", file.string(), name,
           gaps > 0 ? "gaps or NaN" : "text " + remark);
    }
  }

  TemporaryFolder folder_;
  std::vector<std::string> features_;
};

v1::BanditSpec PapersBandit(const Experiment& experiment, const World& world) {
  const auto quoted = Map(world.features(), [](const std::string& name) { return Quoted(name, "`", "``"); });
  return DefineBandit({.name = "experiment",
                       .formula = "~ " + Join(quoted, " + ") + " - 1",
                       .arms = "arms",
                       .mode = experiment.mode,
                       .policy = "paper",
                       .ridge = experiment.gamma,
                       .noise = experiment.noise,
                       .delta = experiment.delta,
                       .raw = true,
                       .half_life = "none",
                       .sync_every = "365d",
                       .seed = experiment.seed},
                      {ReadCatalog(world.file())}, [](const v1::Model&, int) { return Survey(); });
}

}  // namespace

void RunExperiment(const Experiment& experiment) {
  const World world(experiment);
  const v1::BanditSpec spec = PapersBandit(experiment, world);
  const std::shared_future<Truth> truth = std::async(std::launch::async, &World::ReadTruth, &world);
  std::mt19937_64 random(experiment.seed);
  std::uniform_real_distribution<double> noise(-experiment.noise, experiment.noise);
  fmt::memory_buffer pulls;
  double total = 0;
  std::vector<double> regret = {0};
  const Environment environment = [&](int round, const std::string& id) {
    const Truth::Arm& arm = truth.get().arms.at(id);
    const double reward = arm.mean + noise(random);
    if (experiment.json)
      fmt::format_to(fmt::appender(pulls), R"({}{{"arm": {}, "reward": {}}})", round > 0 ? ",\n" : "\n",
                     arm.id_is_text ? Json(id).dump() : id, reward);
    total += reward;
    regret.push_back(regret.back() + truth.get().best - arm.mean);
    return reward;
  };
  const v1::BanditReports::Report report =
      experiment.mode == "single"
          ? PlayAlone(spec, world.file(), experiment.rounds, environment)
          : PlayAcross(spec, Simulation(world.Deal(experiment.owners, experiment.mode == "local"), {.open = true}),
                       experiment.rounds, environment);

  if (!experiment.plot.empty()) WriteRegretPlot(experiment.plot, regret);
  if (experiment.json) {
    fmt::print("{{\"cumulative_reward\": {}, \"regret\": {}, \"syncs\": {}, \"theta\": {}, \"pulls\": [{}]}}\n", total,
               regret.back(), report.state().syncs(), Json(ToVector(report.theta())).dump(),
               fmt::string_view(pulls.data(), pulls.size()));
    return;
  }
  std::vector<std::vector<std::string>> rows = {{"feature", "estimate"}};
  for (int j = 0; j < report.theta_size(); ++j)
    rows.push_back({world.features()[j], fmt::format("{:.6g}", report.theta(j))});
  fmt::print("{} in {} mode{}\nCumulative reward {:.6g}, regret {:.6g}\n\n{}", Counted(experiment.rounds, "round"),
             experiment.mode,
             experiment.mode == "local" ? ", with " + Counted(static_cast<double>(report.state().syncs()), "sync") : "",
             total, regret.back(), Columns(rows, "lr"));
}

}  // namespace covey
