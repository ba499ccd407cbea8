#include "client/plan/plan.h"

#include "client/plan/keys.h"
#include "common/base/text.h"
#include "common/model/model.h"

namespace covey {

Indices FlagCategories(const v1::Model& model, const FlagTerm& term, const Indices& flags) {
  Indices categories = term.categories;
  for (const int column : term.columns) {
    if (Contains(flags, column)) categories.push_back(FlagCategory(model, column));
  }
  return categories == term.categories ? Indices() : categories;
}

Plan::Plan(const v1::Model& model, const Basis& basis, std::vector<Selection> selections, const Indices& flags)
    : model_(model),
      basis_(basis),
      selections_(std::move(selections)),
      tree_(AssignKeys(model, selections_), LabelTable(model)),
      tallied_(basis.tallied()),
      variables_(basis.variables().size()) {
  for (const int column : flags) {
    Selection& selection = selections_[model.columns(column).table()];
    const std::string& stored = std::ranges::find(selection.numbers, column, &Selected::id)->sql;
    selection.categories.push_back(
        {FlagCategory(model, column), fmt::format("CASE {} + 0 WHEN 0 THEN 0 WHEN 1 THEN 1 ELSE 2 END", stored)});
    tallied_.push_back({FlagCategory(model, column)});
  }
  for (const FlagTerm& term : flags.empty() ? std::vector<FlagTerm>() : FlagTerms(model)) {
    if (const Indices categories = FlagCategories(model, term, flags); !categories.empty())
      AddOnce(tallied_, categories);
  }
  selections_.resize(tree_.nodes().size());
  for (int table = 0; table < model.tables_size(); ++table) {
    const Selection& selection = selections_[table];
    for (int place = 0; place < Size(selection.variables); ++place)
      variables_[selection.variables[place].id] = {table, place};
    for (int place = 0; place < Size(selection.categories); ++place)
      categories_[selection.categories[place].id] = {table, place};
  }
}

std::string Plan::Describe() const {
  // A join variable is named after its first key.
  std::map<int, std::string> names;
  for (int table = 0; table < model_.tables_size(); ++table) {
    for (int place = 0; place < Size(tree_[table].keys); ++place) {
      for (const auto& [column, stored] : selections_[table].join_columns) {
        if (selections_[table].keys[place].find(stored.sql) == std::string::npos) continue;
        names.emplace(tree_[table].keys[place], ColumnName(model_, column));
      }
    }
  }
  const auto list = [&](int node, const Indices& places) {
    return Join(Map(places, [&](int place) { return names[tree_[node].keys[place]]; }), ", ");
  };
  std::string text;
  const std::function<void(int, const std::string&)> describe = [&](int node, const std::string& indent) {
    text += indent;
    if (tree_.IsBag(node)) {
      text += "worst-case optimal join of (" + list(node, Iota(Size(tree_[node].keys))) + ")";
    } else {
      const v1::Table& table = model_.tables(node);
      text += "scan " + table.name() + (table.alias() == table.name() ? "" : " " + table.alias());
    }
    text += node == tree_.root() ? "\n" : ", summed by (" + list(node, tree_[node].link) + ")\n";
    for (const int child : tree_[node].children) describe(child, indent + "  ");
  };
  describe(tree_.root(), "");
  return text;
}

}  // namespace covey
