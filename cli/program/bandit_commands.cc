#include "cli/bandit/experiment.h"
#include "cli/bandit/replay.h"
#include "cli/program/commands.h"
#include "client/bandit/survey.h"
#include "client/import/options.h"
#include "common/bandit/commands.h"
#include "common/base/quoting.h"
#include "common/language/query.h"

namespace covey {
namespace {

// Gives a model of one table a filter that is written in the columns of another model.
void AddFilter(v1::Model& model, v1::Expression filter, const v1::Model& source) {
  for (std::vector<v1::Expression*> open = {&filter}; !open.empty();) {
    v1::Expression& node = *open.back();
    open.pop_back();
    for (int i = 0; i < node.call().arguments_size(); ++i) open.push_back(node.mutable_call()->mutable_arguments(i));
    if (!node.has_column()) continue;
    const std::string& name = source.columns(node.column()).name();
    node.set_column(IndexOf(Map(model.columns(), &v1::Column::name), name));
    if (node.column() == model.columns_size()) model.add_columns()->set_name(name);
  }
  *model.mutable_tables(0)->add_filters() = filter;
}

// A federation's bandits.
class FederationHost {
 public:
  void AddTo(CLI::App& command) {
    command.add_option("--profile", profile_, "Your profile for the federation")->envname("COVEY_PROFILE");
  }
  void AddSurveyOptions(CLI::App& command) {
    command.add_option("--like", like_,
                       "Take scales and levels from your own SQLite file of arms, and not from the owners'");
  }
  void AddCreateOptions(CLI::App& command, BanditText& text, std::string& prior) {
    AddSurveyOptions(command);
    command
        .add_option("--mode", text.mode,
                    "local: each device chooses, and syncs; global: the coordinator chooses among all owners' arms")
        ->required()
        ->check(CLI::IsMember({"local", "global"}));
    command.add_option("--prior", prior, "A fit to start from, counted as 100 pulls");
    command.add_option("--sync-every", text.sync_every, "In local mode, the longest time between syncs")
        ->capture_default_str();
    command.add_option("--sync-threshold", text.sync_threshold, "In local mode; lower syncs sooner")
        ->capture_default_str();
  }

  Tables ArmTables() const { return like_.empty() ? Session({profile_}).ListTables() : Tables{ReadCatalog(like_)}; }
  Surveyor ArmSurveyor() const {
    return like_.empty() ? std::bind_front(&FederationHost::SurveyOwners, this) : SurveyorOf(like_);
  }

  v1::BanditReports Manage(const v1::BanditCommand& command) const { return Remote(profile_).Manage(command); }
  v1::ChooseReply Choose(const v1::ChooseRequest& request) const { return Remote(profile_).Choose(request); }
  v1::RewardReply Reward(const v1::RewardRequest& request) const { return Remote(profile_).Reward(request); }

 private:
  // A summary like any other, under the owners' policies.
  Survey SurveyOwners(const v1::Model& model, int f) const {
    const v1::Factor& factor = model.factors(f);
    if (factor.category() && factor.value().SerializeAsString() == model.factors(0).value().SerializeAsString())
      Fail("no owner names its arms' ids, so give them with --levels {}=A,B or --like FILE.db", factor.name());
    try {
      Session session({profile_});
      v1::Task task;
      *task.mutable_summary() =
          ParseSummary({.from = SqlName(model.tables(factor.table()).name()), .quorum = "1", .lump = true},
                       session.ListTables(), {factor.category() ? "factor(" + factor.name() + ")" : factor.name()}, "");
      for (const v1::Expression& filter : model.tables(factor.table()).filters())
        AddFilter(*task.mutable_summary()->mutable_columns(0)->mutable_model(), filter, model);
      const auto rows = ToVector(session.Run(task).summary().rows());
      if (rows.empty() || rows[0].count() == 0) Fail("no arm has a value");
      if (rows[0].level().empty())
        return {.mean = rows[0].mean(), .deviation = std::isnan(rows[0].std_dev()) ? 0 : rows[0].std_dev()};
      auto levels = Map(rows, &v1::SummaryRow::level);
      std::erase(levels, "(other)");
      if (levels.empty()) Fail("no level is common enough for an owner to name");
      if (levels.size() < rows.size())
        LogWarning(fmt::format("rare levels of {} are (other); --levels or --like would name them", factor.name()));
      return {.is_category = true, .levels = levels};
    } catch (const Error& error) {
      Fail(
          "cannot measure {0} at the owners, so give it with --like FILE.db, or --levels {0}=A,B for a category, or "
          "--range {0}=LOW:HIGH for a number: {1}",
          factor.name(), error.what());
    }
  }

  Path profile_;
  Path like_;
};

void DefineSimulate(CLI::App& group) {
  const auto [command, given] =
      AddCommand<Experiment>(group, "simulate", "Run the LinUCB paper's experiment", RunExperiment);
  command->add_option("--arms", given->arms, "A CSV file with an id column and features")->required();
  command->add_option("--theta", given->theta, "A CSV file with those features and one row")->required();
  command->add_option("--mode", given->mode, "single, global or local")
      ->check(CLI::IsMember({"single", "global", "local"}));
  command->add_option("--owners", given->owners, "How many daemons")->check(CLI::Range(1, 256))->capture_default_str();
  command->add_option("--rounds", given->rounds, "How many pulls")->check(CLI::Range(1, 100'000'000))->required();
  command->add_option("--noise", given->noise, "R: the noise is uniform in [-R, R]")->capture_default_str();
  command->add_option("--gamma", given->gamma, "The ridge")->capture_default_str();
  command->add_option("--delta", given->delta, "The chance that the confidence bound fails")->capture_default_str();
  command->add_option("--seed", given->seed, "For the noise and for ties")->capture_default_str();
  command->add_option("--plot", given->plot, "Draw the regret into this SVG file");
  command->add_flag("--json", given->json, "Print JSON");
}

void DefineReplay(CLI::App& group) {
  const auto [command, given] =
      AddCommand<Replay>(group, "replay", "Estimate a policy's reward from a log of decisions", RunReplay);
  given->bandit.seed = 0;
  command->add_option("log", given->log, "A CSV file with an arm, a reward and a propensity in each row, in order")
      ->required();
  command->add_option("features", given->bandit.formula,
                      "A formula over the arms' columns and the context; by default, the arm's id");
  command->add_option("--arms", given->arms, "A CSV file of arms; by default, those in the log");
  command->add_option("--arm-column", given->arm_column, "In the log")->capture_default_str();
  command->add_option("--reward-column", given->reward_column, "In the log")->capture_default_str();
  command->add_option("--propensity-column", given->propensity_column, "In the log")->capture_default_str();
  command->add_option("--policy", given->bandit.policy, "random, linucb, paper or thompson")
      ->check(CLI::IsMember({"random", "linucb", "paper", "thompson"}));
  AddFeatureOptions(*command, given->bandit);
  command->add_flag("--json", given->json, "Print JSON");
  AddReadingOptions(*command, given->reading);
}

}  // namespace

void DefineBanditCommands(CLI::App& app) {
  CLI::App& group = *app.add_subcommand("bandit", "Bandits across the federation")->require_subcommand(1);
  BanditCommands<FederationHost>::Define(group);
  DefineSimulate(group);
  DefineReplay(group);
}

}  // namespace covey
