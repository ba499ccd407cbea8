#include "client/engine/accumulator.h"

namespace covey {

// Gathers up to a cache's worth of rows, each with one item from each child, and then adds them all at once.
template <class Real>
class Accumulator<Real>::Chunk {
 public:
  Chunk(Accumulator& sums, const LiveRows<Real>& live, Workspace<Real>& space)
      : sums_(sums),
        program_(sums.program_),
        live_(live),
        space_(space),
        capacity_(std::clamp(static_cast<int>(24576 / sizeof(Real)) / program_.stride, 64, kMostRows)) {
    const size_t values = static_cast<size_t>(capacity_) * program_.stride;
    if (space.z.size() < values) space.z.resize(values, Real(0.0));
    space.weights.resize(kMostRows);
    space.rows.resize(kMostRows);
    space.slots.resize(kMostRows);
    space.items.resize(live.children.size(), Indices(kMostRows));
  }

  // With no categories, a row meets one item of each child: its key.
  void AddWhole() {
    for (size_t first = 0; first < live_.size; first += capacity_) {
      count_ = std::min(capacity_, static_cast<int>(live_.size - first));
      const std::span rows = std::span(live_.rows).subspan(first, count_);
      const std::span groups = std::span(live_.groups).subspan(first, count_);
      sums_.Grow(sums_.grouped_ ? std::ranges::max(groups) + 1 : 1);
      for (int child = 0; child < Size(program_.feeds); ++child) {
        const int* keys = live_.keys[child].data();
        if (live_.are_all) {
          std::copy_n(keys + first, count_, space_.items[child].begin());
        } else {
          std::ranges::transform(rows, space_.items[child].begin(), [keys](int row) { return keys[row]; });
        }
      }
      Flush(rows.data(), groups.data(), &live_.masses[first]);
    }
  }

  void AddByCell() {
    items_.resize(live_.children.size());
    cell_.resize(program_.levels.size() + 1);
    for (size_t i = 0; i < live_.size; ++i) {
      cell_.back() = live_.groups[i];
      Expand(live_.rows[i], 0, live_.weights[i]);
    }
    FlushCells();
  }

 private:
  static constexpr int kMostRows = 256;

  const Payload<Real>& PayloadOf(int child) const {
    return live_.children[child]->payloads[program_.feeds[child].view->id];
  }

  // Pairs the row with every combination of items from this child and the later ones.
  void Expand(int row, int child, Real weight) {
    for (; child < Size(items_); ++child) {
      const int key = items_[child] = live_.keys[child][row];
      const Program* view = program_.feeds[child].view;
      if (view == nullptr || view->categories.empty()) {
        weight *= live_.children[child]->sizes[key].mass;
        continue;
      }
      const Payload<Real>& payload = PayloadOf(child);
      // The last item needs no call of its own, and is usually the only one.
      for (items_[child] = payload.first_item[key]; items_[child] + 1 < payload.first_item[key + 1]; ++items_[child]) {
        Expand(row, child + 1, weight * payload.mass[items_[child]]);
      }
      weight *= payload.mass[items_[child]];
    }
    for (int i = 0; i < Size(program_.levels); ++i) {
      const auto [source, place] = program_.levels[i];
      cell_[i] =
          source < 0
              ? live_.batch->codes(row)[live_.shape.first_category + place]
              : PayloadOf(source).levels[items_[source] * program_.feeds[source].view->categories.size() + place];
    }
    const int slot = sums_.cells_.Insert(cell_.data());
    if (slot == sums_.size_) sums_.Grow(slot + 1);
    sums_.mass_[slot] += weight;
    space_.rows[count_] = row;
    space_.slots[count_] = slot;
    space_.weights[count_] = weight;
    for (int i = 0; i < Size(items_); ++i) space_.items[i][count_] = items_[i];
    if (++count_ == capacity_) FlushCells();
  }

  void FlushCells() { Flush(space_.rows.data(), space_.slots.data(), space_.weights.data()); }

  void LayOut(const int* rows) {
    const int stride = program_.stride;
    const ptrdiff_t count = count_;
    const ptrdiff_t width = live_.batch->number_width;
    Real* z = space_.z.data();
    for (ptrdiff_t i = 0; i < count; ++i) z[i * stride] = 1.0;
    for (const int variable : program_.own) {
      const double* numbers = live_.batch->numbers(0) + variable;
      const double centre = live_.centres[variable];
      ++z;
      for (ptrdiff_t i = 0; i < count; ++i) z[i * stride] = Real(numbers[rows[i] * width]) - centre;
    }
    for (int child = 0; child < Size(program_.feeds); ++child) {
      if (program_.feeds[child].view == nullptr || child == program_.late) continue;
      kernels::For<Real>().gather_rows(PayloadOf(child).means.data(), PayloadOf(child).width,
                                       std::span(space_.items[child]).first(count_),
                                       &space_.z[program_.feeds[child].column], stride);
    }
    for (const auto [column, left, right] : program_.products) {
      z = space_.z.data();
      for (int i = 0; i < count_; ++i, z += stride) z[column] = z[left] * z[right];
    }
  }

