#include "client/fsql/statements.h"

#include "common/base/quoting.h"
#include "common/base/text.h"
#include "common/model/value.h"

namespace covey {
namespace {

using Strings = std::vector<std::string>;

std::string GapSql(const Selected& column) {
  return fmt::format("({0} IS NULL OR {0} = '' COLLATE BINARY)", column.sql);
}

std::string FiniteSql(const std::string& number) { return fmt::format("coalesce(abs(({}) * 1.0) < 9e999, 0)", number); }

// Each condition under which a row is faulty, with its complaint.
std::vector<std::pair<std::string, std::string>> Faults(const Selection& selection, const std::string& complete) {
  std::vector<std::pair<std::string, std::string>> faults;
  for (const Selected& column : selection.numbers) {
    faults.emplace_back(fmt::format("NOT {0} AND NOT (CAST({1} AS NUMERIC) = {1} AND {2})", GapSql(column), column.sql,
                                    FiniteSql(column.sql)),
                        column.complaint);
  }
  const auto add = [&](const std::string& usable, const Selected& value) {
    faults.emplace_back(fmt::format("NOT ({}) AND {}", usable, complete), value.complaint);
  };
  for (const Selected& variable : selection.variables) add(FiniteSql(variable.sql), variable);
  for (const Selected& category : selection.categories) add(category.sql + " IS NOT NULL", category);
  if (const auto& weight = selection.weight) add(FiniteSql(weight->sql) + " AND " + weight->sql + " + 0 > 0", *weight);
  return faults;
}

std::string GroupBy(const Strings& columns) { return " GROUP BY " + (columns.empty() ? "NULL" : Join(columns, ", ")); }

Strings Plus(Strings first, const Strings& more) {
  Append(first, more);
  return first;
}

}  // namespace

PlainSql::PlainSql(const Plan& plan, std::vector<double> centres)
    : plan_(plan), tree_(plan.tree()), centres_(std::move(centres)) {}

std::vector<Selected> PlainSql::StoredColumns(const Selection& selection) {
  std::vector<Selected> columns = selection.numbers;
  Append(columns, selection.other_columns);
  return columns;
}

Strings PlainSql::Complaints(const Selection& selection) {
  return Map(Faults(selection, ""), [](const auto& fault) { return fault.second; });
}

std::string PlainSql::TableRows(int table) const {
  const Selection& selection = plan_.selection(table);
  Strings columns;
  // The plus drops a column's affinity, which the key has already had applied.
  for (int place = 0; place < Size(selection.keys); ++place) {
    columns.push_back(fmt::format("+{} COLLATE BINARY AS k{}", selection.keys[place], tree_[table].keys[place]));
  }
  for (const auto& [id, sql, complaint] : selection.categories)
    columns.push_back(fmt::format("+{} COLLATE BINARY AS c{}", sql, id));
  for (const auto& [id, sql, complaint] : selection.variables) {
    columns.push_back(fmt::format("{} - {} AS v{}", sql, RealSql(centres_[id]), id));
  }
  Strings conditions = selection.conditions;
  if (selection.weight)
    conditions.push_back(
        fmt::format("NOT coalesce(CAST({0} AS NUMERIC) = {0} AND {0} + 0 = 0, 0)", selection.weight->sql));
  columns.push_back((selection.weight ? selection.weight->sql + " * " : "") + "1.0 AS w");
  columns.push_back((selection.multiplicity.empty() ? "1.0" : selection.multiplicity) + " AS n");

  const std::vector<Selected> stored = StoredColumns(selection);
  for (const Selected& column : stored) columns.push_back(fmt::format("{} AS gap{}", GapSql(column), column.id));
  const std::string complete = stored.empty() ? "1" : "NOT (" + Join(Map(stored, GapSql), " OR ") + ")";
  columns.push_back(complete + " AS complete");
  std::string fault = "CASE WHEN 0 THEN NULL";
  for (int place = 0; const auto& [condition, complaint] : Faults(selection, complete)) {
    fault += fmt::format(" WHEN {} THEN {}", condition, place++);
  }
  columns.push_back(fault + " END AS fault");
  return fmt::format("SELECT {}\n  FROM {}{}", Join(columns, ",\n    "), selection.from, WhereSql(conditions));
}

std::string PlainSql::BagRows(int bag) const {
  const auto list = [](const Indices& keys) {
    return Join(Map(keys, [](int key) { return fmt::format("k{}", key); }), ", ");
  };
  Strings projections;
  for (int table = 0; !tree_.IsBag(table); ++table) {
    const Indices shared = Filter(tree_[bag].keys, [&](int key) { return Contains(tree_[table].keys, key); });
    if (!shared.empty())
      projections.push_back(fmt::format("(SELECT DISTINCT {} FROM covey_rows{})", list(shared), table));
  }
  return fmt::format("SELECT {}, 1.0 AS w, 1.0 AS n, 1 AS complete\n  FROM {}", list(tree_[bag].keys),
                     Join(projections, "\n  NATURAL JOIN "));
}

Strings PlainSql::Link(int node, const char* prefix) const {
  return Map(tree_[node].link, [&](int place) { return fmt::format("{}k{}", prefix, tree_[node].keys[place]); });
}

std::string PlainSql::Using(int node) const {
  return tree_[node].link.empty() ? "" : " USING (" + Join(Link(node), ", ") + ")";
}

std::string PlainSql::With(const Strings& views, const std::string& select) const {
  const Strings rows = Map(Iota(Size(tree_.nodes())), [&](int node) {
    return tree_.IsBag(node) ? fmt::format("covey_rows{} AS (\n  {})", node, BagRows(node))
                             : fmt::format("covey_rows{} AS NOT MATERIALIZED (\n  {})", node, TableRows(node));
  });
  return "WITH\n" + Join(Plus(rows, views), ",\n") + "\n" + select;
}

// Returns the node's SELECT, and adds those of the nodes below it to `views`.
std::string PlainSql::Aggregate(int node, const Indices& categories, const std::vector<Indices>& monomials,
                                Strings& views) const {
  const bool is_root = node == tree_.root();
  const auto branch = [&](Origin origin) { return tree_.BranchTo(node, origin.table); };
  Strings products(monomials.size(), "r.w");
  for (int m = 0; m < Size(monomials); ++m) {
    for (const int variable : monomials[m]) {
      if (plan_.OfVariable(variable).table == node) products[m] += fmt::format(" * r.v{}", variable);
    }
  }
  std::string from = fmt::format("covey_rows{} AS r", node);
  for (int place = 0; const int child : tree_[node].children) {
    std::vector<Indices> below = {{}};
    for (int m = 0; m < Size(monomials); ++m) {
      const Indices part =
          Filter(monomials[m], [&](int variable) { return branch(plan_.OfVariable(variable)) == place; });
      products[m] += fmt::format(" * s{}.m{}", child, AddOnce(below, part));
    }
    const Indices cells = Filter(categories, [&](int category) { return branch(plan_.OfCategory(category)) == place; });
    const std::string view = Aggregate(child, cells, below, views);
    views.push_back(fmt::format("covey_sums{} AS MATERIALIZED (\n  {})", child, view));
    from += fmt::format("\n  CROSS JOIN covey_sums{0} AS s{0}{1}", child, Using(child));
    ++place;
  }

  const Strings groups =
      Plus(Link(node, "r."), Map(categories, [](int category) { return fmt::format("c{}", category); }));
  Strings columns = groups;
  if (is_root) columns.emplace_back("total(r.n) AS label_rows");
  for (int m = 0; m < Size(monomials); ++m) {
    const auto names = Map(monomials[m], [&](int variable) { return plan_.basis().Name(plan_.model(), {variable}); });
    const std::string name = is_root ? SqlName(names.empty() ? "1" : Join(names, " * ")) : fmt::format("m{}", m);
    columns.push_back(fmt::format("total({}) AS {}", products[m], name));
  }
  return fmt::format("SELECT {}\n  FROM {}\n  WHERE r.complete{}", Join(columns, ",\n    "), from,
                     is_root && groups.empty() ? "" : GroupBy(groups));
}

std::string PlainSql::Sums(const Indices& categories, const std::vector<Indices>& monomials) const {
  Strings views;
  const std::string select = Aggregate(tree_.root(), categories, monomials, views);
  return With(views, select);
}

// For each row, `below` and `whole_below` count its join with its subtrees, with and without gaps; `every` and `whole`
// do so for the whole join. Those two go down to a child as the size of the rest of the join, for each key.
std::string PlainSql::Counts(int table) const {
  Strings views;
  for (const int node : tree_.top_down()) {
    std::string below = "1.0";
    std::string whole_below = "r.complete";
    std::string joins;
    for (const int child : tree_[node].children) {
      below += fmt::format(" * coalesce(u{}.up, 0)", child);
      whole_below += fmt::format(" * coalesce(u{}.whole_up, 0)", child);
      joins += fmt::format(" LEFT JOIN covey_up{0} AS u{0}{1}", child, Using(child));
    }
    views.push_back(
        fmt::format("covey_in{0} AS (SELECT r.*, {1} AS below, {2} AS whole_below FROM covey_rows{0} AS r{3})", node,
                    below, whole_below, joins));
    if (node == tree_.root()) {
      views.push_back(
          fmt::format("covey_out{0} AS (SELECT *, below AS every, whole_below AS whole FROM covey_in{0})", node));
      continue;
    }
    views.push_back(
        fmt::format("covey_up{0} AS (SELECT {1} FROM covey_in{0}{2})", node,
                    Join(Plus(Link(node), {"total(n * below) AS up", "total(n * whole_below) AS whole_up"}), ", "),
                    GroupBy(Link(node))));
    views.push_back(fmt::format(
        "covey_down{0} AS (SELECT {1} FROM covey_out{2} AS p CROSS JOIN covey_up{0}{3}{4})", node,
        Join(Plus(Link(node, "p."), {"total(n * every) / up AS down", "total(n * whole) / whole_up AS whole_down"}),
             ", "),
        tree_[node].parent, Using(node), GroupBy(Link(node, "p."))));
    views.push_back(
        fmt::format("covey_out{0} AS (SELECT r.*, below * coalesce(down, 0) AS every, whole_below * "
                    "coalesce(whole_down, 0) AS whole FROM covey_in{0} AS r LEFT JOIN covey_down{0}{1})",
                    node, Using(node)));
  }
  std::string select =
      "SELECT total(n), total(n * (whole > 0)), total(n * (every = 0)), total(n * every), total(n * whole), "
      "min(iif(every > 0, fault, NULL))";
  for (const Selected& column : StoredColumns(plan_.selection(table)))
    select += fmt::format(", total(n * every * gap{})", column.id);
  return With(views, fmt::format("{} FROM covey_out{}", select, table));
}

}  // namespace covey
