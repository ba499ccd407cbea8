// The `bandit` commands that `covey` and `covey-client` both have. Each program says where its bandits are.
#pragma once

#include "common/bandit/define.h"
#include "common/bandit/report.h"
#include "common/base/assignments.h"
#include "common/base/json.h"
#include "common/base/limits.h"
#include "common/base/names.h"
#include "common/base/program.h"

namespace covey {

inline void AddFeatureOptions(CLI::App& command, BanditText& text) {
  command.add_option("--id", text.id, "The column that identifies an arm")->capture_default_str();
  command.add_option("--context", text.context, "A field of each request: hour=0:23 or device=phone,desktop")
      ->allow_extra_args(false);
  command.add_option("--range", text.ranges, "A number's scale, in place of measuring it: price=0:100")
      ->allow_extra_args(false);
  command.add_option("--levels", text.levels, "A category's levels, in place of finding them: brand=a,b")
      ->allow_extra_args(false);
  command.add_option("--reward", text.reward, "click, which counts as 0 until it comes; or value")
      ->required()
      ->check(CLI::IsMember({"click", "value"}));
  command.add_option("--alpha", text.alpha, "A fixed weight of exploring; by default it follows the rewards' spread");
  command.add_option("--ridge", text.ridge, "The ridge, or gamma")->capture_default_str();
  command.add_option("--noise", text.noise, "R, for the paper's policy")->capture_default_str();
  command.add_option("--delta", text.delta, "Delta, for the paper's policy")->capture_default_str();
  command.add_flag("--per-arm", text.per_arm, "Give each arm its own theta");
  command.add_flag("--raw", text.raw, "Neither scale the features nor centre the rewards");
  command.add_option("--seed", text.seed, "For ties and sampling");
}

// A Host has AddTo(CLI::App&) for its own options, AddSurveyOptions, AddCreateOptions, and the calls that are made
// below.
template <class Host>
class BanditCommands {
 public:
  static void Define(CLI::App& group) {
    const auto [create, of_create] = Add(group, "create", "Define a bandit", Create);
    BanditText& text = of_create->text;
    create
        ->add_option("features", text.formula,
                     "A formula over the arms' columns and the context: \"~ price + brand:hour\"")
        ->required();
    create->add_option("--arms", text.arms, "The table or view of arms")->required();
    create->add_option("--where", text.where, "Which of its rows are arms");
    AddFeatureOptions(*create, text);
    create->add_option("--policy", text.policy, "linucb, paper (LinUCB with the paper's omega) or thompson")
        ->check(CLI::IsMember({"linucb", "paper", "thompson"}));
    create->add_option("--half-life", text.half_life, "How fast old rewards fade, or none")->capture_default_str();
    create->add_option("--expires", text.expires, "How long a decision waits for its reward")->capture_default_str();
    of_create->host.AddCreateOptions(*create, text, of_create->prior);

    const auto [update, of_update] = Add(group, "update", "Add levels, and keep what was learnt", Update);
    update->add_option("--levels", of_update->text.levels, "brand=c,d; by default, those that the arms now have")
        ->allow_extra_args(false);
    of_update->host.AddSurveyOptions(*update);

    Add(
        group, "list", "List the bandits", [](const Options& o) { PrintBandits(o.host.Manage({}), o.json); },
        /*named=*/false);
    Add(group, "show", "Pulls, reward over time and theta", [](const Options& o) { Run(o, {}); });
    for (const bool pause : {true, false}) {
      Add(group, pause ? "pause" : "resume", pause ? "Stop choosing; rewards still count" : "Choose again",
          [pause](const Options& o) {
            v1::BanditCommand command;
            command.set_pause(pause);
            Run(o, command);
          });
    }
    Add(group, "delete", "Delete a bandit, and all that it has learnt", Delete);

    const auto [choose, of_choose] = Add(group, "choose", "Choose arms", Choose);
    choose->add_option("--context", of_choose->text.context, "FIELD=VALUE")->allow_extra_args(false);
    choose->add_option("--eligible", of_choose->eligible, "Only among these ids")
        ->delimiter(',')
        ->allow_extra_args(false);
    choose->add_option("--count", of_choose->count, "How many")->check(CLI::Range(1, limits::kChoices));

    const auto [reward, of_reward] = Add(group, "reward", "Report what came of a decision", Reward, /*named=*/false);
    reward->add_option("decision", of_reward->text.name, "The decision's id")->required();
    reward->add_option("reward", of_reward->reward, "The value, or 1 for a click")->required();
  }

 private:
  struct Options {
    Host host;
    bool json = false;
    BanditText text;
    std::string prior;
    std::vector<std::string> eligible;
    uint32_t count = 1;
    double reward = 0;
  };

  static std::pair<CLI::App*, Options*> Add(CLI::App& group, const std::string& name, const std::string& description,
                                            std::function<void(const Options&)> run, bool named = true) {
    const auto added = AddCommand<Options>(group, name, description, std::move(run));
    if (named) added.first->add_option("name", added.second->text.name, "The bandit's name")->required();
    added.second->host.AddTo(*added.first);
    added.first->add_flag("--json", added.second->json, "Print JSON");
    return added;
  }

  static v1::BanditReports::Report Send(const Options& options, v1::BanditCommand command) {
    CheckName(options.text.name);
    command.set_name(options.text.name);
    return options.host.Manage(command).reports(0);
  }
  static void Run(const Options& options, const v1::BanditCommand& command) {
    PrintBandit(Send(options, command), options.json);
  }

  static void Create(const Options& options) {
    v1::BanditCommand command;
    const Tables tables = options.host.ArmTables();
    *command.mutable_create()->mutable_spec() = DefineBandit(options.text, tables, options.host.ArmSurveyor());
    command.mutable_create()->set_prior(options.prior);
    Run(options, command);
  }

  static void Update(const Options& options) {
    v1::BanditCommand command;
    *command.mutable_add_levels() =
        NewLevels(Send(options, {}).spec(), options.text.levels, options.host.ArmSurveyor());
    Run(options, command);
  }

  static void Delete(const Options& options) {
    v1::BanditCommand command;
    command.set_remove(true);
    Send(options, command);
    options.json ? PrintJson({{"deleted", options.text.name}}) : fmt::print("{} is deleted.\n", options.text.name);
  }

  static void Choose(const Options& options) {
    v1::ChooseRequest request;
    request.set_bandit(options.text.name);
    request.set_count(options.count);
    for (const std::string& id : options.eligible) request.mutable_eligible()->add_arms()->set_id(id);
    for (const auto& [field, value] : ParseAssignments(options.text.context, "--context FIELD=VALUE"))
      (*request.mutable_context())[field].set_text(value);
    PrintChoices(options.host.Choose(request), options.json);
  }

  static void Reward(const Options& options) {
    v1::RewardRequest request;
    request.set_decision(options.text.name);
    request.set_reward(options.reward);
    const bool repeated = options.host.Reward(request).repeated();
    options.json ? PrintJson({{"repeated", repeated}}) : fmt::print("{}\n", repeated ? "Counted before." : "Counted.");
  }
};

}  // namespace covey
