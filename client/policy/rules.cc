#include "client/policy/rules.h"

#include "common/bandit/features.h"
#include "common/base/names.h"
#include "common/base/quoting.h"
#include "common/base/text.h"
#include "common/model/design.h"
#include "common/model/functions.h"
#include "common/model/model.h"

namespace covey {
namespace {

constexpr int kMostDegree = 3;

bool IsDatePart(const v1::Expression& expression) {
  return expression.has_call() && FindFunction(expression.call().function())->kind == Function::kDatePart &&
         expression.call().arguments(0).has_column();
}

// Above kMostDegree for anything that needs `expressions`.
int Degree(const v1::Expression& expression) {
  constexpr int kBeyond = kMostDegree + 1;
  if (expression.has_column() || IsDatePart(expression)) return 1;
  if (!expression.has_call()) return kBeyond;
  const std::string& function = expression.call().function();
  const v1::Expression& first = expression.call().arguments(0);
  if (function == "ln" || function == "sqrt") return first.has_column() ? 1 : kBeyond;
  if (function == "*") return std::min(kBeyond, Degree(first) + Degree(expression.call().arguments(1)));
  const int64_t power = function == "pow" ? expression.call().arguments(1).literal().integer() : 0;
  return power >= 1 && power <= kMostDegree ? std::min(kBeyond, static_cast<int>(power) * Degree(first)) : kBeyond;
}

int Degree(const v1::Factor& factor) { return ColumnsIn(factor.value()).empty() ? 0 : Degree(factor.value()); }

std::string NamesOf(const v1::Model& model, const Indices& factors) {
  return Join(Map(factors, [&](int factor) { return model.factors(factor).name(); }), ":");
}

}  // namespace

Refused::Refused(std::vector<v1::Refusal> refusals)
    : Error("refused by " +
            Join(Map(refusals, [](const v1::Refusal& refusal) { return refusal.rule() + ": " + refusal.reason(); }),
                 "; ")),
      refusals_(std::move(refusals)) {}

LevelLimits LevelLimitsOf(const Policy& policy) {
  return {policy.min_level_rows, policy.by_owner ? 0 : policy.min_owners};
}

void Verdict::Refuse(std::string_view rule, const std::string& reason, const std::string& command) {
  const auto same = [&](const v1::Refusal& other) { return other.rule() == rule && other.reason() == reason; };
  if (std::ranges::any_of(refusals_, same)) return;
  v1::Refusal& refusal = refusals_.emplace_back();
  refusal.set_rule(std::string(rule));
  refusal.set_reason(reason);
  refusal.set_remedy("covey-client " + command + " --dir DIR");
}

bool Verdict::Breaks(std::string_view rule) const {
  return std::ranges::any_of(refusals_, [&](const v1::Refusal& refusal) { return refusal.rule() == rule; });
}

void Verdict::Enforce() const {
  if (!refusals_.empty()) throw Refused(refusals_);
}

void Verdict::OnAnalyst(const std::string& analyst) {
  if (policy_.analysts.names.empty() || policy_.analysts.Has(analyst)) return;
  Refuse("analysts", "the owner does not serve " + analyst, "policy " + ShellWord("analysts+=" + analyst));
}

void Verdict::OnColumn(const v1::Model& model, int column, const NameList& allowed, const char* rule, const char* use) {
  const std::string& table = model.tables(model.columns(column).table()).name();
  const std::string& name = model.columns(column).name();
  if (allowed.Has(table, name)) return;
  std::string option = &allowed == &policy_.columns ? "add_columns" : rule;
  std::ranges::replace(option, '_', '-');
  Refuse(rule, fmt::format("{} {}", QualifiedName(table, name), use),
         fmt::format("share {} --{} {}", ShellWord(table), option, ShellWord(name)));
}

void Verdict::OnReads(const v1::Model& model, const std::vector<bool>& held) {
  for (int t = 0; t < model.tables_size(); ++t) {
    const v1::Table& table = model.tables(t);
    if (!held[t]) continue;
    if (!policy_.tables.Has(table.name()))
      Refuse("tables", table.name() + " is not shared", "share " + ShellWord(table.name()));
    for (const v1::Expression& filter : table.filters()) {
      for (const int column : ColumnsIn(filter))
        OnColumn(model, column, policy_.filter_on, "filter_on", "may not pick rows");
    }
  }
  for (int column = 0; column < model.columns_size(); ++column) {
    const uint32_t table = model.columns(column).table();
    if (held[table] && policy_.tables.Has(model.tables(table).name())) {
      OnColumn(model, column, policy_.columns, "columns", "is not shared");
    }
  }
}

// Its levels come from the analyst, so a category names nothing, and needs no consent.
void Verdict::OnBandit(const v1::BanditSpec& spec) {
  const std::string mode = ModeName(spec);
  if (policy_.bandits != mode && policy_.bandits != "global") {
    Refuse("bandits", "the owner takes no part in " + mode + " bandits", "policy bandits=" + mode);
  }
  OnAnalyst(spec.creator());
  OnReads(spec.model(), {true, false});
  OnTerms(spec.model(), {false, false});
}

void Verdict::OnQuery(const v1::Query& query, const v1::Model& model, const std::vector<bool>& held) {
  OnReads(model, held);
  if (model.has_weights() && held[model.weights().table()]) {
    for (const int column : ColumnsIn(model.weights().value())) {
      OnColumn(model, column, policy_.filter_on, "filter_on", "may not weight rows");
    }
  }
  if (!policy_.by_owner && (!query.owners().empty() || std::ranges::any_of(model.factors(), &v1::Factor::owner))) {
    Refuse("by_owner", "the job tells owners apart", "policy by_owner=true");
  }
  OnPooling(model, held);
  OnTerms(model, held);
}

void Verdict::OnPooling(const v1::Model& model, const std::vector<bool>& held) {
  for (int t = 0; t < model.tables_size(); ++t) {
    const std::string& name = model.tables(t).name();
    if (held[t] && model.tables(t).pooled() && !policy_.public_tables.Has(name)) {
      Refuse("public",
             name +
                 " may not be pooled, which would send its sums for each key unmasked (a table that every owner has "
                 "whole needs no pooling)",
             "share " + ShellWord(name) + " --public");
    }
  }
  // Whoever supplies a pooled table chooses its keys, and so picks rows by every column that is joined to them.
  const auto is_pooled = [&](int column) { return model.tables(model.columns(column).table()).pooled(); };
  Indices reached = Filter(Iota(model.columns_size()), is_pooled);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const v1::Equality& equality : model.equalities()) {
      if (equality.left() == reached[next]) AddOnce(reached, static_cast<int>(equality.right()));
      if (equality.right() == reached[next]) AddOnce(reached, static_cast<int>(equality.left()));
    }
  }
  for (const int column : reached) {
    if (is_pooled(column) || !held[model.columns(column).table()]) continue;
    OnColumn(model, column, policy_.filter_on, "filter_on", "may not be joined to a pooled table");
  }
}

