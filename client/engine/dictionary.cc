#include "client/engine/dictionary.h"

#include <sqlite3.h>

#include "common/sqlite/database.h"

namespace covey {

int64_t Dictionary::Code(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_TEXT) return Look(texts_, BytesOf(value), value);
  if (type == SQLITE_NULL) return kNothing;
  const v1::Value other = ValueOf(value);
  if (other.has_integer() && IsOwnCode(other.integer())) return other.integer();
  return Look(others_, other.SerializeAsString(), value);
}

int64_t Dictionary::Look(Codes& codes, std::string_view bytes, sqlite3_value* value) {
  const absl::MutexLockMaybe lock(frozen_ ? nullptr : &mutex_);
  const auto found = codes.find(absl::string_view(bytes.data(), bytes.size()));
  if (found != codes.end()) return found->second;
  if (frozen_) return kNothing;
  const int64_t code = kNothing + 1 + std::ssize(values_);
  codes.emplace(std::string(bytes), code);
  values_.push_back(ValueOf(value));
  return code;
}

v1::Value Dictionary::Decode(int64_t code) const {
  if (IsOwnCode(code)) return IntegerValue(code);
  const absl::MutexLock lock(&mutex_);
  return code == kNothing ? v1::Value() : values_[code - kNothing - 1];
}

}  // namespace covey
