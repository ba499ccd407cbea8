// The vector z whose cofactor matrix Σ w·zz' a model needs, in blocks.
//
// A variable is the product of a term's number factors in one table, so SQL can compute it from one row. A block is a
// product of variables from different tables, times the indicator of each cell of some categories. The blocks are the
// intercept, the label, the terms, and whatever is left of those when variables are dropped: with these, sums of
// centred variables can be shifted back exactly.
#pragma once

#include <compare>
#include <map>
#include <optional>

#include "common/base/ranges.h"
#include "covey/v1/model.pb.h"

namespace covey {

struct Variable {
  int table;
  Indices factors;
  auto operator<=>(const Variable&) const = default;
};

struct Block {
  Indices variables;   // Sorted.
  Indices categories;  // Sorted indices of factors.
  auto operator<=>(const Block&) const = default;
};

class Basis {
 public:
  static constexpr int kIntercept = 0;

  // Takes a resolved model. Stored sums depend on the order that this gives the blocks.
  explicit Basis(const v1::Model& model);

  const std::vector<Variable>& variables() const { return variables_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  int size() const { return Size(blocks_); }

  // The block that is the product of these factors, if there is one.
  std::optional<int> Find(const v1::Model& model, const Indices& factors) const;
  // The block that is left when `variable` is dropped; `block` itself if it lacks it.
  int Without(int block, int variable) const;

  // The categories of the product of two blocks are sets()[SetOf(i, j)]. The first set is empty.
  const std::vector<Indices>& sets() const { return sets_; }
  int SetOf(int i, int j) const { return union_of_[set_of_block_[i]][set_of_block_[j]]; }

  // The sets of categories in whose cells rows are counted: each category alone, then those of each interaction.
  const std::vector<Indices>& tallied() const { return tallied_; }

  std::string Name(const v1::Model& model, const Indices& variables) const;

 private:
  void AddTerm(const v1::Model& model, const Indices& factors);
  void AddBlock(const Block& block);
  void UniteSets();

  std::vector<Variable> variables_;
  std::map<Variable, int> variable_index_;
  std::vector<Block> blocks_;
  std::map<Block, int> block_index_;
  std::vector<Indices> sets_;
  Indices set_of_block_;
  std::vector<Indices> union_of_;
  std::vector<Indices> tallied_;
};

inline Indices FactorsOf(const v1::Term& term) { return {term.factors().begin(), term.factors().end()}; }

// Refuses a cofactor matrix with this many entries if it is past the limit.
void CheckEntries(double entries);

}  // namespace covey
