#include "cli/program/commands.h"
#include "cli/report/fit_report.h"
#include "cli/report/prediction.h"
#include "cli/report/scored_rows.h"
#include "client/import/options.h"
#include "common/language/query.h"
#include "common/model/model.h"

namespace covey {
namespace {

struct ResultOptions : CommonOptions {
  v1::Fit Load() const { return Session(target, id).Show(id); }

  std::string id;
  std::string formula;
  SolverText solver;
  std::string format = "json";
  Path csv;
  Path database;
  std::string table;
  ImportOptions reading;
};

void Show(const ResultOptions& options) {
  v1::Task task;
  task.set_show(options.id);
  PrintResult(Session(options.target, options.id).Run(task), options.json);
}

void Refit(const ResultOptions& options) {
  Session session(options.target, options.id);
  v1::Task task;
  v1::Task::Refit& refit = *task.mutable_refit();
  refit.set_id(options.id);
  *refit.mutable_options() = options.solver.Parse();
  *refit.mutable_query() = ParseRefit(options.formula, session.Show(options.id), refit.options());
  PrintResult(session.Run(task), options.json);
}

void Export(const ResultOptions& options) {
  const v1::Fit fit = options.Load();
  if (options.format == "json") return PrintJson(FitJson(fit));
  fmt::print("{}", options.format == "csv" ? FitCsv(fit) : PredictionSql(fit) + "\n");
}

void PredictRows(const ResultOptions& options) {
  if (options.csv.empty() == options.database.empty())
    Fail<UsageError>("give the rows to score either as a CSV file or with --db");
  const v1::Fit fit = options.Load();
  const TemporaryFolder folder;
  ImportOptions reading = options.reading;
  reading.is_scratch = true;
  reading.table = options.csv.empty() ? options.table : "rows";
  // Only numbers and dates that the model computes with are converted; the rest come back as they were written.
  const v1::Model& model = fit.query().model();
  reading.typed.emplace();
  for (const v1::Factor& factor : model.factors()) {
    VisitColumns(factor.value(), [&](int column, const Function* function) {
      if (model.columns(column).text() && (function == nullptr || function->kind != Function::kDatePart)) return;
      Append(*reading.typed, std::array{model.columns(column).name(), ColumnName(model, column)});
    });
  }
  if (!options.csv.empty()) Import(options.csv, folder / "rows.db", reading);
  PrintPredictions(fit, options.csv.empty() ? options.database : folder / "rows.db", reading.table, options.json);
}

}  // namespace

void DefineResultCommands(CLI::App& app) {
  const auto add = [&](const char* name, const char* description, void (*run)(const ResultOptions&)) {
    const auto added = AddAnalystCommand<ResultOptions>(app, name, description, run);
    added.first->add_option("id", added.second->id, "The id of the fit or job")->required();
    return added;
  };
  add("show", "Print a job's result, after waiting for it if need be", Show);

  const auto [refit, of_refit] = add("refit", "Solve again from a fit's stored sums, with no owner online", Refit);
  refit->add_option("formula", of_refit->formula, "Another label, or some of the terms; by default, the same formula");
  of_refit->solver.AddTo(*refit);

  const auto [exporting, of_export] = add("export", "Write a fit as JSON, CSV or a SQL expression", Export);
  exporting->add_option("--format", of_export->format, "json, csv or sql")
      ->check(CLI::IsMember({"json", "csv", "sql"}));

  const auto [predict, of_predict] = add("predict", "Score a CSV file or a database, and print CSV", PredictRows);
  predict->add_option("file", of_predict->csv, "A CSV file with the fit's columns, or - for standard input");
  predict->add_option("--db", of_predict->database, "A SQLite file, on which the fit's own join is scored");
  predict->add_option("--table", of_predict->table, "A flat table or view in it, to score in place of the join");
  AddReadingOptions(*predict, of_predict->reading);
}

}  // namespace covey
