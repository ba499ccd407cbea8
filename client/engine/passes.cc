#include "client/engine/passes.h"

#include "client/engine/node_reader.h"
#include "common/base/parallel.h"
#include "common/model/model.h"

namespace covey {
namespace {

// Adds each value to the sum at its place, unless that is negative. Rows are often grouped, so a run with one place is
// added up first: an addition to memory would wait for the one before.
template <class Value>
void AddAt(Value* sums, size_t count, auto place, auto value) {
  for (size_t i = 0; i < count;) {
    const ptrdiff_t first = place(i);
    Value run = value(i);
    while (++i < count && place(i) == first) run += value(i);
    if (first >= 0) sums[first] += run;
  }
}

template <class Real>
class Passes {
 public:
  Passes(const Plan& plan, Relations& relations, const std::vector<double>& centres)
      : plan_(plan),
        tree_(plan.tree()),
        relations_(relations),
        programs_(plan),
        folds_(plan.model().folds() ? kFolds : 1),
        views_(tree_.nodes().size()),
        outside_(views_.size()),
        keys_of_rows_(views_.size()),
        result_{.centres = centres,
                .levels = relations.levels(),
                .tables = std::vector<TableCounts>(plan.model().tables_size()),
                .lost = std::vector<double>(plan.model().columns_size())} {}

  LocalSums Run() && {
    const Indices& order = tree_.top_down();
    // Subtrees are independent, but one that must be read again needs all the readers.
    const Indices& branches = tree_[tree_.root()].children;
    const bool in_memory =
        std::ranges::all_of(std::span(order).subspan(1), [&](int node) { return relations_.IsCached(node); });
    InParallel(Size(branches), in_memory ? relations_.readers() : 1,
               [&](int branch, int /*thread*/) { Up(branches[branch]); });
    relations_.FreezeKeys();
    for (const int node : order) Down(node);
    return std::move(result_);
  }

 private:
  // For each key of a view, 1 + folds_ numbers: the rows of the rest of the join, and its mass in each fold.
  using Outside = LargeVector<Real>;

  // What one thread finds on the way down.
  struct Descent {
    NodeReader<Real> reader;
    std::vector<Outside> through;  // For each child: as Outside, but of the whole join.
    std::vector<double> lost;
    size_t next_row;  // Among the node's cached rows.
    TableCounts counts = {};
    double all = 0;
    double complete = 0;
    Indices keys = {};
    std::vector<double> join_rows = {};
    // What plain batches have yet to add to `through`, in a quarter of the cache that it would take.
    std::vector<std::vector<uint32_t>> plain_rows = {};
    int plain_batches = 0;
  };

  void Up(int node) {
    for (const int child : tree_[node].children) Up(child);
    NodeReader<Real> reader(plan_, node, views_, result_.centres, programs_.views(node), /*grouped=*/true);
    const Indices& link = tree_[node].link;
    View<Real>& view = views_[node];
    view.keys = KeyIndex(Size(link), KeyIndex::Searched::kOnceSealed);
    const size_t rows = relations_.CachedRows(node, relations_.parts(node));
    keys_of_rows_[node].reserve(rows);
    Indices ids;
    size_t rows_seen = 0;
    relations_.InTurn(node, [&](const Batch& batch) {
      if (rows_seen > 0 && view.sizes.size() + batch.rows > view.sizes.capacity() && rows > view.sizes.capacity()) {
        // New keys are taken to come at twice the rate so far. Room that is never touched costs nothing.
        const size_t keys = std::min(rows, 2 * rows * view.sizes.size() / rows_seen + batch.rows);
        if (rows_seen == view.keys.size()) view.keys.Reserve(rows);
        view.sizes.reserve(keys);
        for (Accumulator<Real>& accumulator : reader.accumulators()) accumulator.Reserve(keys);
      }
      reader.Probe(batch);
      const std::vector<JoinSize<Real>>& sizes = reader.Measure();
      ids.resize(batch.rows);
      std::ranges::transform(sizes, ids.begin(), [](const JoinSize<Real>& size) {
        return size.all > 0 || Rounded(size.mass) > 0 ? 0 : KeyIndex::kAbsent;
      });
      for (const int place : link) {
        for (int row = 0; row < Size(ids); ++row) {
          if (batch.codes(row)[place] == Dictionary::kNothing) ids[row] = KeyIndex::kAbsent;
        }
      }
      view.keys.InsertAll({batch.codes(0), batch.code_width, link}, ids);
      if (rows > 0) Append(keys_of_rows_[node], ids);
      view.sizes.resize(view.keys.size());
      AddAt(
          view.sizes.data(), ids.size(), [&](size_t row) { return ids[row]; }, [&](size_t row) { return sizes[row]; });
      for (int row = 0; row < Size(ids); ++row) {
        if (ids[row] != KeyIndex::kAbsent && Rounded(sizes[row].mass) > 0) reader.Keep(row, ids[row], Real(1.0));
      }
      reader.AddKept();
      rows_seen += batch.rows;
    });
    view.keys.Seal();
    view.is_lookup = std::ranges::all_of(
        view.sizes, [](const JoinSize<Real>& size) { return size.all == 1 && size.complete == 1 && size.mass == 1.0; });
    for (Accumulator<Real>& accumulator : reader.accumulators())
      view.payloads.push_back(accumulator.ToPayload(view.sizes));
  }

