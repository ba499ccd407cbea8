#include "cli/program/commands.h"
#include "cli/report/fit_report.h"
#include "cli/report/listings.h"
#include "common/base/clock.h"
#include "common/language/options.h"

namespace covey {
namespace {

struct QueryOptions : CommonOptions {
  QueryText text;
  SolverText solver;
  std::vector<std::string> columns;
  std::string by;
  bool sql = false;
  bool wait = false;
  bool detach = false;
  std::string deadline;
};

void RunJob(const QueryOptions& options, Session& session, v1::Task task) {
  task.set_wait(options.wait);
  if (!options.deadline.empty()) task.set_deadline(ParseDuration(options.deadline));
  if (options.detach) {
    const std::string id = Remote(options.target.profile).Submit(task);
    return options.json ? PrintJson({{"id", id}}) : fmt::print("{}\n", id);
  }
  const v1::Event result = session.Run(task);
  if (!options.sql || options.json) return PrintResult(result, options.json);
  if (result.explanation().sql().empty()) Fail("the model is too wide for plain SQL; use fewer terms");
  fmt::print("{}", result.explanation().sql());
}

void Fit(const QueryOptions& options) {
  Session session(options.target);
  v1::Task task;
  *task.mutable_fit()->mutable_options() = options.solver.Parse();
  *task.mutable_fit()->mutable_query() = ParseQuery(options.text, session.ListTables(), task.fit().options());
  RunJob(options, session, task);
}

void Explain(const QueryOptions& options) {
  Session session(options.target);
  QueryText text = options.text;
  // A pooled table takes the place of an owner's own, in the same plan.
  text.pooled.clear();
  v1::Task task;
  *task.mutable_explain() = ParseQuery(text, session.ListTables());
  RunJob(options, session, task);
}

void Summary(const QueryOptions& options) {
  Session session(options.target);
  v1::Task task;
  *task.mutable_summary() = ParseSummary(options.text, session.ListTables(), options.columns, options.by);
  RunJob(options, session, task);
}

void AddOwnerOptions(CLI::App& command, QueryOptions& options) {
  AddFilesOption(command, options.target);
  command.add_option("--owners", options.text.owners, "Ask only these owners")->delimiter(',')->allow_extra_args(false);
  command.add_option("--quorum", options.text.quorum, "How many owners are enough, such as 5 or 80%; by default, all");
  command.add_flag("--wait", options.wait, "Hold the job until enough owners are online")->excludes("--db");
  command.add_option("--deadline", options.deadline, "After how long the job fails, such as 10m; by default, 24h")
      ->excludes("--db");
  command.add_flag("--detach", options.detach, "Only start the job, and print its id for `covey show`")
      ->excludes("--db");
  command.add_option("--engine", options.text.engine, "native, or sql for plain SQL with no registered function")
      ->check(CLI::IsMember({"native", "sql"}));
}

}  // namespace

v1::SolveOptions SolverText::Parse() const {
  v1::SolveOptions options;
  options.set_gradient_descent(solver == "gd");
  options.set_ridge(ridge);
  options.set_lasso(lasso);
  options.set_fm_rank(fm);
  if (!cv.empty())
    options.set_cross_validate(cv == "ridge" ? v1::SolveOptions::PENALTY_RIDGE : v1::SolveOptions::PENALTY_LASSO);
  return options;
}

void SolverText::AddTo(CLI::App& command) {
  command.add_option("--solver", solver, "direct, or gd for gradient descent")->check(CLI::IsMember({"direct", "gd"}));
  command.add_option("--ridge", ridge, "The ridge penalty, as scikit-learn's alpha");
  command.add_option("--lasso", lasso, "The lasso penalty, as scikit-learn's alpha");
  command.add_option("--cv", cv, "Choose a penalty, lasso unless you say ridge, by ten-fold cross-validation")
      ->expected(0, 1)
      ->default_str("lasso")
      ->check(CLI::IsMember({"lasso", "ridge"}));
  command.add_option("--fm", fm, "Train a factorisation machine of this rank")->check(CLI::Range(1, 1000));
}

void PrintResult(const v1::Event& result, bool json) {
  if (result.has_summary()) return PrintSummary(result.summary(), json);
  if (result.has_explanation()) return PrintExplanation(result.explanation(), json);
  json ? PrintJson(FitJson(result.fit())) : fmt::print("{}", FitText(result.fit()));
}

void DefineQueryCommands(CLI::App& app) {
  const auto [fit, of_fit] = AddAnalystCommand<QueryOptions>(app, "fit", "Fit a regression over a join", Fit);
  AddModelOptions(*fit, of_fit->text);
  AddOwnerOptions(*fit, *of_fit);
  of_fit->solver.AddTo(*fit);

  const auto [explain, of_explain] =
      AddAnalystCommand<QueryOptions>(app, "explain", "Show how an owner would compute a fit", Explain);
  AddModelOptions(*explain, of_explain->text);
  AddOwnerOptions(*explain, *of_explain);
  explain->add_flag("--sql", of_explain->sql, "Print plain SQL that gives the same cofactors");

  const auto [summary, of_summary] = AddAnalystCommand<QueryOptions>(
      app, "summary", "Count, missing, sum, mean and standard deviation of columns", Summary);
  summary->add_option("columns", of_summary->columns, "Columns, or functions of them")->required();
  AddJoinOptions(*summary, of_summary->text);
  AddOwnerOptions(*summary, *of_summary);
  summary->add_option("--by", of_summary->by, "A category to group by");

  const auto [tables, of_tables] = AddAnalystCommand<CommonOptions>(
      app, "tables", "List the tables and columns that are shared",
      [](const auto& options) { PrintTables(Session(options.target).ListCatalogs(), options.json); });
  AddFilesOption(*tables, of_tables->target);
}

}  // namespace covey
