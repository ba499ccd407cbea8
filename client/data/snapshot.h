// A read of an owner's file: one or more read-only connections that all see the same data, until this object ends.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include "common/base/ranges.h"
#include "common/sqlite/database.h"

namespace covey {

// Which file a job reads, and within what bounds.
struct DataAccess {
  Path file;
  // Whether a column may be read. If unset, all may.
  std::function<bool(std::string_view table, std::string_view column)> may_read;
  std::stop_token cancelled;
};

class Snapshot {
 public:
  // Opens up to `readers` connections. `pooled`, if given, is attached to each under that name.
  explicit Snapshot(DataAccess access, int readers = 1, const Path& pooled = {});

  int readers() const { return Size(connections_); }
  Database& connection(int reader = 0) const { return *connections_[reader]; }

  void ThrowIfCancelled() const;

 private:
  std::unique_ptr<Database> Begin(const Path& pooled, bool wait);

  DataAccess access_;
  std::vector<std::unique_ptr<Database>> connections_;
};

// How statements name one of the owner's tables, which they call `t`, and its columns.
std::string FromSql(std::string_view table);
std::string StoredSql(std::string_view column);

}  // namespace covey
