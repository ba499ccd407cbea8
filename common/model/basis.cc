#include "common/model/basis.h"

#include <cmath>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/resources.h"
#include "common/base/text.h"

namespace covey {
namespace {

std::pair<std::vector<Variable>, Indices> SplitTerm(const v1::Model& model, Indices factors) {
  std::ranges::sort(factors);
  std::vector<Variable> variables;
  Indices categories;
  for (const int factor : factors) {
    if (model.factors(factor).category()) {
      categories.push_back(factor);
      continue;
    }
    const int table = static_cast<int>(model.factors(factor).table());
    auto same_table = std::ranges::find(variables, table, &Variable::table);
    if (same_table == variables.end()) same_table = variables.insert(same_table, {table, {}});
    same_table->factors.push_back(factor);
  }
  return {variables, categories};
}

}  // namespace

void CheckEntries(double entries) {
  if (entries > limits::kEntries) {
    Fail(
        "the model is too large: its cofactor matrix has more than {} entries; use fewer terms, or categories with "
        "fewer levels",
        WithCommas(limits::kEntries));
  }
}

Basis::Basis(const v1::Model& model) {
  AddBlock({});
  AddTerm(model, {static_cast<int>(model.label())});
  for (int f = 0; f < model.factors_size(); ++f) {
    if (model.factors(f).category()) tallied_.push_back({f});
  }
  for (const v1::Term& term : model.terms()) AddTerm(model, FactorsOf(term));
  UniteSets();
}

void Basis::AddTerm(const v1::Model& model, const Indices& factors) {
  const auto [variables, categories] = SplitTerm(model, factors);
  Block block{{}, categories};
  for (const Variable& variable : variables) {
    const auto [entry, is_new] = variable_index_.emplace(variable, Size(variables_));
    if (is_new) variables_.push_back(variable);
    block.variables.push_back(entry->second);
  }
  std::ranges::sort(block.variables);
  AddBlock(block);
  if (!categories.empty()) AddOnce(tallied_, categories);
}

void Basis::AddBlock(const Block& block) {
  if (block_index_.contains(block)) return;
  for (const int variable : block.variables) {
    Block smaller = block;
    std::erase(smaller.variables, variable);
    AddBlock(smaller);
  }
  block_index_.emplace(block, size());
  blocks_.push_back(block);
  CheckEntries(size() * (size() + 1.0) / 2);
  CheckMemory(64.0 * size() * size());  // For the tables of pairs, here and in the plan.
}

void Basis::UniteSets() {
  for (const Block& block : blocks_) set_of_block_.push_back(AddOnce(sets_, block.categories));
  const int distinct = Size(sets_);
  // A category has at least two cells, one being "(other)".
  CheckEntries(2.0 * distinct * distinct);
  std::map<Indices, int> index;
  for (int s = 0; s < distinct; ++s) index[sets_[s]] = s;
  union_of_.assign(distinct, Indices(distinct));
  for (int a = 0; a < distinct; ++a) {
    for (int b = a; b < distinct; ++b) {
      Indices both;
      std::ranges::set_union(sets_[a], sets_[b], std::back_inserter(both));
      const auto [entry, is_new] = index.emplace(both, Size(sets_));
      if (is_new) sets_.push_back(both);
      union_of_[a][b] = union_of_[b][a] = entry->second;
    }
  }
}

std::optional<int> Basis::Find(const v1::Model& model, const Indices& factors) const {
  const auto [variables, categories] = SplitTerm(model, factors);
  Block block{{}, categories};
  for (const Variable& variable : variables) {
    if (!variable_index_.contains(variable)) return std::nullopt;
    block.variables.push_back(variable_index_.at(variable));
  }
  std::ranges::sort(block.variables);
  const auto found = block_index_.find(block);
  return found == block_index_.end() ? std::nullopt : std::optional(found->second);
}

int Basis::Without(int block, int variable) const {
  if (!Contains(blocks_[block].variables, variable)) return block;
  Block smaller = blocks_[block];
  std::erase(smaller.variables, variable);
  return block_index_.at(smaller);
}

std::string Basis::Name(const v1::Model& model, const Indices& variables) const {
  std::vector<std::string> names;
  for (const int variable : variables) {
    for (const int factor : variables_[variable].factors) names.push_back(model.factors(factor).name());
  }
  return Join(names, ":");
}

}  // namespace covey
