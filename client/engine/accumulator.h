// Runs a program over rows, and holds its sums.
#pragma once

#include "client/engine/local_sums.h"
#include "client/engine/program.h"
#include "client/engine/scan.h"
#include "client/engine/view.h"

namespace covey {

// The rows of one batch that are in some complete join row, with what they found in their children's views.
template <class Real>
struct LiveRows {
  const Batch* batch = nullptr;
  RowShape shape;
  std::vector<double> centres;  // For each of the node's variables.
  std::vector<const View<Real>*> children;
  std::vector<Indices> keys;  // For each child and each row of the batch.

  // The first `size` of each of these count. A row may stand there once for each fold.
  size_t size = 0;
  Indices rows;
  Indices groups;             // For a view, the row's key; for a total, a fold.
  std::vector<Real> weights;  // Of all that is not under the node.
  std::vector<Real> masses;   // That, times the children's.
  bool are_all = false;       // They are the rows of the batch, each once.
};

// Space in which one thread lays rows out. Its programs take turns at it.
template <class Real>
struct Workspace {
  LargeVector<Real> z;
  std::vector<Indices> items;  // For each child.
  // For a program with categories, in which a row may stand for several cells.
  Indices rows;
  Indices slots;
  std::vector<Real> weights;
};

template <class Real>
class Accumulator {
 public:
  // `grouped` says whether sums are kept apart by the rows' `group`.
  Accumulator(const Program& program, bool grouped);

  void Reserve(size_t cells) { sums_.reserve(std::min(cells * program_.sums, size_t{1} << 24)); }
  void Add(const LiveRows<Real>& live, Workspace<Real>& space);

  Payload<Real> ToPayload(std::span<const JoinSize<Real>> sizes);
  Slab ToSlab();

 private:
  class Chunk;

  void Grow(int cells);
  void MultiplyLateMeans();

  const Program& program_;
  bool grouped_;
  KeyIndex cells_;  // Levels, then the group. With no categories, the group itself numbers the cell.
  int size_ = 0;
  LargeVector<Real> sums_;
  std::vector<Real> mass_;
  std::vector<double> rows_;
  const Payload<Real>* late_means_ = nullptr;
  LargeVector<Real> late_sums_;  // Of w·z, for each key of the late child.
};

}  // namespace covey
