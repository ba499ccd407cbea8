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
  const auto lock = LockUnlessFrozen();
  const auto found = codes.find(absl::string_view(bytes.data(), bytes.size()));
  if (found != codes.end()) return found->second;
  if (frozen_) return kNothing;
  const int64_t code = ++last_code_;
  codes.emplace(std::string(bytes), code);
  values_[code] = ValueOf(value);
  return code;
}

void Dictionary::CodeAll(PendingTexts& texts) {
  const auto lock = LockUnlessFrozen();
  for (int words = 1; words <= PendingTexts::kMostWords; ++words) {
    PendingTexts::Group& group = texts.groups_[words - 1];
    if (group.size == 0) continue;
    auto& [index, codes] = short_texts_[words - 1];
    Indices& ids = texts.ids_;
    ids.resize(std::exchange(group.size, 0));
    if (!index.FindAll({group.words.data(), words, Iota(words)}, ids) && !frozen_) {
      for (size_t i = 0; i < ids.size(); ++i) {
        if (ids[i] == KeyIndex::kAbsent) ids[i] = index.Insert(&group.words[i * words]);
        if (ids[i] == Size(codes)) codes.push_back(++last_code_);
      }
    }
    int64_t* const* to = group.codes.data();
    for (const int64_t* known = codes.data(); const int id : ids)
      **to++ = id == KeyIndex::kAbsent ? kNothing : known[id];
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
