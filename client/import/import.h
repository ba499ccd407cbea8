// Loads a CSV or TSV file into a table. It reads the file twice: to learn what each column holds, and to write it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/files.h"

namespace covey {

// What is left empty is worked out from the file.
struct ImportOptions {
  std::string table;
  bool append = false;
  bool replace = false;

  std::string encoding = "UTF-8";
  std::string delimiter;
  std::optional<int> skip;                        // Lines above the header.
  std::vector<std::string> columns;               // For a file with no header.
  std::string decimal;                            // "point" or "comma".
  std::string dates;                              // "dmy" or "mdy".
  std::string totals;                             // "keep", "drop" or "sums".
  std::vector<std::string> missing;               // COLUMN=VALUE.
  std::vector<std::string> text;                  // Columns to keep as they are written.
  std::optional<std::vector<std::string>> typed;  // If set, all others are kept so.
  bool is_scratch = false;                        // The database is temporary, so nothing waits for the disk.
};

struct Imported {
  struct Column {
    std::string name;
    std::string type;
    int64_t gaps;
    std::string remark;
  };

  std::string table;
  int64_t rows = 0;
  std::vector<Column> columns = {};
  std::vector<std::string> notes = {};
};

// Changes the database in one transaction, or not at all.
Imported Import(const Path& file, const Path& database, const ImportOptions& options);

}  // namespace covey
