// Values as SQLite stores them: literals, keys and the levels of categories.
#pragma once

#include <string>
#include <string_view>

#include "covey/v1/link.pb.h"

struct sqlite3_value;

namespace covey {

class Statement;

v1::Value IntegerValue(int64_t integer);
// 4.0 gives the integer 4.
v1::Value NumberValue(double number);
v1::Value TextValue(std::string_view text);
v1::Value ValueOf(sqlite3_value* value);
v1::Value ValueOf(const Statement& row, int column);
// Text that is a number is converted in place.
v1::Content ContentOf(sqlite3_value* value);
void BindValue(Statement& statement, int index, const v1::Value& value);

inline bool IsNull(const v1::Value& value) { return value.kind_case() == v1::Value::KIND_NOT_SET; }

// SQLite's order: NULL, numbers by value, then text and blobs by their bytes.
struct ValueOrder {
  bool operator()(const v1::Value& a, const v1::Value& b) const;
};

// As a report shows it.
std::string ValueName(const v1::Value& value);
std::string ValueSql(const v1::Value& value);
// A literal that SQLite reads as a floating-point number.
std::string RealSql(double number);

}  // namespace covey
