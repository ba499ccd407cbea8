// JSON, for `--json` and the dashboard.
#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace covey {

// Prints numbers in full, and NaN as null.
using Json = nlohmann::ordered_json;

// A count, which is a double because a join may have more than 2^63 rows.
inline Json JsonCount(double count) { return count < 0x1p63 ? Json(static_cast<int64_t>(count)) : Json(count); }

// Bytes that are not UTF-8 become U+FFFD. An indent of -1 gives one line.
inline std::string JsonText(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline void PrintJson(const Json& json) { fmt::print("{}\n", JsonText(json, 2)); }

}  // namespace covey
