#include "common/bandit/features.h"

#include <absl/container/fixed_array.h>
#include <sqlite3.h>

#include <cmath>

#include "common/base/limits.h"
#include "common/base/names.h"
#include "common/base/text.h"
#include "common/model/basis.h"
#include "common/model/model.h"
#include "common/model/value.h"
#include "common/sqlite/database.h"

namespace covey {

void Validate(const v1::BanditSpec& spec) {
  CheckName(spec.name());
  const v1::Model& model = spec.model();
  Validate(model);
  ExpectOfPeer(model.tables_size() == 2 && model.label() == 0 && model.factors(0).table() == kArmSide &&
                   spec.codings_size() == model.factors_size() && spec.id().size() <= 16 &&
                   spec.creator().size() <= limits::kNameBytes,
               "a malformed bandit");
  for (const v1::BanditSpec::Coding& coding : spec.codings()) {
    ExpectOfPeer(coding.scale() > 0 && std::isfinite(coding.scale() + coding.centre()) &&
                     coding.since_size() == coding.levels_size(),
                 "a malformed scale");
  }
  const auto check = [](bool holds, const char* what) {
    if (!holds) Fail<UsageError>("{}", what);
  };
  check(spec.ridge() > 0 && std::isfinite(spec.ridge()), "the ridge, or gamma, must be more than zero");
  check(spec.alpha() >= 0 && spec.noise() >= 0 && std::isfinite(spec.alpha() + spec.noise()),
        "alpha and the noise must be zero or more");
  check(spec.delta() > 0 && spec.delta() < 1, "delta must be between 0 and 1");
  check(spec.half_life() >= 0 && spec.expiry() > 0 && spec.sync_every() >= 0.1 && spec.sync_threshold() >= 0,
        "times and the sync threshold must be positive");
  check(!spec.per_arm() || spec.mode() != v1::BanditSpec::MODE_LOCAL,
        "local mode shares one θ; for an arm's own appeal, add factor(id) to the features in place of --per-arm");
  check(Features(spec).size() > 0, "the bandit has no features; add one");
}

std::string ModeName(const v1::BanditSpec& spec) {
  return spec.mode() == v1::BanditSpec::MODE_LOCAL    ? "local"
         : spec.mode() == v1::BanditSpec::MODE_GLOBAL ? "global"
                                                      : "single";
}

bool SameLevels(const v1::BanditSpec& a, const v1::BanditSpec& b) {
  return std::ranges::equal(a.codings(), b.codings(), [](const auto& x, const auto& y) {
    return std::ranges::equal(x.levels(), y.levels()) && std::ranges::equal(x.since(), y.since());
  });
}

bool Extends(const v1::BanditSpec& later, const v1::BanditSpec& earlier) {
  if (SameLevels(later, earlier)) return true;
  const Features more(later);
  const Features fewer(earlier);
  return more.size() >= fewer.size() &&
         std::ranges::all_of(Iota(fewer.size()), [&](int place) { return more.Name(place) == fewer.Name(place); });
}

Features::Features(const v1::BanditSpec& spec) : spec_(spec), levels_(spec.codings_size()) {
  const v1::Model& model = spec.model();
  for (int f = 1; f < model.factors_size(); ++f) {
    factors_[model.factors(f).table()].push_back(f);
    is_dense_ &= !model.factors(f).category();
    for (int level = 0; const std::string& name : spec.codings(f).levels()) levels_[f].emplace(name, ++level);
  }
  if (model.intercept()) terms_.emplace_back();
  for (const v1::Term& term : model.terms()) terms_.push_back({covey::FactorsOf(term)});

  std::vector<std::tuple<uint32_t, int, Indices, int>> order;  // Version, term, levels and cell.
  for (int t = 0; t < Size(terms_); ++t) {
    Term& term = terms_[t];
    int cells = 1;
    for (const int f : term.factors) {
      ExpectOfPeer(f != 0, "an id that is a feature");
      term.strides.push_back(model.factors(f).category() ? cells : 0);
      cells *= model.factors(f).category() ? std::min(spec.codings(f).levels_size(), limits::kFeatures) + 1 : 1;
      if (Size(order) + cells > limits::kFeatures) break;
    }
    if (Size(order) + cells > limits::kFeatures) {
      Fail(
          "the bandit would have more than {} features, with each level counted; use fewer, or --per-arm in place of "
          "factor(id)",
          limits::kFeatures);
    }
    term.places.resize(cells);
    for (int cell = 0; cell < cells; ++cell) {
      uint32_t since = 0;
      Indices levels;
      for (int i = 0; i < Size(term.factors); ++i) {
        const v1::BanditSpec::Coding& coding = spec.codings(term.factors[i]);
        levels.push_back(term.strides[i] == 0 ? 0 : cell / term.strides[i] % (coding.levels_size() + 1));
        if (levels.back() > 0) since = std::max(since, coding.since(levels.back() - 1));
      }
      order.emplace_back(since, t, levels, cell);
    }
  }
  std::ranges::sort(order);
  for (const auto& [since, term, levels, cell] : order) {
    terms_[term].places[cell] = size();
    features_.push_back({term, levels});
  }
}

std::string Features::Name(int place) const {
  const Term& term = terms_[features_[place].term];
  const auto parts = Map(Iota(Size(term.factors)), [&](int i) {
    const int level = features_[place].levels[i];
    const std::string& name = spec_.model().factors(term.factors[i]).name();
    if (term.strides[i] == 0) return name;
    return name + "[" + (level == 0 ? "(other)" : spec_.codings(term.factors[i]).levels(level - 1)) + "]";
  });
  return parts.empty() ? "(Intercept)" : Join(parts, ":");
}

void Features::Encode(Side side, const Statement& row, LargeVector<double>& values, Indices& cells) const {
  absl::FixedArray<double, 64> numbers(levels_.size(), 1);
  absl::FixedArray<int, 64> levels(levels_.size(), 0);
  for (int column = 0; const int f : factors_[side]) {
    sqlite3_value* value = sqlite3_column_value(row.handle(), column++);
    const v1::Factor& factor = spec_.model().factors(f);
    if (factor.category()) {
      const auto found = levels_[f].find(ValueName(ValueOf(value)));
      if (found != levels_[f].end()) levels[f] = found->second;
      continue;
    }
    const v1::Content content = ContentOf(value);
    const v1::BanditSpec::Coding& coding = spec_.codings(f);
    numbers[f] = content == v1::CONTENT_NOTHING ? 0 : (sqlite3_value_double(value) - coding.centre()) / coding.scale();
    if (content == v1::CONTENT_WORDS || !(std::abs(numbers[f]) < 1e15)) {
      Fail(
          "{} has a value that is text, or far too large; correct it, or if it is a category, create the bandit with "
          "its --levels",
          factor.name());
    }
  }
  for (const Term& term : terms_) {
    double value = 1;
    int cell = 0;
    for (int i = 0; i < Size(term.factors); ++i) {
      value *= numbers[term.factors[i]];
      cell += term.strides[i] * levels[term.factors[i]];
    }
    values.push_back(value);
    if (!is_dense_) cells.push_back(cell);
  }
}

}  // namespace covey
