#include "server/solve/fit.h"

#include "common/base/text.h"
#include "common/model/model.h"
#include "server/solve/direct.h"
#include "server/solve/elastic_net.h"
#include "server/solve/inference.h"
#include "server/solve/machine.h"

namespace covey {
namespace {

[[noreturn]] void ExplainEmptyJoin(const v1::Model& model, const Counts& counts) {
  const Indices columns = Iota(model.columns_size());
  if (counts.rows_with_gaps > 0) {
    const int worst = std::ranges::max(columns, {}, [&](int column) { return counts.columns[column].lost; });
    Fail("no rows are left: each of the join's {} has a gap, {} of them in {}; leave that column out",
         Counted(counts.rows_with_gaps, "row"), WithCommas(counts.columns[worst].lost), ColumnName(model, worst));
  }
  for (int t = 0; t < model.tables_size(); ++t) {
    if (counts.tables[t].rows > 0) continue;
    Fail("the join is empty: {} has no rows{}", model.tables(t).name(),
         model.tables(t).filters().empty() ? " to use; check the table and any weights"
                                           : " that pass --where; loosen it");
  }
  Fail("the join is empty: its tables have rows, but their keys never match; check the conditions in --from ({})",
       Listing(EqualitiesInWords(model)));
}

// Plain SQL sums only in doubles.
void RefuseIfTooIllConditioned(const Regression& regression, const Layout& layout) {
  const DirectSolution direct = SolveDirectly(regression, 0);
  for (int j = 0; j < regression.size(); ++j) {
    const DesignColumn& column = regression.design()[j];
    const bool exact =
        layout.basis().blocks()[column.regressor.block].variables.empty() && !layout.model().has_weights();
    const double square = Rounded(regression.gram()(j, j));
    if (column.term < 0 || (direct.aliased[j] ? exact || square == 0 : direct.variances[j] * square < 1e7)) continue;
    Fail(
        "the model is too ill-conditioned for --engine sql, since the other terms nearly explain {}; leave that option "
        "out",
        column.name);
  }
}

Estimates ByDescent(const Regression& regression, const v1::SolveOptions& options, const Progress& progress,
                    v1::Fit& fit) {
  std::optional<DirectSolution> direct;
  std::vector<double> floors = regression.floors();
  if (options.lasso() == 0) direct = SolveDirectly(regression, options.ridge());
  for (int j = 0; direct && j < regression.size(); ++j) floors[j] = direct->aliased[j] ? HUGE_VAL : floors[j];

  const Reduced reduced(regression.gram(), regression.has_intercept(), floors);
  ElasticNet net(reduced, regression.weight(), {options.ridge(), options.lasso()});
  Eigen::VectorXd beta = Eigen::VectorXd::Zero(reduced.b.size());
  fit.set_iterations(options.gradient_descent() ? net.ByGradient(beta, progress) : net.ByCoordinates(beta));
  net.trace().CopyTo(fit);
  Estimates estimates{.theta = reduced.Complete(beta)};
  estimates.residual_squares = ResidualSquares(regression.gram(), estimates.theta);
  if (!direct) return estimates;

  // Along a direction in which the loss is almost flat, a small gradient does not mean a right answer.
  for (int j = regression.has_intercept(); j < regression.size(); ++j) {
    const double natural = std::abs(Rounded(direct->theta[j])) + reduced.scale[j - regression.has_intercept()];
    if (reduced.scale[j - regression.has_intercept()] > 0 &&
        std::abs(Rounded(estimates.theta[j] - direct->theta[j])) > 1e-6 * natural) {
      Fail("gradient descent did not converge for {}, which is nearly collinear with other terms; use --solver direct",
           regression.design()[j].name);
    }
  }
  estimates.aliased = direct->aliased;
  if (options.ridge() == 0) estimates.variances = direct->variances;
  return estimates;
}

Estimates Estimate(const Regression& regression, const v1::SolveOptions& options, const Progress& progress,
                   v1::Fit& fit) {
  if (options.gradient_descent() || options.lasso() > 0) return ByDescent(regression, options, progress, fit);
  DirectSolution direct = SolveDirectly(regression, options.ridge());
  if (options.ridge() > 0) direct.variances.clear();
  return {direct.theta, direct.residual_squares, direct.aliased, direct.variances};
}

void FitMachine(const Regression& regression, const v1::SolveOptions& options, const Progress& progress, v1::Fit& fit) {
  const Machine machine = TrainMachine(regression, options, progress);
  fit.set_iterations(machine.steps);
  machine.trace.CopyTo(fit);
  Infer(regression, {machine.theta, ResidualSquares(regression.gram(), machine.theta)}, fit);
  const int linear = static_cast<int>(machine.embeddings.rows());
  fit.mutable_coefficients()->DeleteSubrange(linear, regression.size() - linear);
  for (int j = regression.has_intercept(); j < linear; ++j) {
    for (const double entry : machine.embeddings.row(j)) fit.mutable_coefficients(j)->add_embedding(entry);
  }
}

void ReportCounts(const v1::Totals& totals, const Layout& layout, const Counts& counts, v1::Fit& fit) {
  fit.set_masked(totals.masked());
  *fit.mutable_owners() = totals.owners();
  *fit.mutable_notes() = totals.notes();
  fit.set_rows(counts.rows);
  fit.set_rows_with_gaps(counts.rows_with_gaps);
  for (const TableCounts& table : counts.tables) {
    v1::Fit::TableRows& rows = *fit.add_tables();
    rows.set_rows(table.rows);
    rows.set_used(table.used);
    rows.set_unmatched(table.unmatched);
  }
  for (const ColumnCounts& column : counts.columns) fit.add_lost_to_column(column.lost);
  for (int f = 0; f < layout.model().factors_size(); ++f) {
    v1::Levels::OfFactor& levels = *fit.mutable_levels()->add_factors();
    for (const int level : layout.model().factors(f).category() ? counts.LevelsWithRows(layout, f) : Indices()) {
      if (level == layout.Other(f)) {
        fit.add_lumped_factors(f);
        fit.add_lumped_rows(counts.OfLevels(layout, f).back().rows);
      } else {
        *levels.add_values() = layout.levels().factors(f).values(level);
      }
    }
  }
}

}  // namespace

void CheckOptions(const v1::Model& model, const v1::SolveOptions& options) {
  if (!(options.ridge() >= 0 && options.lasso() >= 0 && std::isfinite(options.ridge() + options.lasso()))) {
    Fail<UsageError>("--ridge and --lasso take a number that is zero or more");
  }
  const auto chosen = options.cross_validate();
  if (chosen != v1::SolveOptions::PENALTY_NONE) {
    if (!model.folds()) Fail<UsageError>("the stored sums have no folds; run a new fit with --cv");
    if ((chosen == v1::SolveOptions::PENALTY_LASSO ? options.lasso() : options.ridge()) > 0) {
      Fail<UsageError>("--cv chooses that penalty itself; leave out its value, or name the other, as in --cv ridge");
    }
  }
  if (options.fm_rank() == 0) return;
  if (options.lasso() > 0 || options.gradient_descent() || chosen != v1::SolveOptions::PENALTY_NONE) {
    Fail<UsageError>("--fm has its own solver, and takes --ridge but not --lasso, --cv or --solver gd");
  }
  const auto order = [](const v1::Term& term) { return term.factors_size(); };
  ExpectOfPeer(
      std::ranges::is_sorted(model.terms(), {}, order) && !model.terms().empty() && order(*model.terms().rbegin()) == 2,
      "a factorisation machine without its pairs");
}

v1::Fit Solve(const v1::Totals& totals, const v1::Query& query, v1::SolveOptions options, const Progress& progress) {
  const Layout layout(totals.query().model(), totals.levels());
  const Counts counts(layout, totals.counts());
  if (counts.rows == 0) ExplainEmptyJoin(layout.model(), counts);
  const bool is_machine = options.fm_rank() > 0;
  const Regression regression(query.model(), layout, counts, FixedFromBytes(totals.sums(), layout.size()),
                              is_machine ? Coding::kEveryLevel : Coding::kContrasts);
  if (regression.size() == 0) Fail<UsageError>("the model has no terms and no intercept; add one");
  if (totals.query().engine() == v1::ENGINE_SQL && !is_machine) RefuseIfTooIllConditioned(regression, layout);

  v1::Fit fit;
  *fit.mutable_query() = query;
  ReportCounts(totals, layout, counts, fit);
  if (options.cross_validate() != v1::SolveOptions::PENALTY_NONE) {
    const std::vector<v1::Fit::Validation> tried = CrossValidate(regression, options, progress);
    fit.mutable_validation()->Assign(tried.begin(), tried.end());
    const double best = std::ranges::min(tried, {}, &v1::Fit::Validation::mean_squared_error).penalty();
    options.cross_validate() == v1::SolveOptions::PENALTY_LASSO ? options.set_lasso(best) : options.set_ridge(best);
  }
  *fit.mutable_options() = options;
  if (is_machine) {
    FitMachine(regression, options, progress, fit);
  } else {
    Infer(regression, Estimate(regression, options, progress, fit), fit);
  }
  return fit;
}

}  // namespace covey
