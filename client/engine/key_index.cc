#include "client/engine/key_index.h"

#include <bit>

namespace covey {

void KeyIndex::GrowSlots(size_t keys) {
  if (3 * keys <= slots_.size()) return;
  slots_.assign(std::bit_ceil(3 * keys), kAbsent);
  shift_ = 64 - std::countr_zero(slots_.size());
  for (int id = 0; id < size_; ++id) {
    size_t free = Home(width_, Stored{key(id)});
    while (slots_[free] != kAbsent) free = (free + 1) & (slots_.size() - 1);
    slots_[free] = id;
  }
}

void KeyIndex::Reserve(size_t keys) {
  keys_.reserve(keys * width_);
  reserved_ = keys;
  if (!slots_.empty()) GrowSlots(keys);
}

// The usual widths get loops of their own, which the compiler unrolls.
void KeyIndex::WithKeys(const Tuples& tuples, auto run) const {
  const auto tuple = [codes = tuples.codes, stride = tuples.stride, places = tuples.places.data()](size_t r) {
    return [places, row = codes + r * stride](int i) { return row[places[i]]; };
  };
  width_ == 1   ? run(std::integral_constant<int, 1>(), tuple)
  : width_ == 2 ? run(std::integral_constant<int, 2>(), tuple)
                : run(width_, tuple);
}

void KeyIndex::InsertAll(const Tuples& tuples, std::span<int> ids) {
  WithKeys(tuples, [&](auto width, auto tuple) {
    if (slots_.size() >= 1 << 16) {
      for (size_t r = 0; r < ids.size(); ++r) __builtin_prefetch(&slots_[Home(width, tuple(r))]);
    }
    for (size_t r = 0; r < ids.size(); ++r) {
      if (ids[r] != kAbsent) ids[r] = Insert(width, tuple(r));
    }
  });
}

void KeyIndex::Seal() {
  if (!SealAsGrid()) GrowSlots(std::max(size_, 1));
}

bool KeyIndex::SealAsGrid() {
  if (size_ == 0 || width_ == 0) return false;
  const uint64_t most = std::min<uint64_t>(8 * static_cast<uint64_t>(size_) + 4096, 1 << 30);
  std::vector<Range> grid;
  uint64_t cells = 1;
  for (int i = 0; i < width_; ++i) {
    int64_t low = key(0)[i];
    int64_t high = low;
    for (int id = 1; id < size_; ++id) {
      low = std::min(low, key(id)[i]);
      high = std::max(high, key(id)[i]);
    }
    const uint64_t spread = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
    if (spread >= most / cells) return false;
    grid.push_back({static_cast<uint64_t>(low), spread + 1});
    cells *= spread + 1;
  }
  grid_ = std::move(grid);
  if (slots_.empty() && cells == size_) return true;
  slots_.assign(cells, kAbsent);
  for (int id = 0; id < size_; ++id) {
    uint64_t cell = 0;
    for (int i = 0; i < width_; ++i) cell = cell * grid_[i].size + (key(id)[i] - grid_[i].first);
    slots_[cell] = id;
  }
  return true;
}

// One key at a time, which keeps each loop's few values in registers.
void KeyIndex::FindInGrid(const Tuples& tuples, std::span<int> ids) const {
  const auto sweep = [&](int i, auto is_first, auto looks_up) {
    const auto [first, size] = grid_[i];
    const int64_t* code = tuples.codes + tuples.places[i];
    const int* slots = slots_.data();
    for (const ptrdiff_t stride = tuples.stride; int& id : ids) {
      const uint64_t offset = *code - first;
      const uint64_t cell = is_first ? offset : id * size + offset;
      id = offset >= size || (!is_first && id == kAbsent) ? kAbsent : looks_up ? slots[cell] : static_cast<int>(cell);
      code += stride;
    }
  };
  for (int i = 0; i < width_; ++i) {
    const auto with = [&](auto looks_up) {
      i == 0 ? sweep(i, std::true_type(), looks_up) : sweep(i, std::false_type(), looks_up);
    };
    i + 1 == width_ && !slots_.empty() ? with(std::true_type()) : with(std::false_type());
  }
}

bool KeyIndex::FindAll(const Tuples& tuples, std::span<int> ids) const {
  grid_.empty() ? FindByHash(tuples, ids) : FindInGrid(tuples, ids);
  return std::reduce(ids.begin(), ids.end(), 0, std::bit_or()) != kAbsent;
}

void KeyIndex::FindByHash(const Tuples& tuples, std::span<int> ids) const {
  WithKeys(tuples, [&](auto width, auto tuple) {
    // In three sweeps, so that the cache misses of each overlap.
    for (size_t r = 0; r < ids.size(); ++r) {
      ids[r] = static_cast<int>(Home(width, tuple(r)));
      __builtin_prefetch(&slots_[ids[r]]);
    }
    for (const int home : ids) __builtin_prefetch(key(std::max(slots_[home], 0)));
    for (size_t r = 0; r < ids.size(); ++r) ids[r] = slots_[Probe(width, tuple(r), ids[r])];
  });
}

}  // namespace covey
