// Decides which sums of products each node of the join tree computes, and from what.
//
// An entry of the cofactor matrix is totalled at the lowest node whose subtree has all its variables and categories.
// What it needs from a child comes from that child's view: for each key, and each cell of the categories below, the
// mean of a product over the child's subtree. Given a row, its children's subtrees are independent, so means multiply.
//
// A program serves one node and one set of categories. It lays each row out as
//
//     z = (1, the row's own variables, each child's means, products of those)
//
// so that each of its outputs is Σ w·z[left]·z[right], which the kernels add up many at a time.
//
// A wide child with few keys may be late. Its means then stay out of z: the program adds up w·z for each of that
// child's keys, and multiplies by the means once for each key, in place of once for each row.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>

#include "client/plan/plan.h"
#include "common/numeric/kernels.h"

namespace covey {

// A product of variables, sorted, in which one may repeat.
using Monomial = Indices;

struct Program {
  struct Feed {
    const Program* view = nullptr;  // Unset if only the child's weight is needed.
    int column = 0;                 // Where its means start in z.
  };
  // Where a category's level is: in the row, or in the cell of a child's view.
  struct Level {
    int child;  // -1 for the row.
    int place;
  };
  struct Product {
    int column;
    int left;
    int right;
  };

  int id = 0;  // Among the node's views, or among its totals.
  Indices categories;
  std::vector<Level> levels;
  Indices own;  // The row's variables that stand in z, from column 1 on.
  std::vector<Feed> feeds;
  std::vector<Product> products;
  int late = -1;                                   // That child, if there is one.
  int late_width = 0;                              // Of z.
  std::vector<std::pair<int, int>> late_products;  // A column of z and a mean. They follow the other sums.
  int stride = 0;

  // A keyed program has sums for each cell, in runs. Otherwise there is one set of sums, in tiles.
  bool keyed = false;
  std::vector<kernels::Corner> corners;
  int sums = 0;                            // For each cell.
  Indices outputs;                         // Their places among those sums.
  std::vector<std::pair<int, int>> pairs;  // For a total, the two blocks of each output.
  bool tallied = false;
};

class Programs {
 public:
  explicit Programs(const Plan& plan);
  ~Programs();

  const std::vector<const Program*>& views(int node) const { return views_[node]; }
  const std::vector<const Program*>& totals(int node) const { return totals_[node]; }

 private:
  class Builder;
  Builder& BuilderFor(int node, const Indices& categories, bool is_view);

  const Plan& plan_;
  std::map<std::tuple<int, bool, Indices>, std::unique_ptr<Builder>> builders_;
  std::vector<std::vector<const Program*>> views_;
  std::vector<std::vector<const Program*>> totals_;
};

}  // namespace covey
