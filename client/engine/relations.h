// The rows of each node of a plan. The root's are streamed. Another node's are needed twice, so they are kept if they
// are few, and read again if not. A table that several nodes read alike is kept once for all of them, if it is small.
#pragma once

#include <atomic>

#include "client/data/snapshot.h"
#include "client/engine/bag.h"
#include "client/engine/projection.h"
#include "client/engine/scan.h"
#include "client/plan/plan.h"

namespace covey {

class Relations {
 public:
  struct Options {
    std::string fold_secret;
    size_t cache_bytes = size_t{64} << 20;  // For each node.
    int rows_per_part = 8192;               // Fewer are not worth a thread.
  };

  Relations(const Plan& plan, const Snapshot& snapshot, Options options);

  // A node's rows come in parts, each of which one thread reads.
  int parts(int node) const { return Size(nodes_[node].cached); }
  int readers() const { return snapshot_.readers(); }
  bool IsCached(int node) const { return nodes_[node].is_cached; }
  // In the node's first `parts`; 0 if it is not cached.
  size_t CachedRows(int node, int parts) const;
  void InParts(int node, const std::function<void(int part, const Batch&)>& sink);
  // Calls `sink` for one batch at a time; for a cached node, part after part.
  void InTurn(int node, const BatchSink& sink);

  // Says that all keys outside the root have been read.
  void FreezeKeys() { coding_.keys.Freeze(); }
  std::shared_ptr<const Dictionary> levels() const { return coding_.levels; }

 private:
  struct Copy {
    int source;
    Projection projection;
  };

  struct Node {
    std::optional<Copy> copy;  // If set, the rows are in the source's cache.
    std::optional<BagJoin> bag;
    std::vector<std::vector<Batch>> cached;  // For each part.
    std::atomic<size_t> bytes = 0;
    std::atomic<bool> is_cached = false;
  };

  void Read(int node, int part, int reader, const BatchSink& sink);
  Indices FindCopies(const Indices& tables);
  bool HasFlaws(int node) const;
  void Cache(const Indices& nodes);
  void PrepareBag(int bag);

  const Plan& plan_;
  const Snapshot& snapshot_;
  Options options_;
  Coding coding_;
  std::vector<Node> nodes_;
};

}  // namespace covey
