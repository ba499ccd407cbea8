// One thread's work at one node: it finds each row's partners in the children's views.
#pragma once

#include "client/engine/accumulator.h"
#include "client/plan/plan.h"

namespace covey {

template <class Real>
class NodeReader {
 public:
  NodeReader(const Plan& plan, int node, const std::vector<View<Real>>& views, const std::vector<double>& centres,
             const std::vector<const Program*>& programs, bool grouped)
      : tree_(plan.tree()), node_(node), live_{.shape = RowShape(plan.selection(node))} {
    for (const Selected& variable : plan.selection(node).variables) live_.centres.push_back(centres[variable.id]);
    for (const int child : tree_[node].children) live_.children.push_back(&views[child]);
    live_.keys.resize(live_.children.size());
    finds_one_.resize(live_.children.size());
    for (const Program* program : programs) accumulators_.emplace_back(*program, grouped);
  }

  // Finds each row's keys. Returns whether the batch is plain: each of its rows is one complete join row, of weight 1.
  bool Probe(const Batch& batch) {
    live_.batch = &batch;
    const RowShape& shape = live_.shape;
    bool is_plain = batch.flaws.empty() && shape.weight < 0 && shape.multiplicity < 0 && shape.fold < 0;
    for (int child = 0; child < Size(live_.children); ++child) {
      const View<Real>& view = *live_.children[child];
      Indices& keys = live_.keys[child];
      keys.resize(batch.rows);
      const bool found_all = view.keys.FindAll(
          {batch.codes(0), batch.code_width, tree_[tree_[node_].children[child]].link_in_parent}, keys);
      is_plain &= finds_one_[child] = view.is_lookup && found_all;
    }
    return is_plain;
  }

  // For each row of that batch, the size of its join with the subtrees below. No row is kept yet.
  const std::vector<JoinSize<Real>>& Measure() {
    const Batch& batch = *live_.batch;
    live_.rows.clear();
    live_.are_all = false;
    sizes_.resize(batch.rows);
    for (int row = 0; row < batch.rows; ++row) sizes_[row] = {Multiplicity(row), Multiplicity(row), Weight(row)};
    for (const Batch::Flaw& flaw : batch.flaws) sizes_[flaw.row] = {sizes_[flaw.row].all, 0, Real(0.0)};
    for (int child = 0; child < Size(live_.children); ++child) {
      if (finds_one_[child]) continue;
      const Indices& keys = live_.keys[child];
      for (int row = 0; row < batch.rows; ++row) {
        const JoinSize<Real> below =
            keys[row] == KeyIndex::kAbsent ? JoinSize<Real>() : live_.children[child]->sizes[keys[row]];
        sizes_[row].all *= below.all;
        sizes_[row].complete *= below.complete;
        sizes_[row].mass *= below.mass;
      }
    }
    return sizes_;
  }

  // In place of that, for a plain batch.
  void KeepAll() {
    if (!std::exchange(live_.are_all, true)) live_.rows.clear();
    while (Size(live_.rows) < live_.batch->rows) live_.rows.push_back({Size(live_.rows), 0, Real(1.0), Real(1.0)});
    live_.rows.resize(live_.batch->rows);
  }

  double Multiplicity(int row) const { return Number(row, live_.shape.multiplicity); }
  int Fold(int row) const {
    return live_.shape.fold < 0 ? 0 : static_cast<int>(live_.batch->codes(row)[live_.shape.fold]);
  }
  const Indices& KeysAt(int child) const { return live_.keys[child]; }
  const auto& kept() const { return live_.rows; }

  [[gnu::always_inline]] void Keep(int row, int group, const Real& outside) {
    // Field by field, since a whole row that is copied just after it is built waits for those stores.
    auto& kept = live_.rows.emplace_back();
    kept.row = row;
    kept.group = group;
    kept.weight = outside * Weight(row);
    kept.mass = outside * sizes_[row].mass;
  }
  void AddKept() {
    for (Accumulator<Real>& accumulator : accumulators_) accumulator.Add(live_, space_);
  }
  std::vector<Accumulator<Real>>& accumulators() { return accumulators_; }

 private:
  double Number(int row, int place) const { return place < 0 ? 1 : live_.batch->numbers(row)[place]; }
  double Weight(int row) const { return Number(row, live_.shape.weight); }

  const JoinTree& tree_;
  int node_;
  LiveRows<Real> live_;
  std::vector<bool> finds_one_;  // For each child, whether every row has one complete partner there.

  std::vector<JoinSize<Real>> sizes_;
  std::vector<Accumulator<Real>> accumulators_;
  Workspace<Real> space_;
};

}  // namespace covey
