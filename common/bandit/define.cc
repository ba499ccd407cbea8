#include "common/bandit/define.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <random>

#include "common/bandit/features.h"
#include "common/base/assignments.h"
#include "common/base/clock.h"
#include "common/base/limits.h"
#include "common/base/names.h"
#include "common/base/quoting.h"
#include "common/base/text.h"
#include "common/language/formula.h"
#include "common/model/functions.h"
#include "common/model/model.h"
#include "common/model/value.h"

namespace covey {
namespace {

std::optional<std::pair<double, double>> ParseRange(const std::string& text) {
  const std::pair<std::string, std::string> ends = absl::StrSplit(text, absl::MaxSplits(':', 1));
  std::pair<double, double> range;
  if (!absl::SimpleAtod(ends.first, &range.first) || !absl::SimpleAtod(ends.second, &range.second)) return std::nullopt;
  if (!(range.first < range.second && std::isfinite(range.second - range.first)))
    Fail<UsageError>("the range {} must go upwards", text);
  return range;
}

std::vector<std::string> ParseLevels(const std::string& text) { return absl::StrSplit(text, ',', absl::SkipEmpty()); }

// Takes out the assignment to a factor, so that what is left over is a mistake.
std::optional<std::string> TakeFor(const v1::Factor& factor, Assignments& assignments) {
  auto taken = assignments.extract(factor.name());
  return taken ? std::optional(taken.mapped()) : std::nullopt;
}

void RefuseLeftOver(const Assignments& assignments, const v1::Model& model) {
  if (assignments.empty()) return;
  const std::string& name = assignments.begin()->first;
  Fail<UsageError>("the features have no {} that this applies to{}", name,
                   Suggestion(name, Map(model.factors(), &v1::Factor::name)));
}

// Fills a table with contexts that are spread evenly over the fields' ranges and levels.
void ImagineContexts(Database& database, const Assignments& fields) {
  constexpr int kRows = 2 * limits::kFeatures;
  if (fields.empty()) return;
  database.Execute("CREATE TABLE context (" +
                   Join(Map(fields, [](const auto& field) { return SqlName(field.first); }), ", ") + ")");
  Statement insert =
      database.Prepare("INSERT INTO context VALUES (" + Join(std::vector<std::string>(fields.size(), "?"), ", ") + ")");
  std::vector<std::vector<v1::Value>> columns;
  std::mt19937 random;
  for (const auto& [name, domain] : fields) {
    const auto range = ParseRange(domain);
    const std::vector<std::string> levels = ParseLevels(domain);
    if (levels.empty())
      Fail<UsageError>("give the context field {0} a range or levels, as in {0}=0:23 or {0}=a,b", name);
    // A range of whole numbers may be a category's, so it gets only whole numbers.
    const bool whole = range && NumberValue(range->first).has_integer() && NumberValue(range->second).has_integer() &&
                       range->second - range->first > 1;
    std::ranges::shuffle(columns.emplace_back(Map(Iota(kRows),
                                                  [&](int row) {
                                                    if (!range) return TextValue(levels[row % levels.size()]);
                                                    const double value =
                                                        range->first +
                                                        (range->second - range->first + whole) * (row + 0.5) / kRows;
                                                    return NumberValue(whole ? std::floor(value) : value);
                                                  })),
                         random);
  }
  Transaction transaction(database);
  for (int row = 0; row < kRows; ++row, insert.Reset()) {
    for (int c = 0; c < Size(columns); ++c) BindValue(insert, c + 1, columns[c][row]);
    insert.Step();
  }
  transaction.Commit();
}

void ParseFeatures(const BanditText& text, const Tables& tables, const Assignments& fields, v1::BanditSpec& spec) {
  Scope scope;
  const std::string arms = SqlName(text.arms);
  ParseJoin(arms, tables, scope);
  if (!text.where.empty()) ParseWhere(text.where, scope);
  scope.AddTable("context", "context", Map(fields, [](const auto& field) { return field.first; }));
  if (scope.Named(text.id).empty()) Fail("{} has no column {}; name the arms' id with --id", text.arms, text.id);
  // The id takes the label's place, which also keeps it out of `.`.
  const std::string formula = scope.Spelling(scope.Named(text.id)[0]) +
                              (text.formula.find('~') == std::string::npos ? " ~ " : " ") + text.formula;
  ParseFormula(formula, scope);
  if (std::ranges::any_of(scope.model().factors(), &v1::Factor::owner))
    Fail<UsageError>("a bandit's features cannot have .owner");
  *spec.mutable_model() = scope.model();
  spec.set_formula(text.formula);
  for (const auto& [name, domain] : fields) {
    v1::BanditSpec::Field& field = *spec.add_context();
    const auto range = ParseRange(domain);
    field.set_name(name);
    field.set_text(!range);
    if (!range) continue;
    field.set_low(range->first);
    field.set_high(range->second);
  }
}

void SetOptions(const BanditText& text, v1::BanditSpec& spec) {
  using Spec = v1::BanditSpec;
  spec.set_name(text.name);
  spec.set_mode(text.mode == "local"    ? Spec::MODE_LOCAL
                : text.mode == "global" ? Spec::MODE_GLOBAL
                                        : Spec::MODE_SINGLE);
  spec.set_policy(text.policy == "paper"      ? Spec::POLICY_PAPER
                  : text.policy == "thompson" ? Spec::POLICY_THOMPSON
                                              : Spec::POLICY_LINUCB);
  spec.set_clicks(text.reward == "click");
  spec.set_centre_rewards(!text.raw);
  spec.set_per_arm(text.per_arm);
  if (text.alpha) spec.set_alpha(*text.alpha);
  spec.set_ridge(text.ridge);
  spec.set_noise(text.noise);
  spec.set_delta(text.delta);
  spec.set_seed(text.seed.value_or(std::random_device()()));
  spec.set_half_life(text.half_life == "none" ? 0 : ParseDuration(text.half_life));
  spec.set_expiry(ParseDuration(text.expires));
  spec.set_sync_every(ParseDuration(text.sync_every));
  spec.set_sync_threshold(text.sync_threshold);
}

}  // namespace

v1::BanditSpec DefineBandit(const BanditText& text, const Tables& tables, const Surveyor& survey) {
  const Assignments fields = ParseAssignments(text.context, "--context hour=0:23 or --context device=phone,desktop");
  Assignments ranges = ParseAssignments(text.ranges, "--range price=0:100");
  Assignments levels = ParseAssignments(text.levels, "--levels brand=a,b");
  v1::BanditSpec spec;
  SetOptions(text, spec);
  ParseFeatures(text, tables, fields, spec);
  Database contexts(":memory:", Database::Access::kWrite);
  ImagineContexts(contexts, fields);

  spec.add_codings()->set_scale(1);
  for (int f = 1; f < spec.model().factors_size(); ++f) {
    const v1::Factor& factor = spec.model().factors(f);
    Survey found;
    if (const auto listed = TakeFor(factor, levels)) {
      found = {.is_category = true, .levels = ParseLevels(*listed)};
    } else if (const auto given = factor.category() ? std::nullopt : TakeFor(factor, ranges)) {
      const auto range = ParseRange(*given);
      if (!range) Fail<UsageError>("write --range as in price=0:100");
      found = {.mean = (range->first + range->second) / 2, .deviation = (range->second - range->first) / std::sqrt(12)};
    } else if (!factor.listed_levels().empty()) {
      found = {.is_category = true, .levels = Map(factor.listed_levels(), ValueName)};
    } else {
      found = factor.table() == kContextSide ? SurveyTable(contexts, spec.model(), f) : survey(spec.model(), f);
    }
    spec.mutable_model()->mutable_factors(f)->set_category(found.is_category);
    v1::BanditSpec::Coding& coding = *spec.add_codings();
    const bool scaled = !text.raw && !found.is_category;
    // Without an intercept, centring would change the model.
    coding.set_centre(scaled && spec.model().intercept() ? found.mean : 0);
    const double size = std::hypot(found.deviation, found.mean - coding.centre());
    coding.set_scale(!scaled ? 1 : size > 0 ? size : found.mean != 0 ? std::abs(found.mean) : 1);
    if (!found.is_category) continue;
    coding.mutable_levels()->Assign(found.levels.begin(), found.levels.end());
    coding.mutable_since()->Resize(coding.levels_size(), 0);
  }
  RefuseLeftOver(ranges, spec.model());
  RefuseLeftOver(levels, spec.model());
  Validate(spec);
  return spec;
}

v1::BanditCommand::AddLevels NewLevels(const v1::BanditSpec& spec, const std::vector<std::string>& listed,
                                       const Surveyor& survey) {
  Assignments levels = ParseAssignments(listed, "--levels brand=a,b");
  v1::BanditCommand::AddLevels added;
  for (const v1::Factor& factor : spec.model().factors()) {
    v1::BanditSpec::Coding& coding = *added.add_factors();
    if (!factor.category()) continue;
    const std::vector<std::string> names = listed.empty() && factor.table() == kArmSide
                                               ? survey(spec.model(), added.factors_size() - 1).levels
                                               : ParseLevels(TakeFor(factor, levels).value_or(""));
    coding.mutable_levels()->Assign(names.begin(), names.end());
  }
  RefuseLeftOver(levels, spec.model());
  return added;
}

}  // namespace covey
