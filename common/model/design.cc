#include "common/model/design.h"

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/names.h"
#include "common/base/text.h"
#include "common/model/value.h"

namespace covey {
namespace {

// R's rule: a category loses its reference level if the rest of its term is within an earlier term.
bool RestIsSpanned(const v1::Model& model, int term, int factor) {
  Indices rest = FactorsOf(model.terms(term));
  std::erase(rest, factor);
  const auto spans = [&](const v1::Term& earlier) {
    return std::ranges::all_of(rest, [&](int other) { return Contains(earlier.factors(), other); });
  };
  return rest.empty() || std::any_of(model.terms().begin(), model.terms().begin() + term, spans);
}

void DropReference(const v1::Factor& category, int factor, const Layout& layout, Indices& levels) {
  auto reference = levels.begin();
  if (category.has_reference()) {
    const std::string wanted = ValueName(category.reference());
    const auto name = [&](int level) { return layout.LevelName(factor, level); };
    reference = std::ranges::find(levels, wanted, name);
    if (reference == levels.end()) {
      Fail("no row has the reference level {} of {}{}", wanted, category.name(), Suggestion(wanted, Map(levels, name)));
    }
  }
  if (reference != levels.end()) levels.erase(reference);
}

DesignColumn WithPart(DesignColumn column, const v1::Model& model, const Layout& layout, int factor, int level) {
  v1::Feature::Part& part = *column.feature.add_parts();
  part.set_factor(factor);
  column.name += (column.name.empty() ? "" : ":") + model.factors(factor).name();
  if (!model.factors(factor).category()) return column;
  column.name += "[" + layout.LevelName(factor, level) + "]";
  if (level != layout.Other(factor)) *part.mutable_level() = layout.levels().factors(factor).values(level);
  column.regressor.levels[IndexOf(layout.basis().blocks()[column.regressor.block].categories, factor)] = level;
  return column;
}

}  // namespace

std::vector<DesignColumn> Design(const v1::Model& model, const Layout& layout, const Counts& counts, Coding coding) {
  std::vector<DesignColumn> design;
  if (model.intercept()) design.push_back({{Basis::kIntercept, {}}, {}, "(Intercept)", -1});
  // Without an intercept, the first category stands in for it.
  bool constant_spanned = model.intercept();
  for (int term = 0; term < model.terms_size(); ++term) {
    const Indices factors = FactorsOf(model.terms(term));
    const std::optional<int> block = layout.basis().Find(model, factors);
    if (!block) {
      Fail("the stored sums lack the term {}; run a new fit that has it",
           Join(Map(factors, [&](int factor) { return model.factors(factor).name(); }), ":"));
    }
    std::vector<DesignColumn> columns = {
        {{*block, Indices(layout.basis().blocks()[*block].categories.size())}, {}, "", term}};
    for (const int factor : factors) {
      Indices levels = {0};
      if (model.factors(factor).category()) {
        levels = counts.LevelsWithRows(layout, factor);
        if (std::exchange(constant_spanned, true) && coding == Coding::kContrasts &&
            RestIsSpanned(model, term, factor)) {
          DropReference(model.factors(factor), factor, layout, levels);
        }
      }
      if (design.size() + columns.size() * levels.size() > limits::kTerms) {
        Fail("the model has more than {} terms, with each level counted; use fewer terms or levels",
             WithCommas(limits::kTerms));
      }
      std::vector<DesignColumn> longer;
      for (const int level : levels) {
        for (const DesignColumn& column : columns) longer.push_back(WithPart(column, model, layout, factor, level));
      }
      columns = std::move(longer);
    }
    Append(design, columns);
  }
  return design;
}

}  // namespace covey