// Limits count the rows of the label's table, and a self-join can make one row of it stand for many.
void Verdict::OnLevelsOf(const v1::Model& model, int column) {
  const int table = static_cast<int>(model.columns(column).table());
  const std::string& name = model.tables(table).name();
  if (table == LabelTable(model) || !SameName(name, model.tables(LabelTable(model)).name()) ||
      policy_.public_tables.Has(name))
    return;
  OnColumn(model, column, policy_.filter_on, "filter_on", "may not pick rows, as its levels would in a self-join");
}

void Verdict::OnTerms(const v1::Model& model, const std::vector<bool>& held) {
  const auto check_degree = [&](int degree, const std::string& name) {
    if (degree > kMostDegree && !policy_.expressions)
      Refuse("expressions", name + " is not a plain term", "policy expressions=true");
  };
  for (const v1::Factor* factor : FactorsAndWeights(model)) {
    check_degree(Degree(*factor), factor->name());
    const bool is_public = policy_.public_tables.Has(model.tables(factor->table()).name());
    if (!factor->category() || !held[factor->table()] || is_public || IsDatePart(factor->value())) continue;
    for (const int column : ColumnsIn(factor->value())) {
      OnLevelsOf(model, column);
      OnColumn(model, column, policy_.categories, "categories",
               model.columns(column).text() ? "holds text (if it should hold numbers, correct that; of a date, take "
                                              "year() or month()), and may not be a category"
                                            : "may not be a category");
    }
  }
  for (const v1::Term& term : model.terms()) {
    int degree = 0;
    for (const int factor : FactorsOf(term)) degree += Degree(model.factors(factor));
    check_degree(degree, NamesOf(model, FactorsOf(term)));
  }
}