  void Down(int node) {
    const Indices& children = tree_[node].children;
    std::vector<Descent> descents;
    descents.reserve(relations_.parts(node));
    for (int part = 0; part < relations_.parts(node); ++part) {
      descents.push_back(
          {{plan_, node, views_, result_.centres, programs_.totals(node), /*grouped=*/folds_ > 1,
            node == tree_.root() ? 1 : folds_},
           Map(children, [&](int child) { return Outside(views_[child].sizes.size() * (1 + folds_), Real(0.0)); }),
           std::vector<double>(result_.lost.size()),
           relations_.CachedRows(node, part)});
    }
    relations_.InParts(node, [&](int part, const Batch& batch) { Descend(node, batch, descents[part]); });
    for (Descent& descent : descents) {
      if (descent.plain_batches > 0) AddPlainRows(descent);
    }

    for (int child = 0; child < Size(children); ++child) {
      Outside& outside = outside_[children[child]] = std::move(descents[0].through[child]);
      for (const Descent& descent : std::span(descents).subspan(1)) {
        kernels::For<Real>().add_scaled(outside.data(), Real(1.0), descent.through[child].data(), Size(outside));
      }
      Real* next = outside.data();
      for (const JoinSize<Real>& size : views_[children[child]].sizes) {
        *next++ /= size.all;
        for (int fold = 0; fold < folds_; ++fold, ++next)
          *next = Rounded(size.mass) > 0 ? *next / size.mass : Real(0.0);
      }
    }
    for (Descent& descent : descents) Collect(node, descent);
  }

  static void AddPlainRows(Descent& descent) {
    for (int child = 0; child < Size(descent.through); ++child) {
      for (Real* through = descent.through[child].data(); uint32_t & count : descent.plain_rows[child]) {
        const double rows = std::exchange(count, 0);
        *through++ += rows;
        *through++ += rows;
      }
    }
  }

  // What Descend comes to for a plain batch of the root, as most of a fact table's are.
  static void DescendPlainly(int rows, Descent& descent) {
    if (descent.plain_batches == 0)
      descent.plain_rows =
          Map(descent.through, [](const Outside& through) { return std::vector<uint32_t>(through.size() / 2); });
    descent.counts.rows += rows;
    descent.counts.used += rows;
    descent.all += rows;
    descent.complete += rows;
    for (int child = 0; child < Size(descent.through); ++child) {
      uint32_t* counts = descent.plain_rows[child].data();
      for (const int key : descent.reader.KeysAt(child)) ++counts[key];
    }
    if (++descent.plain_batches % (1 << 16) == 0) AddPlainRows(descent);
    descent.reader.KeepAll();
    descent.reader.AddKept();
  }

  // Each row's key in the node's view.
  const int* OwnKeys(int node, const Batch& batch, Descent& descent) const {
    if (relations_.IsCached(node))
      return keys_of_rows_[node].data() + std::exchange(descent.next_row, descent.next_row + batch.rows);
    descent.keys.resize(batch.rows);
    views_[node].keys.FindAll({batch.codes(0), batch.code_width, tree_[node].link}, descent.keys);
    return descent.keys.data();
  }

