// A CSV file's rows, which can be read more than once, as a stream, even if they came from a pipe.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <span>

#include "common/base/files.h"

namespace covey {

using Cell = std::string_view;
using Row = std::span<const Cell>;

struct CsvDialect {
  char delimiter;
  // Takes a quote inside a cell, as in 5" disk, for text. A stray quote could then join two rows in silence, so no
  // cell may span lines.
  bool lenient = false;
};

class CsvFile {
 public:
  // Copies the file, or standard input for "-", to a temporary one in UTF-8.
  CsvFile(const Path& path, const std::string& encoding);

  const std::string& name() const { return name_; }

  // Visits each row that has a cell that is not empty, with the line on which it starts, until `visit` returns false.
  // Cells come without the spaces around them. Returns the line of a misplaced quote, or 0 if there is none.
  int64_t ForEachRow(CsvDialect dialect, const std::function<bool(int64_t line, Row)>& visit) const;

 private:
  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy_;
};

// Without spaces, of the no-break kinds too.
Cell Trimmed(Cell cell);

}  // namespace covey
