#include "client/plan/join_tree.h"

#include <bit>

namespace covey {
namespace {

Indices KeysIn(KeySet set) {
  Indices keys;
  for (; set != 0; set &= set - 1) keys.push_back(std::countr_zero(set));
  return keys;
}

KeySet Neighbourhood(KeySet keys, const std::vector<KeySet>& edges) {
  KeySet reached = 0;
  for (const KeySet edge : edges) reached |= (edge & keys) != 0 ? edge : 0;
  return reached;
}

}  // namespace

JoinTree::JoinTree(std::span<const KeySet> tables, int root) : tables_(Size(tables)) { Connect(AddBags(tables), root); }

// Eliminates the variables one by one, each time the one whose neighbourhood has the smallest cover. A neighbourhood
// that no table or earlier bag contains becomes a bag; an acyclic join never needs one.
std::vector<KeySet> JoinTree::AddBags(std::span<const KeySet> tables) {
  std::vector<KeySet> sets = ToVector(tables);
  std::vector<KeySet> edges = sets;
  const auto is_contained = [&](KeySet keys) {
    return std::ranges::any_of(sets, [&](KeySet set) { return (keys & ~set) == 0; });
  };
  while (const KeySet remaining = Neighbourhood(~KeySet{0}, edges)) {
    const int key = std::ranges::min(KeysIn(remaining), {}, [&](int candidate) {
      const KeySet around = Neighbourhood(KeySet{1} << candidate, edges);
      return std::pair(is_contained(around) ? 0 : FractionalCover(around, tables), std::popcount(around));
    });
    const KeySet eliminated = KeySet{1} << key;
    const KeySet bag = Neighbourhood(eliminated, edges);
    if (!is_contained(bag)) {
      sets.push_back(bag);
      width_ = std::max(width_, FractionalCover(bag, tables));
    }
    std::erase_if(edges, [&](KeySet edge) { return (edge & eliminated) != 0; });
    edges.push_back(bag & ~eliminated);
  }
  return sets;
}

// In an acyclic hypergraph, every spanning tree with the most shared variables is a join tree.
void JoinTree::Connect(const std::vector<KeySet>& sets, int root) {
  for (const KeySet set : sets) nodes_.push_back({.keys = KeysIn(set)});
  top_down_ = {root};
  while (top_down_.size() < sets.size()) {
    int parent = -1;
    int child = -1;
    for (int outside = 0; outside < Size(sets); ++outside) {
      if (Contains(top_down_, outside)) continue;
      for (const int inside : top_down_) {
        if (child >= 0 && std::popcount(sets[inside] & sets[outside]) <= std::popcount(sets[parent] & sets[child]))
          continue;
        parent = inside;
        child = outside;
      }
    }
    top_down_.push_back(child);
    nodes_[parent].children.push_back(child);
    nodes_[child].parent = parent;
    for (const int key : KeysIn(sets[parent] & sets[child])) {
      nodes_[child].link.push_back(IndexOf(nodes_[child].keys, key));
      nodes_[child].link_in_parent.push_back(IndexOf(nodes_[parent].keys, key));
    }
  }
}

int JoinTree::CommonAncestor(int a, int b) const {
  while (a != b && BranchTo(a, b) < 0) a = nodes_[a].parent;
  return a;
}

int JoinTree::BranchTo(int node, int descendant) const {
  while (descendant >= 0 && nodes_[descendant].parent != node) descendant = nodes_[descendant].parent;
  return descendant < 0 ? -1 : IndexOf(nodes_[node].children, descendant);
}

}  // namespace covey
