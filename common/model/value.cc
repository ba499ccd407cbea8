#include "common/model/value.h"

#include <absl/strings/escaping.h>
#include <sqlite3.h>

#include <cmath>
#include <tuple>

#include "common/base/quoting.h"
#include "common/sqlite/database.h"

namespace covey {

v1::Value IntegerValue(int64_t integer) {
  v1::Value value;
  value.set_integer(integer);
  return value;
}

v1::Value NumberValue(double number) {
  if (number == std::trunc(number) && number >= -0x1p63 && number < 0x1p63) {
    return IntegerValue(static_cast<int64_t>(number));
  }
  v1::Value value;
  value.set_real(number);
  return value;
}

v1::Value TextValue(std::string_view text) {
  v1::Value value;
  value.set_text(std::string(text));
  return value;
}

v1::Value ValueOf(sqlite3_value* value) {
  v1::Value result;
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
      return IntegerValue(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
      return NumberValue(sqlite3_value_double(value));
    case SQLITE_TEXT:
      return TextValue(BytesOf(value));
    case SQLITE_BLOB:
      result.set_blob(std::string(BytesOf(value)));
      return result;
    default:
      return result;
  }
}

v1::Value ValueOf(const Statement& row, int column) { return ValueOf(sqlite3_column_value(row.handle(), column)); }

v1::Content ContentOf(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) return v1::CONTENT_NUMBERS;
  std::string_view text = BytesOf(value);
  if (text.empty()) return v1::CONTENT_NOTHING;
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const bool leading_zero = text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
  if (sqlite3_value_numeric_type(value) == type) return v1::CONTENT_WORDS;
  return leading_zero ? v1::CONTENT_CODES : v1::CONTENT_NUMBERS_AS_TEXT;
}

void BindValue(Statement& statement, int index, const v1::Value& value) {
  switch (value.kind_case()) {
    case v1::Value::kInteger:
      return statement.Bind(index, value.integer());
    case v1::Value::kReal:
      return statement.Bind(index, value.real());
    case v1::Value::kText:
      return statement.Bind(index, value.text());
    case v1::Value::kBlob:
      return statement.Bind(index, Blob{value.blob()});
    default:
      return statement.Bind(index, nullptr);
  }
}

bool ValueOrder::operator()(const v1::Value& a, const v1::Value& b) const {
  const auto key = [](const v1::Value& value) {
    // A long double holds every 64-bit integer exactly.
    const long double number = value.has_integer() ? static_cast<long double>(value.integer()) : value.real();
    const std::string_view bytes = value.has_text() ? value.text() : value.blob();
    return std::tuple(value.has_real() ? v1::Value::kInteger : value.kind_case(), number, bytes);
  };
  return key(a) < key(b);
}

std::string ValueName(const v1::Value& value) {
  if (value.has_real()) return fmt::format("{}", value.real());
  return value.has_text() ? value.text() : ValueSql(value);
}

std::string RealSql(double number) {
  if (std::isinf(number)) return number > 0 ? "9e999" : "(-9e999)";
  return fmt::format(fmt::runtime(std::signbit(number) ? "({:#})" : "{:#}"), number);
}

std::string ValueSql(const v1::Value& value) {
  switch (value.kind_case()) {
    case v1::Value::kInteger:
      return std::to_string(value.integer());
    case v1::Value::kReal:
      return RealSql(value.real());
    case v1::Value::kText:
      // A NUL would end the statement.
      if (value.text().find('\0') == std::string::npos) return SqlText(value.text());
      return "CAST(x'" + absl::BytesToHexString(value.text()) + "' AS TEXT)";
    case v1::Value::kBlob:
      return "x'" + absl::BytesToHexString(value.blob()) + "'";
    default:
      return "NULL";
  }
}

}  // namespace covey
