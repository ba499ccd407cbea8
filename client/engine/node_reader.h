// One thread's work at one node: it finds each row's partners in the children's views.
#pragma once

#include "client/engine/accumulator.h"
#include "client/plan/plan.h"

namespace covey {

template <class Real>
class NodeReader {
 public:
  NodeReader(const Plan& plan, int node, const std::vector<View<Real>>& views, const std::vector<double>& centres,
             const std::vector<const Program*>& programs, bool grouped, int times_kept = 1)
      : tree_(plan.tree()), node_(node), times_kept_(times_kept), live_{.shape = RowShape(plan.selection(node))} {
    for (const Selected& variable : plan.selection(node).variables) live_.centres.push_back(centres[variable.id]);
    for (const int child : tree_[node].children) live_.children.push_back(&views[child]);
    live_.keys.resize(live_.children.size());
    finds_one_.resize(live_.children.size());
    for (const Program* program : programs) accumulators_.emplace_back(*program, grouped);
  }

  // Finds each row's keys. Returns whether the batch is plain: each of its rows is one complete join row, of weight 1.
  bool Probe(const Batch& batch) {
    live_.batch = &batch;
    if (const int most = batch.rows * times_kept_; Size(live_.rows) < most) {
      for (Indices* indices : {&live_.rows, &live_.groups}) indices->resize(most);
      for (std::vector<Real>* reals : {&live_.weights, &live_.masses}) reals->resize(most);
    }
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
    live_.size = 0;
    units_ = 0;
    sizes_.assign(batch.rows, {1, 1, Real(1.0)});
    if (live_.shape.weight >= 0 || live_.shape.multiplicity >= 0) {
      for (int row = 0; row < batch.rows; ++row) sizes_[row] = {Multiplicity(row), Multiplicity(row), Weight(row)};
    }
    for (const Batch::Flaw& flaw : batch.flaws) sizes_[flaw.row] = {sizes_[flaw.row].all, 0, Real(0.0)};
    for (int child = 0; child < Size(live_.children); ++child) {
      if (finds_one_[child]) continue;
      const JoinSize<Real>* below = live_.children[child]->sizes.data();
      for (JoinSize<Real>* size = sizes_.data(); const int key : live_.keys[child])
        *size++ *= key == KeyIndex::kAbsent ? JoinSize<Real>() : below[key];
    }
    return sizes_;
  }

  // In place of that, for a plain batch.
  void KeepAll() {
    for (; units_ < live_.batch->rows; ++units_) {
      live_.rows[units_] = units_;
      live_.groups[units_] = 0;
      live_.weights[units_] = live_.masses[units_] = 1.0;
    }
    live_.size = live_.batch->rows;
  }

  double Multiplicity(int row) const { return Number(row, live_.shape.multiplicity); }
  int Fold(int row) const {
    return live_.shape.fold < 0 ? 0 : static_cast<int>(live_.batch->codes(row)[live_.shape.fold]);
  }
  const Indices& KeysAt(int child) const { return live_.keys[child]; }
  const LiveRows<Real>& kept() const { return live_; }

  [[gnu::always_inline]] void Keep(int row, int group, const Real& outside) {
    const size_t place = live_.size++;
    live_.rows[place] = row;
    live_.groups[place] = group;
    live_.weights[place] = outside * Weight(row);
    live_.masses[place] = outside * sizes_[row].mass;
  }
  void AddKept() {
    live_.are_all = times_kept_ == 1 && live_.size == live_.batch->rows;
    for (Accumulator<Real>& accumulator : accumulators_) accumulator.Add(live_, space_);
  }
  std::vector<Accumulator<Real>>& accumulators() { return accumulators_; }

 private:
  double Number(int row, int place) const { return place < 0 ? 1 : live_.batch->numbers(row)[place]; }
  double Weight(int row) const { return Number(row, live_.shape.weight); }

  const JoinTree& tree_;
  int node_;
  int times_kept_;  // At most, for one row.
  LiveRows<Real> live_;
  std::vector<bool> finds_one_;  // For each child, whether every row has one complete partner there.
  int units_ = 0;                // How many of the live rows are still as KeepAll left them.

  std::vector<JoinSize<Real>> sizes_;
  std::vector<Accumulator<Real>> accumulators_;
  Workspace<Real> space_;
};

}  // namespace covey
