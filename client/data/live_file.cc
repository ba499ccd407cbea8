#include "client/data/live_file.h"

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "common/base/clock.h"

namespace covey {
namespace {

// SQLite's usual file system, except that it never creates a log: one that belonged to this user could lock the
// application out.
const char* VfsThatCreatesNoLog() {
  static sqlite3_vfs* const kUsual = sqlite3_vfs_find(nullptr);
  static sqlite3_vfs vfs = *kUsual;
  [[maybe_unused]] static const int kRegistered = [] {
    vfs.zName = "covey";
    vfs.xOpen = [](sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* given) {
      return kUsual->xOpen(kUsual, name, file, (flags & SQLITE_OPEN_WAL) != 0 ? flags & ~SQLITE_OPEN_CREATE : flags,
                           given);
    };
    return sqlite3_vfs_register(&vfs, 0);
  }();
  return vfs.zName;
}

bool Exists(const Path& path, const char* suffix) {
  return std::filesystem::exists(std::filesystem::weakly_canonical(path) += suffix);
}

}  // namespace

FileStamp::FileStamp(const char* path) {
  struct stat status {};
  if (stat(path, &status) != 0 || status.st_size == 0) return;
  modified = static_cast<double>(status.st_mtim.tv_sec) + 1e-9 * static_cast<double>(status.st_mtim.tv_nsec);
  size = status.st_size;
  identity = {status.st_mtim.tv_nsec, static_cast<int64_t>(status.st_ino)};
}

LiveFile::LiveFile(const Path& path) : path_(path), raw_(OpenUnlocked(path)) {}

std::unique_ptr<Database> LiveFile::OpenUnlocked(const Path& path) {
  return std::make_unique<Database>(path, Database::Access::kRead, "immutable=1");
}

std::unique_ptr<Database> LiveFile::OpenLocking() const {
  // A log that was copied without its index needs a new one, which is harmless only if the file is this user's.
  struct stat status {};
  const bool may_index =
      HasLog() && !Exists(path_, "-shm") && stat(path_.c_str(), &status) == 0 && status.st_uid == geteuid();
  return std::make_unique<Database>(path_, Database::Access::kRead,
                                    fmt::format("vfs={}&readonly_shm={:d}", VfsThatCreatesNoLog(), !may_index));
}

std::string LiveFile::ReadBytes(int64_t offset, int size) const {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(raw_->handle(), "main", SQLITE_FCNTL_FILE_POINTER, &file);
  std::string bytes(size, '\0');
  const int code = file->pMethods->xRead(file, bytes.data(), size, offset);
  if (code != SQLITE_OK && code != SQLITE_IOERR_SHORT_READ) FailOn("read", path_);
  return bytes;
}

// The header has the format's version at byte 18, and a count of commits at 24.
bool LiveFile::UsesLog() const { return ReadBytes(18, 1)[0] == 2; }

bool LiveFile::HasLog() const { return Exists(path_, "-wal"); }

LiveFile::State LiveFile::Now() const { return {FileStamp(path_.c_str()), ReadBytes(18, 10)}; }

bool LiveFile::IsSettled(const State& state) { return std::abs(UnixTime() - state.first.modified) > 0.025; }

bool LiveFile::HasMoved() const {
  int moved = 0;
  sqlite3_file_control(raw_->handle(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

bool LiveFile::CopyTo(const Path& copy, const std::function<bool()>& give_up) const {
  constexpr int64_t kChunk = 1 << 16;
  std::ofstream out(copy, std::ios::binary);
  const int64_t size = FileStamp(path_.c_str()).size;
  for (int64_t offset = 0; offset < size; offset += kChunk) {
    if (give_up()) return false;
    out << ReadBytes(offset, static_cast<int>(std::min(kChunk, size - offset)));
  }
  if (!out.flush()) FailOn("make a private copy of", path_);
  return true;
}

}  // namespace covey
