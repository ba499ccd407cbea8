// A tree in which the nodes that have any one join variable are connected, so that sums can be pushed along its edges.
//
// Each table is a node. A cyclic join has no such tree until bags are added: a bag is the set of combinations of some
// join variables that the tables allow. It repeats no row and adds no column, so the join stays the same.
#pragma once

#include "client/plan/cover.h"
#include "common/base/ranges.h"

namespace covey {

struct JoinNode {
  Indices keys;  // Its join variables, in order.
  int parent = -1;
  Indices children;
  // Where the variables that it shares with its parent stand in `keys`, and in the parent's.
  Indices link;
  Indices link_in_parent;
};

class JoinTree {
 public:
  JoinTree(std::span<const KeySet> tables, int root);

  // The tables, in their own order, and then the bags.
  const std::vector<JoinNode>& nodes() const { return nodes_; }
  const JoinNode& operator[](int node) const { return nodes_[node]; }
  bool IsBag(int node) const { return node >= tables_; }
  int root() const { return top_down_.front(); }
  // Parents before their children.
  const Indices& top_down() const { return top_down_; }
  // The decomposition's fractional hypertree width: time grows as N to this power.
  double width() const { return width_; }

  int CommonAncestor(int a, int b) const;
  // The place among `node`'s children of the one that is or has `descendant`; -1 if none does.
  int BranchTo(int node, int descendant) const;

 private:
  std::vector<KeySet> AddBags(std::span<const KeySet> tables);
  void Connect(const std::vector<KeySet>& sets, int root);

  int tables_;
  double width_ = 1;
  std::vector<JoinNode> nodes_;
  Indices top_down_;
};

}  // namespace covey
