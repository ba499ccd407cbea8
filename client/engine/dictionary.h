// Gives each value a 64-bit code, such that codes are equal when the values are. An integer is its own code; other
// values are numbered upwards from the lowest integer.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstring>
#include <limits>
#include <mutex>

#include "client/engine/key_index.h"
#include "common/model/value.h"

namespace covey {

// Short texts that wait for their codes. Each is packed into whole words, with its length in the last byte, so that
// many can be hashed, fetched and compared at once.
class PendingTexts {
 public:
  static constexpr int kMostWords = 8;

  static bool IsShort(std::string_view text) { return text.size() < kMostWords * sizeof(int64_t); }

  [[gnu::always_inline]] void Add(std::string_view text, int64_t* code) {
    const size_t whole = text.size() / sizeof(int64_t);
    const size_t rest = text.size() % sizeof(int64_t);
    Group& group = groups_[whole];
    if (group.size == group.codes.size()) group.Grow(whole + 1);
    int64_t* words = &group.words[group.size * (whole + 1)];
    group.codes[group.size++] = code;
    for (size_t i = 0; i < whole; ++i) words[i] = Word(text.data() + i * sizeof(int64_t));
    uint64_t last = 0;
    if (whole > 0) {
      last = Word(text.end() - sizeof(int64_t)) >> 8 >> 8 * (7 - rest);
    } else {
      for (size_t i = 0; i < rest; ++i) last |= uint64_t{static_cast<uint8_t>(text[i])} << 8 * i;
    }
    words[whole] = static_cast<int64_t>(last | text.size() << 56);
  }

  // Forgets those whose codes were to go here or later.
  void DropFrom(const int64_t* code) {
    for (Group& group : groups_) {
      while (group.size > 0 && group.codes[group.size - 1] >= code) --group.size;
    }
  }

 private:
  friend class Dictionary;

  struct Group {
    void Grow(size_t width) {
      codes.resize(2 * size + 64);
      words.resize(codes.size() * width);
    }

    size_t size = 0;
    std::vector<int64_t> words;
    std::vector<int64_t*> codes;
  };

  static uint64_t Word(const char* bytes) {
    uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof(word));
    return word;
  }

  std::array<Group, kMostWords> groups_;  // By the number of words.
  Indices ids_;
};

class Dictionary {
 public:
  // The code of NULL.
  static constexpr int64_t kNothing = std::numeric_limits<int64_t>::min();

  static bool IsOwnCode(int64_t integer) { return integer > kNothing + (int64_t{1} << 40); }

  // Any number of threads may call these. A short text is to go always through the one or always through the other.
  int64_t Code(sqlite3_value* value);
  void CodeAll(PendingTexts& texts);

  v1::Value Decode(int64_t code) const;

  // From now on, a new value gets kNothing, and no lock is taken. No other thread may be using the dictionary.
  void Freeze() { frozen_ = true; }

 private:
  using Codes = absl::flat_hash_map<std::string, int64_t>;
  struct ShortTexts {
    KeyIndex index;
    std::vector<int64_t> codes = {};  // Ascending.
  };

  std::unique_lock<std::mutex> LockUnlessFrozen() const {
    return frozen_ ? std::unique_lock<std::mutex>() : std::unique_lock(mutex_);
  }
  int64_t Look(Codes& codes, std::string_view bytes, sqlite3_value* value);

  bool frozen_ = false;
  mutable std::mutex mutex_;  // Guards those below, until it is frozen.
  int64_t last_code_ = kNothing;
  std::vector<ShortTexts> short_texts_ =
      Map(Iota(PendingTexts::kMostWords), [](int i) { return ShortTexts{KeyIndex(i + 1)}; });
  Codes texts_;
  Codes others_;  // By their serialised Value.
  absl::flat_hash_map<int64_t, v1::Value> values_;
};

}  // namespace covey
