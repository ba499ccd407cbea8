#include "client/plan/keys.h"

#include "common/base/limits.h"

namespace covey {
namespace {

using Comparison = v1::Comparison;

struct ComparedColumn {
  uint32_t column;
  Comparison::Affinity conversion;
  Comparison::Collation collation;
  bool operator==(const ComparedColumn&) const = default;
};

Comparison::Affinity Conversion(Comparison::Affinity a, Comparison::Affinity b) {
  const auto [weaker, stronger] = std::minmax(a, b);
  const bool converts = stronger == Comparison::AFFINITY_NUMERIC ||
                        (stronger == Comparison::AFFINITY_TEXT && weaker == Comparison::AFFINITY_NONE);
  return converts ? stronger : Comparison::AFFINITY_NONE;
}

std::string KeySql(const JoinColumn& column, const ComparedColumn& rule) {
  std::string sql = column.sql;
  if (rule.conversion != column.comparison.affinity()) {
    if (rule.conversion == Comparison::AFFINITY_NUMERIC) sql = NumericSql(sql);
    if (rule.conversion == Comparison::AFFINITY_TEXT) {
      sql = fmt::format("iif(typeof({0}) = 'blob', {0}, CAST({0} AS TEXT))", sql);
    }
  }
  if (rule.collation == Comparison::COLLATION_BINARY) return sql;
  return fmt::format("iif(typeof({0}) = 'text', {1}({0}), {0})", sql,
                     rule.collation == Comparison::COLLATION_NOCASE ? "lower" : "rtrim");
}

}  // namespace

std::vector<KeySet> AssignKeys(const v1::Model& model, std::vector<Selection>& selections) {
  const auto stored = [&](uint32_t column) -> const JoinColumn& {
    return selections[model.columns(column).table()].join_columns.at(static_cast<int>(column));
  };
  std::vector<ComparedColumn> keys;
  Indices group;  // For each key, the first one that it is equal to.
  for (const v1::Equality& equality : model.equalities()) {
    const Comparison& left = stored(equality.left()).comparison;
    const auto conversion = Conversion(left.affinity(), stored(equality.right()).comparison.affinity());
    const int a = AddOnce(keys, {equality.left(), conversion, left.collation()});
    const int b = AddOnce(keys, {equality.right(), conversion, left.collation()});
    while (group.size() < keys.size()) group.push_back(Size(group));
    const int kept = std::min(group[a], group[b]);
    const int merged = std::max(group[a], group[b]);
    std::ranges::replace(group, merged, kept);
  }

  Indices variables = group;
  SortDistinct(variables);
  if (Size(variables) > limits::kJoinVariables) {
    Fail("the join has more than {} keys; join some of its tables in a view", limits::kJoinVariables);
  }
  std::vector<KeySet> sets(selections.size());
  for (int variable = 0; variable < Size(variables); ++variable) {
    for (int k = 0; k < Size(keys); ++k) {
      if (group[k] != variables[variable]) continue;
      const uint32_t table = model.columns(keys[k].column).table();
      Selection& selection = selections[table];
      const std::string sql = KeySql(stored(keys[k].column), keys[k]);
      if ((sets[table] >> variable & 1) != 0) {
        selection.conditions.push_back(fmt::format("+{} = +{} COLLATE BINARY", selection.keys.back(), sql));
      } else {
        selection.keys.push_back(sql);
        sets[table] |= KeySet{1} << variable;
      }
    }
  }
  return sets;
}

}  // namespace covey
