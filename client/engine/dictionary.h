// Gives each value a 64-bit code, such that codes are equal when the values are. An integer is its own code; other
// values are numbered upwards from the lowest integer.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/synchronization/mutex.h>

#include <limits>

#include "common/model/value.h"

namespace covey {

class Dictionary {
 public:
  // The code of NULL.
  static constexpr int64_t kNothing = std::numeric_limits<int64_t>::min();

  static bool IsOwnCode(int64_t integer) { return integer > kNothing + (int64_t{1} << 40); }

  // Any number of threads may call these.
  int64_t Code(sqlite3_value* value);
  v1::Value Decode(int64_t code) const;

  // From now on, a new value gets kNothing, and Code takes no lock. No other thread may be using the dictionary.
  void Freeze() { frozen_ = true; }

 private:
  using Codes = absl::flat_hash_map<std::string, int64_t>;
  int64_t Look(Codes& codes, std::string_view bytes, sqlite3_value* value) ABSL_NO_THREAD_SAFETY_ANALYSIS;

  bool frozen_ = false;
  mutable absl::Mutex mutex_;
  Codes texts_;   // Under mutex_ until frozen.
  Codes others_;  // The same; by their serialised Value.
  std::vector<v1::Value> values_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace covey
