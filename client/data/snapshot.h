// A read of an owner's file: read-only connections that all see the same data. The file's application comes first.
//
//   - In WAL mode with a log, readers hold up no writer, so this is an ordinary read.
//   - Otherwise the file is read with no lock, and the read counts only if the file is then unchanged.
//   - If it is being written in rollback mode, it is locked for under a second: to finish a brief read, or else to make
//     a private copy.
#pragma once

#include <optional>
#include <stop_token>

#include "client/data/live_file.h"
#include "common/base/clock.h"
#include "common/base/ranges.h"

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
  struct Options {
    int readers = 1;          // The most connections that are wanted.
    int64_t small_bytes = 0;  // One is enough if it is known that there is less than this to read.
    Path pooled = {};         // A file to attach to each under that name.
    bool brief = false;       // The read spends its time within SQLite, and is likely to be short.
  };

  // Calls `read`, and again if the file changed under it.
  static void Read(const DataAccess& access, const Options& options, const std::function<void(const Snapshot&)>& read);

  int readers() const { return Size(connections_); }
  Database& connection(int reader = 0) const { return *connections_[reader]; }
  // If the job is cancelled, or the process is out of memory.
  void ThrowIfStopped() const;

 private:
  class Attempts;

  Snapshot(const DataAccess& access, const Options& options) : access_(access), options_(options) {}

  void Begin(std::unique_ptr<Database> database);
  bool IsOverdue() const { return Clock::now() > deadline_; }

  const DataAccess& access_;
  const Options& options_;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::vector<std::unique_ptr<Database>> connections_;
};

// A brief read on one connection, which returns what `read` does.
template <class Read>
auto ReadData(const DataAccess& access, Read read) {
  std::optional<std::invoke_result_t<Read, Database&>> result;
  Snapshot::Read(access, {.brief = true}, [&](const Snapshot& snapshot) { result = read(snapshot.connection()); });
  return std::move(*result);
}

// How statements name one of the owner's tables, which they call `t`, and its columns.
std::string FromSql(std::string_view table);
std::string StoredSql(std::string_view column);

}  // namespace covey
