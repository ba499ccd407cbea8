// Numbers tuples of 64-bit codes 0, 1, 2 ... in the order in which they are first seen.
#pragma once

#include <cstdint>
#include <span>

#include "common/base/large_vector.h"
#include "common/base/ranges.h"

namespace covey {

// Tuples that lie within rows: the r-th is codes[r * stride + place] for each of `places`.
struct Tuples {
  const int64_t* codes;
  int stride;
  std::span<const int> places;
};

class KeyIndex {
 public:
  static constexpr int kAbsent = -1;

  // An index that is searched only after Seal needs no hashing for as long as its keys ascend, as a table's often do.
  enum class Searched { kAnyTime, kOnceSealed };

  explicit KeyIndex(int width, Searched searched = Searched::kAnyTime)
      : width_(width), slots_(searched == Searched::kAnyTime ? 16 : 0, kAbsent) {}

  int size() const { return size_; }
  const int64_t* key(int id) const { return keys_.data() + static_cast<size_t>(id) * width_; }
  std::span<const int64_t> keys() const { return keys_; }

  void Reserve(size_t keys);
  int Insert(const int64_t* key);
  // Passes over each tuple whose id is given as kAbsent.
  void InsertAll(const Tuples& tuples, std::span<int> ids);

  // Ends insertion. Keys that fill much of their range, as ids usually do, are then found without hashing.
  void Seal();

  // Returns whether none is absent.
  bool FindAll(const Tuples& tuples, std::span<int> ids) const;

 private:
  struct Range {
    uint64_t first;
    uint64_t size;
  };

  // Below, a key is a function that gives its i-th code.
  struct Stored {
    int64_t operator()(int i) const { return codes[i]; }
    const int64_t* codes;
  };

  bool Matches(auto width, int id, auto key) const {
    const int64_t* stored = keys_.data() + static_cast<size_t>(id) * width;
    for (int i = 0; i < width; ++i) {
      if (stored[i] != key(i)) return false;
    }
    return true;
  }
  size_t Home(auto width, auto key) const {
    uint64_t hash = 0;
    for (int i = 0; i < width; ++i) {
      const __uint128_t product = __uint128_t{hash ^ static_cast<uint64_t>(key(i))} * 0x9E3779B97F4A7C15U;
      hash = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
    }
    return hash * 0xD6E8FEB86659FD93U >> shift_;
  }
  // The slot that holds the key, or the empty one where it belongs.
  size_t Probe(auto width, auto key, size_t slot) const {
    while (slots_[slot] != kAbsent && !Matches(width, slots_[slot], key)) slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }
  void GrowSlots(size_t keys);
  // Calls `run` with the width, and with a function that gives the r-th of these keys.
  void WithKeys(const Tuples& tuples, auto run) const;
  int Insert(auto width, auto key);
  bool SealAsGrid();
  void FindByHash(const Tuples& tuples, std::span<int> ids) const;
  void FindInGrid(const Tuples& tuples, std::span<int> ids) const;

  int width_;
  int size_ = 0;
  int last_ = 0;
  size_t reserved_ = 0;
  int shift_ = 60;
  LargeVector<int64_t> keys_;
  LargeVector<int> slots_;   // Empty for as long as ascending keys need none.
  std::vector<Range> grid_;  // If set, `slots_` is an array over these ranges, or empty if each cell is its own id.
};

[[gnu::always_inline]] inline int KeyIndex::Insert(auto width, auto key) {
  // Rows are often grouped by their key.
  if (size_ > 0 && Matches(width, last_, key)) return last_;
  // While there are no slots, the keys ascend, and `last_` is the greatest.
  if (slots_.empty() && size_ > 0) {
    const int64_t* greatest = this->key(last_);
    int i = 0;
    while (greatest[i] == key(i)) ++i;
    if (greatest[i] > key(i)) GrowSlots(std::max<size_t>(size_, reserved_));
  }
  if (!slots_.empty()) {
    int& slot = slots_[Probe(width, key, Home(width, key))];
    if (slot != kAbsent) return last_ = slot;
    slot = size_;
  }
  for (int i = 0; i < width; ++i) keys_.push_back(key(i));
  last_ = size_++;
  if (!slots_.empty()) GrowSlots(size_);
  return last_;
}

inline int KeyIndex::Insert(const int64_t* key) { return Insert(width_, Stored{key}); }

}  // namespace covey
