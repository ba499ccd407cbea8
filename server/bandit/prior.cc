#include "server/bandit/prior.h"

#include "common/bandit/algebra.h"
#include "common/bandit/features.h"
#include "common/model/layout.h"

namespace covey {
namespace {

constexpr double kPriorPulls = 100;

// A sum of the fit's columns.
using Combination = std::vector<std::pair<Precise, Regressor>>;

int FactorInFit(const v1::Factor& factor, const v1::Model& fitted) {
  const auto same = std::ranges::find_if(fitted.factors(), [&](const v1::Factor& other) {
    const bool qualifies = other.value().has_column() && fitted.columns(other.value().column()).name() == factor.name();
    return (other.name() == factor.name() || qualifies) && other.category() == factor.category();
  });
  if (same == fitted.factors().end()) {
    Fail("the prior's fit has no {} {}; fit the bandit's own features", factor.category() ? "category" : "number",
         factor.name());
  }
  return static_cast<int>(same - fitted.factors().begin());
}

// Multiplies out Π (x − centre) / scale.
Combination Express(const v1::BanditSpec& spec, const Features& features, int place, const Layout& layout) {
  std::vector<std::pair<Precise, Indices>> products = {{1.0, {}}};
  std::map<int, int> levels;
  for (int i = 0; const int f : features.terms()[features[place].term].factors) {
    const v1::BanditSpec::Coding& coding = spec.codings(f);
    const int fitted = FactorInFit(spec.model().factors(f), layout.model());
    const int level = features[place].levels[i++];
    if (spec.model().factors(f).category()) {
      const auto names = Map(Iota(layout.Other(fitted)), [&](int other) { return layout.LevelName(fitted, other); });
      if (level == 0 || !Contains(names, coding.levels(level - 1))) return {};
      levels[fitted] = IndexOf(names, coding.levels(level - 1));
    }
    for (auto [weight, factors] : std::exchange(products, {})) {
      if (coding.centre() != 0) products.emplace_back(weight * -coding.centre() / coding.scale(), factors);
      factors.push_back(fitted);
      products.emplace_back(weight / coding.scale(), factors);
    }
  }
  return Map(products, [&](const auto& product) {
    const std::optional<int> block = layout.basis().Find(layout.model(), product.second);
    if (!block)
      Fail("the prior's fit lacks {}, or a term of lower order within it; fit it with * in place of :",
           features.Name(place));
    return std::pair(product.first, Regressor{*block, Map(levels, [](const auto& entry) { return entry.second; })});
  });
}

}  // namespace

std::vector<double> PriorSums(const v1::BanditSpec& spec, const v1::SavedFit& saved) {
  if (spec.per_arm()) Fail<UsageError>("a prior is for one shared θ; leave out --prior or --per-arm");
  const Layout layout(saved.totals().query().model(), saved.totals().levels());
  const std::vector<Fixed> totals = layout.Unfolded(FixedFromBytes(saved.totals().sums(), layout.size()));
  const int label =
      layout.basis().Find(layout.model(), {static_cast<int>(saved.fit().query().model().label())}).value();
  const Features features(spec);
  std::vector<Combination> z = {{{1.0, {Basis::kIntercept, {}}}}, {{1.0, {label, {}}}}};
  for (int place = 0; place < features.size(); ++place) z.push_back(Express(spec, features, place, layout));

  std::vector<double> sums;
  for (size_t i = 0; i < z.size(); ++i) {
    for (size_t j = 0; j <= i; ++j) {
      Precise sum = 0.0;
      for (const auto& [a, left] : z[i]) {
        for (const auto& [b, right] : z[j]) sum += a * b * layout.Entry(totals, left, right).ToPrecise();
      }
      sums.push_back(Rounded(sum * kPriorPulls / totals[0].ToPrecise()));
    }
  }
  if (spec.clicks() && !(sums[1] >= 0 && sums[1] <= kPriorPulls))
    Fail("the prior's label is not a click, 0 or 1; use --reward value");
  return sums;
}

}  // namespace covey
