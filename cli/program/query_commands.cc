#include "cli/program/commands.h"
#include "cli/report/fit_report.h"
#include "cli/report/listings.h"
#include "common/language/options.h"

namespace covey {
namespace {

struct QueryOptions : CommonOptions {
  QueryText text;
  SolverText solver;
  std::vector<std::string> columns;
  std::string by;
  bool sql = false;
};

void Fit(const QueryOptions& options) {
  Session session(options.target);
  v1::Task task;
  *task.mutable_fit()->mutable_options() = options.solver.Parse();
  *task.mutable_fit()->mutable_query() = ParseQuery(options.text, session.ListTables(), task.fit().options());
  PrintFit(session.Run(task).fit(), options.json);
}

void Explain(const QueryOptions& options) {
  Session session(options.target);
  QueryText text = options.text;
  // A pooled table takes the place of an owner's own, in the same plan.
  text.pooled.clear();
  v1::Task task;
  *task.mutable_explain() = ParseQuery(text, session.ListTables());
  const v1::Explanation explanation = session.Run(task).explanation();
  if (options.sql && explanation.sql().empty()) Fail("the model is too wide for plain SQL; use fewer terms");
  if (options.json)
    return PrintJson({{"plan", explanation.plan()}, {"width", explanation.width()}, {"sql", explanation.sql()}});
  if (options.sql) return fmt::print("{}", explanation.sql());
  fmt::print("{}\nWidth {:.3g}: {}.\n", Printable(explanation.plan(), /*keep_line_breaks=*/true), explanation.width(),
             explanation.width() == 1
                 ? "time is linear in the size of the tables"
                 : fmt::format("tables of N rows take time N^{:.3g} at worst", explanation.width()));
}

void Summary(const QueryOptions& options) {
  Session session(options.target);
  v1::Task task;
  *task.mutable_summary() = ParseSummary(options.text, session.ListTables(), options.columns, options.by);
  PrintSummary(session.Run(task).summary(), options.by, options.json);
}

void AddOwnerOptions(CLI::App& command, QueryOptions& options) {
  AddFilesOption(command, options.target);
  command.add_option("--owners", options.text.owners, "Ask only these owners")->delimiter(',')->allow_extra_args(false);
  command.add_option("--quorum", options.text.quorum, "How many owners are enough, such as 5 or 80%; by default, all");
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

void PrintFit(const v1::Fit& fit, bool json) { json ? PrintJson(FitJson(fit)) : fmt::print("{}", FitText(fit)); }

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
