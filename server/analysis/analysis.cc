#include "server/analysis/analysis.h"

#include "common/base/quoting.h"
#include "common/base/text.h"
#include "common/model/model.h"
#include "server/analysis/summary.h"
#include "server/round/fit_round.h"
#include "server/solve/fit.h"

namespace covey {
namespace {

// Returns the finished round and its job's id.
std::pair<std::unique_ptr<FitRound>, std::string> Gather(const v1::Query& query, Venue& venue, bool explain = false) {
  auto round = std::make_unique<FitRound>(query, venue.ListCatalogs(),
                                          FitRound::Options{venue.masked() ? RandomBytes : Randomness(), explain,
                                                            std::bind_front(&Venue::IsOnline, &venue)});
  const Venue::Job job = venue.Begin();
  Converse(*round, job.exchange);
  return {std::move(round), job.id};
}

v1::Fit SolveAndSave(const std::string& id, const v1::Totals& totals, const v1::Query& query,
                     const v1::SolveOptions& options, Venue& venue) {
  v1::Fit fit = Solve(totals, query, options, [&](const std::string& activity) {
    v1::Progress progress;
    progress.set_activity(activity);
    venue.Report(progress);
  });
  fit.set_id(id);
  venue.Save(fit, totals);
  return fit;
}

v1::Fit NewFit(const v1::Task::NewFit& task, Venue& venue) {
  CheckOptions(task.query().model(), task.options());
  const auto [round, id] = Gather(task.query(), venue);
  const v1::Totals totals = round->TakeTotals();
  return SolveAndSave(id, totals, totals.query(), task.options(), venue);
}

v1::Fit Refit(const v1::Task::Refit& task, Venue& venue) {
  const v1::SavedFit saved = venue.Load(task.id(), /*with_totals=*/true);
  const v1::Model& asked = task.query().model();
  v1::Query query = saved.totals().query();
  v1::Model& model = *query.mutable_model();
  ExpectOfPeer(asked.factors_size() == model.factors_size(), "a refit of another model");
  query.set_formula(task.query().formula());
  model.set_label(asked.label());
  model.set_intercept(asked.intercept());
  *model.mutable_terms() = asked.terms();
  for (int f = 0; f < model.factors_size(); ++f) {
    if (asked.factors(f).has_reference()) *model.mutable_factors(f)->mutable_reference() = asked.factors(f).reference();
  }
  Validate(model);
  CheckOptions(model, task.options());
  return SolveAndSave(venue.Begin().id, saved.totals(), query, task.options(), venue);
}

v1::Event::Summary Summary(const v1::Task::Summary& task, Venue& venue) {
  std::optional<v1::Totals> groups;
  if (task.has_groups()) groups = Gather(task.groups(), venue).first->TakeTotals();
  v1::Event::Summary summary;
  if (groups) summary.set_by(groups->query().model().factors().rbegin()->name());
  for (const v1::Query& column : task.columns()) {
    const v1::Totals totals = Gather(column, venue).first->TakeTotals();
    for (v1::SummaryRow& row : Summarise(totals, groups)) *summary.add_rows() = std::move(row);
    for (const std::string& note : totals.notes())
      summary.add_notes(totals.query().model().factors(1).name() + ": " + note);
  }
  return summary;
}

}  // namespace

v1::Event Analyse(const v1::Task& task, Venue& venue) {
  v1::Event result;
  switch (task.kind_case()) {
    case v1::Task::kTables:
      result.mutable_tables();
      for (auto& [owner, catalog] : venue.ListCatalogs())
        (*result.mutable_tables()->mutable_owners())[owner] = std::move(catalog);
      break;
    case v1::Task::kFit:
      *result.mutable_fit() = NewFit(task.fit(), venue);
      break;
    case v1::Task::kRefit:
      *result.mutable_fit() = Refit(task.refit(), venue);
      break;
    case v1::Task::kShow:
      *result.mutable_fit() = venue.Load(task.show(), /*with_totals=*/false).fit();
      break;
    case v1::Task::kSummary:
      *result.mutable_summary() = Summary(task.summary(), venue);
      break;
    case v1::Task::kExplain:
      *result.mutable_explanation() = Gather(task.explain(), venue, /*explain=*/true).first->explanation();
      break;
    default:
      ExpectOfPeer(false, "an unknown task");
  }
  return result;
}

std::string InOneLine(const Activities& activities) {
  std::map<std::string, std::vector<std::string>> owners;
  for (const auto& [owner, activity] : activities) owners[activity].push_back(owner);
  const auto parts = Map(owners, [](const auto& entry) {
    return entry.second[0].empty() ? entry.first : Listing(entry.second) + ": " + entry.first;
  });
  return Printable(Join(parts, "; "));
}

}  // namespace covey
