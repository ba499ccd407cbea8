// How one owner computes a model's cofactors: what it reads of each table, and the tree along which it sums.
#pragma once

#include "client/plan/join_tree.h"
#include "client/plan/selection.h"
#include "common/model/counts.h"

namespace covey {

// Where a variable or a category is read: its table, and its place in that table's selection.
struct Origin {
  int table;
  int place;
};

class Plan {
 public:
  // The tree's root is the label's table, whose rows are what limits and folds count. Each of `flags` is a column that
  // may hold only 0 and 1, and becomes a category that is tallied, with the level 2 for any other value.
  Plan(const v1::Model& model, const Basis& basis, std::vector<Selection> selections, const Indices& flags);

  const v1::Model& model() const { return model_; }
  const Basis& basis() const { return basis_; }
  const JoinTree& tree() const { return tree_; }
  // A bag's is empty.
  const Selection& selection(int node) const { return selections_[node]; }
  const std::vector<Indices>& tallied() const { return tallied_; }

  Origin OfVariable(int variable) const { return variables_[variable]; }
  Origin OfCategory(int category) const { return categories_.at(category); }

  // The tree, for people.
  std::string Describe() const;

 private:
  const v1::Model& model_;
  const Basis& basis_;
  std::vector<Selection> selections_;
  JoinTree tree_;
  std::vector<Indices> tallied_;
  std::vector<Origin> variables_;
  std::map<int, Origin> categories_;
};

// The number of the category that stands for a flag column.
inline int FlagCategory(const v1::Model& model, int column) { return model.factors_size() + column; }

// The categories in whose cells an owner with these flags tallies the term; empty if it has none of them.
Indices FlagCategories(const v1::Model& model, const FlagTerm& term, const Indices& flags);

}  // namespace covey
