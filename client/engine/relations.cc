#include "client/engine/relations.h"

#include "common/base/parallel.h"

namespace covey {

Relations::Relations(const Plan& plan, const Snapshot& snapshot, Options options)
    : plan_(plan), snapshot_(snapshot), options_(std::move(options)), nodes_(plan.tree().nodes().size()) {
  coding_.fold_secret = options_.fold_secret;
  const JoinTree& tree = plan.tree();
  Indices tables;
  Indices bags;
  for (int node = 0; node < Size(nodes_); ++node) {
    const Selection& selection = plan.selection(node);
    const double rows = selection.rowids ? selection.rowids->Span() : 0;
    nodes_[node].cached.resize(
        static_cast<int>(std::clamp<double>(rows / options_.rows_per_part, 1, snapshot.readers())));
    (tree.IsBag(node) ? bags : tables).push_back(node);
  }
  const Indices sources = FindCopies(tables);
  Cache(
      Filter(tables, [&](int table) { return table == tree.root() ? Contains(sources, table) : !nodes_[table].copy; }));
  Indices unlike;
  for (const int table : tables) {
    std::optional<Copy>& copy = nodes_[table].copy;
    if (!copy) continue;
    nodes_[table].is_cached = IsCached(copy->source) && !HasFlaws(copy->source);
    if (IsCached(table)) continue;
    copy.reset();
    if (table != tree.root()) unlike.push_back(table);
  }
  Cache(unlike);
  for (const int bag : bags) PrepareBag(bag);
  Cache(bags);
}

// Returns the sources.
Indices Relations::FindCopies(const Indices& tables) {
  Indices sources;
  for (const int source : tables) {
    const Selection& selection = plan_.selection(source);
    const RowShape shape(selection);
    // The root is usually too large, and would be read in vain up to the limit.
    const bool fits = selection.rowids && selection.rowids->Span() * sizeof(double) * (shape.codes + shape.numbers) <
                                              static_cast<double>(options_.cache_bytes);
    if (nodes_[source].copy || (source == plan_.tree().root() && !fits)) continue;
    for (const int table : tables) {
      if (table == source || nodes_[table].copy || Contains(sources, table)) continue;
      if (std::optional<Projection> projection = Projection::Find(selection, plan_.selection(table))) {
        nodes_[table].copy = {source, std::move(*projection)};
        sources.push_back(source);
      }
    }
  }
  return sources;
}

bool Relations::HasFlaws(int node) const {
  return std::ranges::any_of(nodes_[node].cached, [](const std::vector<Batch>& part) {
    return std::ranges::any_of(part, [](const Batch& batch) { return !batch.flaws.empty(); });
  });
}

void Relations::Read(int node, int part, int reader, const BatchSink& sink) {
  const BatchSink watched = [&](const Batch& batch) {
    snapshot_.ThrowIfStopped();
    sink(batch);
  };
  if (const std::optional<Copy>& copy = nodes_[node].copy) {
    Batch space;
    for (const Batch& batch : nodes_[copy->source].cached[part]) watched(copy->projection.Apply(batch, space));
  } else if (nodes_[node].is_cached) {
    std::ranges::for_each(nodes_[node].cached[part], watched);
  } else if (nodes_[node].bag) {
    nodes_[node].bag->Enumerate(watched);
  } else {
    ScanTable(snapshot_.connection(reader), plan_.selection(node), part, parts(node), coding_, watched);
  }
}

void Relations::Cache(const Indices& nodes) {
  struct TooLarge {};
  std::vector<std::pair<int, int>> tasks;
  for (const int node : nodes) {
    for (int part = 0; part < parts(node); ++part) tasks.emplace_back(node, part);
  }
  InParallel(Size(tasks), snapshot_.readers(), [&](int task, int thread) {
    Node& node = nodes_[tasks[task].first];
    std::vector<Batch>& batches = node.cached[tasks[task].second];
    try {
      Read(tasks[task].first, tasks[task].second, thread, [&](const Batch& batch) {
        node.bytes += sizeof(double) * (batch.all_codes.size() + batch.all_numbers.size()) +
                      sizeof(Batch::Flaw) * batch.flaws.size() + sizeof(Batch);
        if (node.bytes > options_.cache_bytes) throw TooLarge();
        batches.push_back(batch);
      });
    } catch (const TooLarge&) {
      batches.clear();
    }
  });
  for (const int node : nodes) {
    nodes_[node].is_cached = nodes_[node].bytes <= options_.cache_bytes;
    if (!nodes_[node].is_cached) std::ranges::fill(nodes_[node].cached, std::vector<Batch>());
  }
}

void Relations::PrepareBag(int bag) {
  const JoinTree& tree = plan_.tree();
  BagJoin& join = nodes_[bag].bag.emplace(Size(tree[bag].keys));
  for (int table = 0; !tree.IsBag(table); ++table) {
    const Indices shared = Filter(tree[bag].keys, [&](int key) { return Contains(tree[table].keys, key); });
    if (shared.empty()) continue;
    const Indices in_table = Map(shared, [&](int key) { return IndexOf(tree[table].keys, key); });
    KeyIndex tuples(Size(shared));
    std::vector<int64_t> tuple(shared.size());
    InTurn(table, [&](const Batch& batch) {
      for (int row = 0; row < batch.rows; ++row) {
        for (int i = 0; i < Size(tuple); ++i) tuple[i] = batch.codes(row)[in_table[i]];
        if (!Contains(tuple, Dictionary::kNothing)) tuples.Insert(tuple.data());
      }
    });
    join.Constrain(Map(shared, [&](int key) { return IndexOf(tree[bag].keys, key); }), tuples);
  }
}

size_t Relations::CachedRows(int node, int parts) const {
  size_t rows = 0;
  const std::optional<Copy>& copy = nodes_[node].copy;
  for (const std::vector<Batch>& part : std::span(nodes_[copy ? copy->source : node].cached).first(parts)) {
    for (const Batch& batch : part) rows += batch.rows;
  }
  return rows;
}

void Relations::InParts(int node, const std::function<void(int, const Batch&)>& sink) {
  InParallel(parts(node), snapshot_.readers(),
             [&](int part, int thread) { Read(node, part, thread, [&](const Batch& batch) { sink(part, batch); }); });
}

void Relations::InTurn(int node, const BatchSink& sink) {
  if (nodes_[node].is_cached) {
    for (int part = 0; part < parts(node); ++part) Read(node, part, 0, sink);
    return;
  }
  std::mutex turn;
  InParts(node, [&](int /*part*/, const Batch& batch) {
    const std::lock_guard lock(turn);
    sink(batch);
  });
}

}  // namespace covey