  void Flush(const int* rows, const int* slots, const Real* weights) {
    if (program_.tallied) {
      const int multiplicity = live_.shape.multiplicity;
      for (int i = 0; i < count_; ++i) {
        sums_.rows_[slots[i]] += multiplicity < 0 ? 1 : live_.batch->numbers(rows[i])[multiplicity];
      }
    }
    if (program_.sums > 0) {
      LayOut(rows);
      const kernels::Rows<Real> z{space_.z.data(), weights, count_, program_.stride};
      if (program_.keyed) {
        kernels::For<Real>().add_runs(z, program_.corners, slots, sums_.sums_.data());
      } else {
        kernels::For<Real>().add_tiles(z, program_.corners, sums_.sums_.data());
      }
      if (program_.late >= 0) {
        sums_.late_means_ = &PayloadOf(program_.late);
        sums_.late_sums_.resize(live_.children[program_.late]->sizes.size() * kernels::Padded(program_.late_width),
                                Real(0.0));
        kernels::For<Real>().add_rows(z, program_.late_width, space_.items[program_.late].data(),
                                      sums_.late_sums_.data());
      }
    }
    count_ = 0;
  }

  Accumulator& sums_;
  const Program& program_;
  const LiveRows<Real>& live_;
  Workspace<Real>& space_;
  int capacity_;
  int count_ = 0;
  Indices items_;
  std::vector<int64_t> cell_;
};

template <class Real>
Accumulator<Real>::Accumulator(const Program& program, bool grouped)
    : program_(program), grouped_(grouped), cells_(Size(program.categories) + grouped) {}

template <class Real>
void Accumulator<Real>::Grow(int cells) {
  if (cells <= size_) return;
  size_ = cells;
  CheckEntries(static_cast<double>(cells) * Size(program_.pairs));
  sums_.resize(static_cast<size_t>(cells) * program_.sums, Real(0.0));
  if (!program_.categories.empty()) mass_.resize(cells, Real(0.0));
  if (program_.tallied) rows_.resize(cells);
}

template <class Real>
void Accumulator<Real>::Add(const LiveRows<Real>& live, Workspace<Real>& space) {
  Chunk chunk(*this, live, space);
  program_.categories.empty() ? chunk.AddWhole() : chunk.AddByCell();
}

template <class Real>
Payload<Real> Accumulator<Real>::ToPayload(std::span<const JoinSize<Real>> sizes) {
  const int categories = Size(program_.categories);
  Payload<Real> payload{.width = Size(program_.outputs)};
  Indices item_of_cell = Iota(size_);
  if (categories > 0) {
    payload.first_item.resize(sizes.size() + 1);
    for (int cell = 0; cell < size_; ++cell) ++payload.first_item[cells_.key(cell)[categories]];
    std::partial_sum(payload.first_item.begin(), payload.first_item.end(), payload.first_item.begin());
    payload.levels.resize(static_cast<size_t>(size_) * categories);
    payload.mass.resize(size_);
    for (int cell = 0; cell < size_; ++cell) {
      const size_t item = item_of_cell[cell] = --payload.first_item[cells_.key(cell)[categories]];
      std::copy_n(cells_.key(cell), categories, &payload.levels[item * categories]);
      payload.mass[item] = mass_[cell];
    }
  }
  payload.means.resize(static_cast<size_t>(size_) * payload.width + kernels::kRun, Real(0.0));
  for (size_t cell = 0; cell < size_; ++cell) {
    const Real& mass = categories > 0 ? mass_[cell] : sizes[cell].mass;
    if (Rounded(mass) == 0) continue;
    Real* mean = &payload.means[static_cast<size_t>(item_of_cell[cell]) * payload.width];
    for (const int output : program_.outputs) *mean++ = sums_[cell * program_.sums + output] / mass;
  }
  return payload;
}

template <class Real>
void Accumulator<Real>::MultiplyLateMeans() {
  const size_t width = kernels::Padded(program_.late_width);
  for (size_t key = 0; key * width < late_sums_.size(); ++key) {
    Real* product = &sums_[program_.sums - program_.late_products.size()];
    for (const auto& [column, mean] : program_.late_products) {
      *product++ += late_sums_[key * width + column] * late_means_->means[key * late_means_->width + mean];
    }
  }
}

template <class Real>
Slab Accumulator<Real>::ToSlab() {
  MultiplyLateMeans();
  Slab slab{.categories = program_.categories,
            .pairs = program_.pairs,
            .cells = size_,
            .codes = ToVector(cells_.keys()),
            .rows = rows_};
  slab.sums.reserve(size_ * program_.outputs.size());
  for (size_t cell = 0; cell < size_; ++cell) {
    if (program_.categories.empty() && grouped_) slab.codes.push_back(static_cast<int64_t>(cell));
    for (const int output : program_.outputs) slab.sums.emplace_back(sums_[cell * program_.sums + output]);
  }
  return slab;
}

template class Accumulator<double>;
template class Accumulator<Precise>;

}  // namespace covey
