#include "client/data/schema.h"

#include <sqlite3.h>

#include <cmath>

#include "client/data/snapshot.h"
#include "common/base/names.h"
#include "common/base/quoting.h"
#include "common/base/text.h"
#include "common/model/value.h"
#include "sql/data.h"

namespace covey {
namespace {

constexpr int kSampleRows = 101;

std::string SelectSql(const std::string& table, std::span<const std::string> columns) {
  return fmt::format("SELECT {} FROM {}", Join(Map(columns, StoredSql), ", "), FromSql(table));
}

}  // namespace

v1::Catalog::Entry ReadEntry(Database& database, const std::string& table) {
  v1::Catalog::Entry entry;
  entry.set_name(table);
  try {
    const Statement all = database.Prepare("SELECT * FROM " + FromSql(table));
    for (int c = 0; c < sqlite3_column_count(all.handle()); ++c) {
      const char* type = sqlite3_column_decltype(all.handle(), c);
      entry.add_columns(sqlite3_column_name(all.handle(), c));
      entry.add_types(type != nullptr ? type : "");
    }
  } catch (const SqliteError& error) {
    if (error.code() != SQLITE_ERROR) throw;
    entry.set_unreadable(error.what());
  }
  return entry;
}

v1::Catalog ReadCatalog(const Path& file) {
  return ReadData({file}, [](Database& database) {
    v1::Catalog catalog;
    for (Statement names = database.Query(sql::data::kTables); names.Step();)
      *catalog.add_tables() = ReadEntry(database, names.Text(0));
    return catalog;
  });
}

std::vector<v1::Comparison> ReadAffinities(Database& database, const std::string& table,
                                           std::span<const std::string> columns) {
  // A table made from a SELECT declares each column by its affinity, which no other interface tells for a view.
  const std::string select = SelectSql(table, columns);
  database.Execute("DROP TABLE IF EXISTS temp.covey_types; CREATE TEMP TABLE covey_types AS " + select + " LIMIT 0");
  const Statement copy = database.Prepare("SELECT * FROM temp.covey_types");
  const Statement original = database.Prepare(select);
  std::vector<v1::Comparison> comparisons(columns.size());
  for (int c = 0; c < Size(columns); ++c) {
    const char* type = sqlite3_column_decltype(copy.handle(), c);
    if (type != nullptr && *type != '\0') {
      comparisons[c].set_affinity(SameName(type, "TEXT") ? v1::Comparison::AFFINITY_TEXT
                                                         : v1::Comparison::AFFINITY_NUMERIC);
    } else if (sqlite3_column_origin_name(original.handle(), c) != nullptr) {
      comparisons[c].set_affinity(v1::Comparison::AFFINITY_BLOB);
    }
  }
  return comparisons;
}

// A compound SELECT takes its collation from its first part.
v1::Comparison::Collation ReadCollation(Database& database, const std::string& table, const std::string& column) {
  const int64_t distinct = database.Integer(fmt::format(
      "SELECT count(*) FROM ({} WHERE 0 UNION VALUES ('a'), ('A'), ('a '), ('a  '))", SelectSql(table, {&column, 1})));
  if (distinct == 4) return v1::Comparison::COLLATION_BINARY;
  return distinct == 3 ? v1::Comparison::COLLATION_NOCASE : v1::Comparison::COLLATION_RTRIM;
}

std::vector<v1::Content> ReadContents(Database& database, const std::string& table,
                                      std::span<const std::string> columns,
                                      std::span<const v1::Comparison> comparisons) {
  std::vector<v1::Content> contents(columns.size(), v1::CONTENT_NOTHING);
  const auto settled = [&](int c) {
    const bool stores_no_numbers = comparisons[c].affinity() == v1::Comparison::AFFINITY_TEXT;
    return contents[c] == v1::CONTENT_NUMBERS || (contents[c] == v1::CONTENT_WORDS && stores_no_numbers);
  };
  // The first rows settle most columns, and the long read is then of the others alone.
  for (const int limit : {kSampleRows, -1}) {
    const Indices open = Filter(Iota(Size(columns)), std::not_fn(settled));
    if (open.empty()) break;
    const auto names = Map(open, [&](int c) { return columns[c]; });
    // Only a number, which sorts before any text, tells more about words. SQLite passes over other rows faster.
    const auto may_tell = Map(open, [&](int c) {
      return "+" + StoredSql(columns[c]) + (contents[c] == v1::CONTENT_WORDS ? " < '' COLLATE BINARY" : " IS NOT NULL");
    });
    const std::string filter = limit < 0 ? fmt::format(" WHERE 1 IN ({})", Join(may_tell, ", ")) : "";
    Statement rows = database.Query(SelectSql(table, names) + filter + " LIMIT ?1", limit);
    while (!std::ranges::all_of(open, settled) && rows.Step()) {
      for (int place = 0; place < Size(open); ++place) {
        if (settled(open[place])) continue;
        const v1::Content seen = ContentOf(sqlite3_column_value(rows.handle(), place));
        contents[open[place]] = seen == v1::CONTENT_NUMBERS ? seen : std::max(contents[open[place]], seen);
      }
    }
  }
  return contents;
}

std::optional<Rowids> ReadRowids(Database& database, const std::string& table) {
  if (sqlite3_table_column_metadata(database.handle(), "main", table.c_str(), "_rowid_", nullptr, nullptr, nullptr,
                                    nullptr, nullptr) != SQLITE_OK) {
    return std::nullopt;
  }
  std::vector<std::string> stored;
  // The table may have a column of its own by that name.
  for (Statement columns = database.Query("PRAGMA main.table_xinfo(" + SqlName(table) + ")"); columns.Step();) {
    if (SameName(columns.Bytes(1), "_rowid_")) return std::nullopt;
    stored.push_back(StoredSql(columns.Bytes(1)));
  }
  Statement kind = database.Query("PRAGMA main.table_list(" + SqlName(table) + ")");
  const bool is_ordinary = kind.Step() && kind.Bytes(2) == "table";
  try {
    Statement ends = database.Query(
        fmt::format("SELECT (SELECT min(t._rowid_) FROM {0}), (SELECT max(t._rowid_) FROM {0})", FromSql(table)));
    ends.Step();
    return Rowids{"t._rowid_", ends.Integer(0), ends.Integer(1), stored, is_ordinary};
  } catch (const SqliteError& error) {
    if (error.code() != SQLITE_AUTH) throw;
    return std::nullopt;
  }
}

std::vector<std::vector<double>> SampleNumbers(Database& database, const std::string& from,
                                               std::span<const std::string> expressions) {
  constexpr size_t kAtOnce = 1000;
  std::vector<std::vector<double>> samples(expressions.size());
  for (size_t first = 0; first < expressions.size(); first += kAtOnce) {
    const auto some = expressions.subspan(first, std::min(kAtOnce, expressions.size() - first));
    Statement rows = database.Query(fmt::format("SELECT {} FROM {} LIMIT {}", Join(some, ", "), from, kSampleRows));
    while (rows.Step()) {
      for (int place = 0; place < Size(some); ++place) {
        const int type = sqlite3_value_numeric_type(sqlite3_column_value(rows.handle(), place));
        if ((type == SQLITE_INTEGER || type == SQLITE_FLOAT) && std::isfinite(rows.Real(place))) {
          samples[first + place].push_back(rows.Real(place));
        }
      }
    }
  }
  return samples;
}

}  // namespace covey
