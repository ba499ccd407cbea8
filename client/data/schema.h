// What an owner's tables are like: their columns, what those hold, and how SQLite compares them.
#pragma once

#include <optional>
#include <span>

#include "common/sqlite/database.h"
#include "covey/v1/link.pb.h"

namespace covey {

// Every table and view in the file.
v1::Catalog ReadCatalog(const Path& file);
v1::Catalog::Entry ReadEntry(Database& database, const std::string& table);

// Sets the affinities alone.
std::vector<v1::Comparison> ReadAffinities(Database& database, const std::string& table,
                                           std::span<const std::string> columns);

v1::Comparison::Collation ReadCollation(Database& database, const std::string& table, const std::string& column);

// Reads no further than it must: a column that stores one number is a number column, whatever else it holds.
std::vector<v1::Content> ReadContents(Database& database, const std::string& table,
                                      std::span<const std::string> columns,
                                      std::span<const v1::Comparison> comparisons);

struct Rowids {
  std::string sql;
  int64_t first;
  int64_t last;
  std::vector<std::string> columns = {};  // As statements name them, in the order in which a row stores them.
  bool ascend = true;                     // As a scan meets them, which a virtual table does not promise.

  double Span() const { return static_cast<double>(last) - static_cast<double>(first) + 1; }
};

// Nothing for a view or a WITHOUT ROWID table, or if the rowid is a column that may not be read.
std::optional<Rowids> ReadRowids(Database& database, const std::string& table);

// The numbers that each expression gives in the first few rows.
std::vector<std::vector<double>> SampleNumbers(Database& database, const std::string& from,
                                               std::span<const std::string> expressions);

}  // namespace covey
