// What a node tells its parent about the join of its subtree, for each key that they share.
#pragma once

#include "client/engine/key_index.h"

namespace covey {

template <class Real>
struct JoinSize {
  JoinSize& operator+=(const JoinSize& other) {
    return *this = {all + other.all, complete + other.complete, mass + other.mass};
  }
  JoinSize& operator*=(const JoinSize& other) {
    return *this = {all * other.all, complete * other.complete, mass * other.mass};
  }

  double all = 0;       // Rows, with or without gaps.
  double complete = 0;  // Rows without.
  Real mass = 0.0;      // Their total weight.
};

// The result of one of the node's view programs. An item is a key, or with categories, a key and a cell.
template <class Real>
struct Payload {
  int width = 0;
  LargeVector<Real> means;  // `width` for each item.

  // With categories:
  Indices first_item;           // For each key, and one more.
  std::vector<int64_t> levels;  // For each item and category.
  std::vector<Real> mass;       // For each item.
};

template <class Real>
struct View {
  KeyIndex keys{0};
  LargeVector<JoinSize<Real>> sizes;
  bool is_lookup = false;  // Each key has one complete row of weight 1, as in most dimension tables.
  std::vector<Payload<Real>> payloads;
};

}  // namespace covey
