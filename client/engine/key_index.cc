#include "client/engine/key_index.h"

#include <array>

#include "common/base/limits.h"

namespace covey {

int KeyIndex::Add(int& slot, const int64_t* key) {
  keys_.insert(keys_.end(), key, key + width_);
  slot = size_++;
  if (3 * static_cast<size_t>(size_) > slots_.size()) {
    slots_.assign(2 * slots_.size(), kAbsent);
    --shift_;
    for (int id = 0; id < size_; ++id) {
      size_t free = Home(width_, Stored{this->key(id)});
      while (slots_[free] != kAbsent) free = (free + 1) & (slots_.size() - 1);
      slots_[free] = id;
    }
  }
  return size_ - 1;
}

void KeyIndex::Seal() {
  if (size_ == 0) return;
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
    if (spread >= most / cells) return;
    grid.push_back({static_cast<uint64_t>(low), spread + 1});
    cells *= spread + 1;
  }
  if (grid.empty()) return;
  grid_ = std::move(grid);
  slots_.assign(cells, kAbsent);
  for (int id = 0; id < size_; ++id) {
    uint64_t cell = 0;
    for (int i = 0; i < width_; ++i) cell = cell * grid_[i].size + (key(id)[i] - grid_[i].first);
    slots_[cell] = id;
  }
}

// One key at a time, which keeps each loop's few values in registers.
void KeyIndex::FindInGrid(const Tuples& tuples, std::span<int> ids) const {
  std::ranges::fill(ids, 0);
  for (int i = 0; i < width_; ++i) {
    const auto [first, size] = grid_[i];
    const int64_t* code = tuples.codes + tuples.places[i];
    for (const ptrdiff_t stride = tuples.stride; int& cell : ids) {
      const uint64_t offset = *code - first;
      cell = offset < size && cell != kAbsent ? static_cast<int>(cell * size + offset) : kAbsent;
      code += stride;
    }
  }
  for (const int* slots = slots_.data(); int& id : ids) id = id == kAbsent ? kAbsent : slots[id];
}

bool KeyIndex::FindAll(const Tuples& tuples, std::span<int> ids) const {
  grid_.empty() ? FindByHash(tuples, ids) : FindInGrid(tuples, ids);
  return std::reduce(ids.begin(), ids.end(), 0, std::bit_or()) != kAbsent;
}

void KeyIndex::FindByHash(const Tuples& tuples, std::span<int> ids) const {
  // The usual widths get loops of their own, which the compiler unrolls.
  const auto find = [&](auto width) {
    const int* places = tuples.places.data();
    const auto tuple = [&](size_t r) {
      return [=, row = tuples.codes + r * tuples.stride](int i) { return row[places[i]]; };
    };
    // In three sweeps, so that the cache misses of each overlap.
    for (size_t r = 0; r < ids.size(); ++r) {
      ids[r] = static_cast<int>(Home(width, tuple(r)));
      __builtin_prefetch(&slots_[ids[r]]);
    }
    for (const int home : ids) __builtin_prefetch(key(std::max(slots_[home], 0)));
    for (size_t r = 0; r < ids.size(); ++r) ids[r] = slots_[Probe(width, tuple(r), ids[r])];
  };
  width_ == 1   ? find(std::integral_constant<int, 1>())
  : width_ == 2 ? find(std::integral_constant<int, 2>())
                : find(width_);
}

}  // namespace covey
