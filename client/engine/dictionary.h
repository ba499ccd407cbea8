// Gives each value a 64-bit code, such that codes are equal when the values are. An integer is its own code; other
// values are numbered upwards from the lowest integer.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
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

  void Add(std::string_view text, int64_t* code) {
    const size_t words = text.size() / sizeof(int64_t) + 1;
    Group& group = groups_[words - 1];
    const size_t start = group.codes.size() * words;
    if (group.words.size() < start + words) group.words.resize(2 * (start + words));
    group.words[start + words - 1] = 0;
    auto* bytes = reinterpret_cast<char*>(&group.words[start]);
    std::copy(text.begin(), text.end(), bytes);
    bytes[words * sizeof(int64_t) - 1] = static_cast<char>(text.size());
    group.codes.push_back(code);
  }

  // Forgets those whose codes were to go here or later.
  void DropFrom(const int64_t* code) {
    for (Group& group : groups_) {
      while (!group.codes.empty() && group.codes.back() >= code) group.codes.pop_back();
    }
  }

 private:
  friend class Dictionary;

  struct Group {
    std::vector<int64_t> words;
    std::vector<int64_t*> codes;
  };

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