void Verdict::OnOwners(double owners) {
  if (owners >= policy_.min_owners) return;
  Refuse("min_owners", fmt::format("fewer than {} owners have rows in the sum", policy_.min_owners),
         "policy min_owners=FEWER");
}

void Verdict::OnTermsPerRow(double terms, double rows, const char* row) {
  // A third cannot be written exactly.
  if (!(terms > policy_.max_terms_per_row * rows * (1 + 1e-9))) return;
  Refuse("max_terms_per_row",
         fmt::format("the model has more than {:.3g} terms for each {}", policy_.max_terms_per_row, row),
         "policy max_terms_per_row=MORE");
}

void Verdict::OnSync(const SyncCounts& counts, int features) {
  const auto [rewards, owners, clicks] = counts;
  // The sum over the clicks is a sum of its own, in which one click would show its context.
  OnTallies(std::array{Tally{clicks, HUGE_VAL}}, "the sum over clicks", "");
  OnOwners(owners);
  if (rewards < policy_.min_rows)
    Refuse("min_rows", fmt::format("the sync has fewer than {} rewards", policy_.min_rows), "policy min_rows=FEWER");
  OnTermsPerRow(features, rewards, "reward");
}

void Verdict::OnTallies(std::span<const Tally> tallies, const std::string& what, const char* advice) {
  const LevelLimits limits = LevelLimitsOf(policy_);
  for (const Tally& tally : tallies) {
    if (limits.LacksRows(tally)) {
      Refuse("min_level_rows", fmt::format("{} has fewer than {} rows{}", what, limits.rows, advice),
             "policy min_level_rows=FEWER");
    }
    if (limits.LacksOwners(tally)) {
      Refuse("min_owners", fmt::format("{} has rows at fewer than {} owners{}", what, limits.owners, advice),
             "policy by_owner=true");
    }
  }
}

void Verdict::OnCounts(const v1::Query& query, const Layout& layout, const Counts& counts) {
  const v1::Model& model = layout.model();
  OnOwners(counts.owners);
  for (const v1::Factor* factor : FactorsAndWeights(model)) {
    const std::string& table = model.tables(factor->table()).name();
    if (counts.tables[factor->table()].used >= policy_.min_rows || policy_.public_tables.Has(table)) continue;
    Refuse("min_rows", fmt::format("fewer than {} rows of {} take part", policy_.min_rows, table),
           "policy min_rows=FEWER");
  }
  OnTermsPerRow(Size(Design(model, layout, counts)), counts.tables[LabelTable(model)].used, "row");
  constexpr const char* kLump = " (--lump merges rare levels)";
  for (int set = 0; set < Size(counts.cells); ++set) {
    const Indices& categories = layout.tallied()[set].categories();
    const std::string name = NamesOf(model, categories);
    OnTallies(counts.cells[set], (categories.size() == 1 ? "a level of " : "a cell of ") + name, kLump);
    if (categories.size() == 1 && counts.cells[set].back().rows > 0 && !query.lump()) {
      Refuse("min_level_rows", fmt::format("some levels of {} are too rare for any owner to name{}", name, kLump),
             "policy min_level_rows=FEWER");
    }
  }
  for (int place = 0; const FlagTerm& term : FlagTerms(model)) {
    auto names = Map(term.columns, [&](int column) { return ColumnName(model, column); });
    if (!term.categories.empty()) names.push_back(NamesOf(model, term.categories));
    OnTallies(counts.OfFlagCells(term, place++), "a cell of " + Join(names, ":"), "");
  }
  OnTallies(counts.folds, "a fold", "");
  for (int column = 0; column < Size(counts.columns); ++column) {
    const auto& [zeros, ones] = counts.columns[column].flag;
    if (counts.columns[column].not_flag > 0 || zeros.rows + ones.rows == 0) continue;
    OnLevelsOf(model, column);
    OnTallies(counts.columns[column].flag, "a value of the 0/1 column " + ColumnName(model, column), "");
  }
}

}  // namespace covey
