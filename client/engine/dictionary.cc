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
  const auto lock = frozen_ ? std::unique_lock<std::mutex>() : std::unique_lock(mutex_);
  const auto found = codes.find(absl::string_view(bytes.data(), bytes.size()));
  if (found != codes.end()) return found->second;
  if (frozen_) return kNothing;
  const int64_t code = ++last_code_;
  codes.emplace(std::string(bytes), code);
  values_[code] = ValueOf(value);
  return code;
}

void Dictionary::CodeAll(PendingTexts& texts) {
  const auto lock = frozen_ ? std::unique_lock<std::mutex>() : std::unique_lock(mutex_);
  for (int words = 1; words <= PendingTexts::kMostWords; ++words) {
    PendingTexts::Group& group = texts.groups_[words - 1];
    if (group.codes.empty()) continue;
    auto& [index, codes] = short_texts_[words - 1];
    texts.ids_.resize(group.codes.size());
    index.FindAll({group.words.data(), words, Iota(words)}, texts.ids_);
    for (size_t i = 0; int id : texts.ids_) {
      if (id == KeyIndex::kAbsent && !frozen_) id = index.Insert(&group.words[i * words]);
      if (id == Size(codes)) codes.push_back(++last_code_);
      *group.codes[i++] = id == KeyIndex::kAbsent ? kNothing : codes[id];
    }
    group.codes.clear();
  }
}

v1::Value Dictionary::Decode(int64_t code) const {
  if (IsOwnCode(code)) return IntegerValue(code);
  const std::lock_guard lock(mutex_);
  for (int words = 1; const auto& [index, codes] : short_texts_) {
    const auto found = std::ranges::lower_bound(codes, code);
    if (found != codes.end() && *found == code) {
      const auto* bytes = reinterpret_cast<const char*>(index.key(static_cast<int>(found - codes.begin())));
      return TextValue(std::string(bytes, bytes[words * sizeof(int64_t) - 1]));
    }
    ++words;
  }
  return code == kNothing ? v1::Value() : values_.at(code);
}

}  // namespace covey
