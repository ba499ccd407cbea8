#include "cli/report/scored_rows.h"

#include <fmt/compile.h>
#include <sqlite3.h>

#include <fstream>
#include <variant>

#include "cli/report/prediction.h"
#include "client/data/snapshot.h"
#include "common/base/csv.h"
#include "common/base/json.h"
#include "common/base/process.h"
#include "common/base/tandem.h"
#include "common/base/text.h"
#include "common/model/value.h"

namespace covey {
namespace {

// Row after row. Text is already written as CSV.
using Cells = std::vector<std::variant<std::monostate, int64_t, double, std::string>>;

// Returns false at the end.
bool ReadCells(Statement& rows, const Indices& columns, Cells& cells) {
  for (cells.clear(); cells.size() < 1 << 15;) {
    if (!rows.Step()) return false;
    for (const int column : columns) {
      sqlite3_value* value = sqlite3_column_value(rows.handle(), column);
      const int type = sqlite3_value_type(value);
      auto& cell = cells.emplace_back();
      if (type == SQLITE_INTEGER) cell = int64_t{sqlite3_value_int64(value)};
      if (type == SQLITE_FLOAT) cell = sqlite3_value_double(value) + 0.0;
      if (type == SQLITE_TEXT) cell = CsvText(BytesOf(value));
      if (type == SQLITE_BLOB) cell = ValueName(ValueOf(value));
    }
  }
  return true;
}

// Returns how many rows have no prediction.
double WriteRows(Statement rows, bool json, std::ostream& out) {
  const int width = sqlite3_column_count(rows.handle());
  const Indices columns = json ? Indices{width - 1} : Iota(width);
  const auto name = [&](int column) { return CsvText(sqlite3_column_name(rows.handle(), column)); };
  out << (json ? "{\"predictions\": [" : Join(Map(columns, name), ",") + "\n");
  double unscored = 0;
  std::string_view separator;
  fmt::memory_buffer text;
  const auto write = [&](const Cells& cells) {
    text.clear();
    for (int column = 0; const auto& cell : cells) {
      const bool is_prediction = ++column == Size(columns);
      const auto* real = std::get_if<double>(&cell);
      const bool is_missing = cell.index() == 0;
      unscored += is_prediction && is_missing;
      text.append(separator);
      if (json && (is_missing || (real != nullptr && std::isinf(*real)))) {
        text.append(std::string_view("null"));
      } else if (real != nullptr) {
        fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), *real);
      } else if (const auto* integer = std::get_if<int64_t>(&cell)) {
        fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), *integer);
      } else if (!is_missing) {
        text.append(std::get<std::string>(cell));
      }
      json ? void(separator = ", ") : text.push_back(is_prediction ? '\n' : ',');
      if (is_prediction) column = 0;
    }
    return out.write(text.data(), std::ssize(text)).good();
  };
  InTandem<Cells>([&](Cells& cells) { return ReadCells(rows, columns, cells); }, write);
  if (json) out << "]}\n";
  return unscored;
}

}  // namespace

// Nothing is printed until the read has ended, since it may have to be repeated, and must not wait for a pipe.
void PrintPredictions(const v1::Fit& fit, const Path& database, const std::string& table, bool json) {
  const TemporaryFolder folder;
  double unscored = 0;
  Snapshot::Read({database}, {}, [&](const Snapshot& snapshot) {
    std::ofstream out(folder / "rows", std::ios::binary);
    unscored = WriteRows(Predict(fit, snapshot.connection(), table), json, out);
    if (!out.flush()) FailOn("write the predictions in", folder.path().parent_path());
  });
  std::ifstream in(folder / "rows", std::ios::binary);
  // Removed at once, since a closed pipe ends the process.
  std::filesystem::remove_all(folder.path());
  for (std::string piece(1 << 16, '\0'); in.read(piece.data(), std::ssize(piece)).gcount() > 0;) {
    if (std::fwrite(piece.data(), 1, in.gcount(), stdout) != in.gcount()) FailOn("write", "the predictions");
  }
  if (unscored > 0) {
    LogWarning(
        fmt::format("no prediction for {}, with a gap, text in a number, a value outside a function's domain, or a "
                    "level that the fit has not seen",
                    Counted(unscored, "row")));
  }
}

}  // namespace covey
