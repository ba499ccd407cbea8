// Lists a bag's rows by leapfrog triejoin (Veldhuizen 2014), in time within a logarithm of the most rows that tables
// of these sizes could give it.
#pragma once

#include "client/engine/batch.h"
#include "client/engine/key_index.h"

namespace covey {

class BagJoin {
 public:
  explicit BagJoin(int width) : width_(width) {}

  // Requires that the bag's keys at `places`, which ascend, be one of `tuples`.
  void Constrain(Indices places, const KeyIndex& tuples);

  void Enumerate(const BatchSink& sink) const;

 private:
  // Sorted tuples, column by column.
  struct Trie {
    Indices places;
    std::vector<std::vector<int64_t>> columns;
  };
  class Walk;

  int width_;
  std::vector<Trie> tries_;
};

}  // namespace covey
