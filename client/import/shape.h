// Finds the table in a file: its delimiter, its header, and where its rows start.
#pragma once

#include "client/import/csv_file.h"
#include "client/import/import.h"

namespace covey {

struct Shape {
  CsvDialect dialect;
  std::vector<std::string> header;  // As written; a name may be empty or repeated.
  int64_t header_line = 0;          // Rows start after it.
};

Shape FindShape(const CsvFile& file, const ImportOptions& options);

}  // namespace covey
