#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace covey {

// Prints numbers in full, and NaN as null.
using Json = nlohmann::ordered_json;

// A count, which is a double because a join may have more than 2^63 rows.
inline Json JsonCount(double count) { return count < 0x1p63 ? Json(static_cast<int64_t>(count)) : Json(count); }

inline void PrintJson(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace covey