  void Descend(int node, const Batch& batch, Descent& descent) const {
    NodeReader<Real>& reader = descent.reader;
    const bool is_root = node == tree_.root();
    if (reader.Probe(batch) && is_root) return DescendPlainly(batch.rows, descent);
    const std::vector<JoinSize<Real>>& sizes = reader.Measure();
    const ptrdiff_t width = 1 + folds_;
    const int* own_keys = is_root ? nullptr : OwnKeys(node, batch, descent);
    descent.join_rows.resize(batch.rows);

    TableCounts counts = descent.counts;
    double all = 0;
    double complete = 0;
    const Real* outsides = outside_[node].data();
    for (int row = 0; row < Size(sizes); ++row) {
      const bool has_mass = Rounded(sizes[row].mass) > 0;
      double join_rows = sizes[row].all;
      bool used = has_mass && is_root;
      if (is_root) {
        if (has_mass) reader.Keep(row, reader.Fold(row), Real(1.0));
      } else if (own_keys[row] == KeyIndex::kAbsent) {
        join_rows = 0;
      } else {
        const Real* outside = outsides + own_keys[row] * width;
        join_rows *= Rounded(outside[0]);
        for (int fold = 0; has_mass && 1 + fold < width; ++fold) {
          if (Rounded(outside[1 + fold]) == 0) continue;
          reader.Keep(row, fold, outside[1 + fold]);
          used = true;
        }
      }
      descent.join_rows[row] = join_rows;
      const double multiplicity = reader.Multiplicity(row);
      counts.rows += multiplicity;
      counts.used += used ? multiplicity : 0;
      counts.unmatched += join_rows > 0 ? 0 : multiplicity;
      all += join_rows;
      complete += sizes[row].complete;
    }
    descent.counts = counts;
    descent.all += all;
    descent.complete += complete;

    for (const Batch::Flaw& flaw : batch.flaws) {
      if (descent.join_rows[flaw.row] == 0) continue;
      if (flaw.complaint != nullptr) Fail("{}", *flaw.complaint);
      descent.lost[flaw.column] += descent.join_rows[flaw.row];
    }
    const LiveRows<Real>& kept = reader.kept();
    for (int child = 0; child < Size(descent.through); ++child) {
      const Indices& keys = reader.KeysAt(child);
      Real* through = descent.through[child].data();
      AddAt(
          through, keys.size(), [&](size_t row) { return descent.join_rows[row] > 0 ? keys[row] * width : -1; },
          [&](size_t row) { return descent.join_rows[row]; });
      AddAt(
          through, kept.size, [&](size_t i) { return keys[kept.rows[i]] * width + 1 + kept.groups[i]; },
          [&](size_t i) { return kept.masses[i]; });
    }
    reader.AddKept();
  }

  void Collect(int node, Descent& descent) {
    for (Accumulator<Real>& accumulator : descent.reader.accumulators()) result_.slabs.push_back(accumulator.ToSlab());
    if (tree_.IsBag(node)) return;
    result_.tables[node].rows += descent.counts.rows;
    result_.tables[node].used += descent.counts.used;
    result_.tables[node].unmatched += descent.counts.unmatched;
    for (int column = 0; column < Size(descent.lost); ++column) result_.lost[column] += descent.lost[column];
    if (node != tree_.root()) return;
    result_.rows += descent.complete;
    result_.rows_with_gaps += std::max(0.0, descent.all - descent.complete);
  }

  const Plan& plan_;
  const JoinTree& tree_;
  Relations& relations_;
  Programs programs_;
  int folds_;
  std::vector<View<Real>> views_;
  std::vector<Outside> outside_;
  std::vector<Indices> keys_of_rows_;  // For a cached node, so that the way down need not find them again.
  LocalSums result_;
};

}  // namespace

template <class Real>
LocalSums SumOverJoin(const Plan& plan, Relations& relations, const std::vector<double>& centres) {
  return Passes<Real>(plan, relations, centres).Run();
}

template LocalSums SumOverJoin<double>(const Plan&, Relations&, const std::vector<double>&);
template LocalSums SumOverJoin<Precise>(const Plan&, Relations&, const std::vector<double>&);

}  // namespace covey
