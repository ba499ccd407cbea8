#include "cli/report/caveats.h"

#include <fmt/core.h>

#include <cmath>

#include "common/base/text.h"
#include "common/model/model.h"

namespace covey {

std::vector<std::string> Caveats(const v1::Fit& fit) {
  const v1::Model& model = fit.query().model();
  std::vector<std::string> notes = Map(fit.notes(), [](const std::string& note) { return "Owners " + note + "."; });
  const auto add = [&](std::string_view lead, const std::vector<std::string>& items) {
    if (!items.empty()) notes.push_back(fmt::format("{} {}.", lead, Listing(items)));
  };

  add(fmt::format("Gaps leave out {} of the join:", Counted(fit.rows_with_gaps(), "row")),
      Map(Filter(Iota(fit.lost_to_column_size()), [&](int c) { return fit.lost_to_column(c) > 0; }),
          [&](int c) { return fmt::format("{} in {}", WithCommas(fit.lost_to_column(c)), ColumnName(model, c)); }));
  // Each owner counts a pooled table's rows again, so their totals say nothing.
  const bool is_filtered = std::ranges::any_of(model.tables(), [](const v1::Table& t) { return !t.filters().empty(); });
  add(is_filtered ? "Rows with no partner in the join, after --where:" : "Rows with no partner in the join:",
      Map(Filter(Iota(fit.tables_size()),
                 [&](int t) { return fit.tables(t).unmatched() > 0 && !model.tables(t).pooled(); }),
          [&](int t) {
            return fmt::format("{} of {} in {}", WithCommas(fit.tables(t).unmatched()),
                               WithCommas(fit.tables(t).rows()), model.tables(t).alias());
          }));
  const int label = LabelTable(model);
  if (fit.rows() > fit.tables(label).used()) {
    notes.push_back(
        fmt::format("The join repeats each row of {}, which holds the label, {}{:.4g} times on average. Repeats are "
                    "not independent, so the standard errors run small.",
                    model.tables(label).alias(), model.tables(label).pooled() ? "at least " : "",
                    fit.rows() / fit.tables(label).used()));
  }
  add("NATURAL JOIN matched on", ToVector(fit.query().natural_matches()));
  add("Levels that are rare, or at too few owners, are merged into (other):",
      Map(Iota(fit.lumped_factors_size()), [&](int i) {
        return fmt::format("{} for {} of {}", model.factors(fit.lumped_factors(i)).name(),
                           Counted(fit.lumped_rows(i), "row"), model.tables(label).alias());
      }));
  add("Only one level has rows, so there is no contrast, in",
      Map(Filter(Iota(model.factors_size()),
                 [&](int f) { return fit.levels().factors(f).values_size() + Contains(fit.lumped_factors(), f) == 1; }),
          [&](int f) { return model.factors(f).name(); }));
  add("Aliased, since the earlier terms explain them:",
      Map(Filter(fit.coefficients(), [](const v1::Coefficient& term) { return std::isnan(term.estimate()); }),
          &v1::Coefficient::name));
  return notes;
}

}  // namespace covey
