// An owner's file, which a running application may be writing. Nothing here creates a file next to it.
#pragma once

#include <array>
#include <memory>

#include "common/sqlite/database.h"

namespace covey {

// What the file system tells of a file's state; all zero for one that is absent or empty.
struct FileStamp {
  explicit FileStamp(const char* path);
  bool operator==(const FileStamp&) const = default;

  double modified = 0;  // In Unix seconds.
  int64_t size = 0;
  std::array<int64_t, 2> identity{};
};

class LiveFile {
 public:
  explicit LiveFile(const Path& path);

  // Whether it is in WAL mode, and whether it then has a log, as it does while its application has it open.
  bool UsesLog() const;
  bool HasLog() const;

  // Takes SQLite's usual locks. In WAL mode its first read fails with SQLITE_CANTOPEN if the log is gone.
  std::unique_ptr<Database> OpenLocking() const;
  // Takes no lock and ignores any log, so what it reads is right only if the file is unchanged afterwards.
  static std::unique_ptr<Database> OpenUnlocked(const Path& path);

  // Differs after any write to the file itself, provided that the file was settled.
  using State = std::pair<FileStamp, std::string>;
  State Now() const;
  // Whether the last write is so long ago that another would get a later time.
  static bool IsSettled(const State& state);

  // Whether another file has taken its name.
  bool HasMoved() const;
  // Returns false if `give_up` says so before the copy is whole.
  bool CopyTo(const Path& copy, const std::function<bool()>& give_up) const;

 private:
  // Through SQLite's descriptor, since closing another would drop this process's locks on the file.
  std::string ReadBytes(int64_t offset, int size) const;

  Path path_;
  std::unique_ptr<Database> raw_;
};

}  // namespace covey
