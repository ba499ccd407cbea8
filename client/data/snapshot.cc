#include "client/data/snapshot.h"

#include <sqlite3.h>

#include <thread>

#include "common/base/quoting.h"
#include "common/base/resources.h"

namespace covey {
namespace {

int Authorize(void* context, int action, const char* table, const char* column, const char* database,
              const char* view) {
  if (action == SQLITE_ATTACH) return SQLITE_DENY;
  if (action != SQLITE_READ || database == nullptr || std::string_view(database) != "main") return SQLITE_OK;
  // A view reads whatever its owner defined it to; SQLite has already asked about the view's own columns. Covey's
  // common table expressions are reported like views, and get no such right.
  if (view != nullptr && !std::string_view(view).starts_with("covey_")) return SQLITE_OK;
  // A table of which no column is read, which may also be inside a view.
  if (*column == '\0') return SQLITE_OK;
  return static_cast<const DataAccess*>(context)->may_read(table, column) ? SQLITE_OK : SQLITE_DENY;
}

}  // namespace

// Each way of reading returns whether its read counts.
class Snapshot::Attempts {
 public:
  Attempts(const DataAccess& access, const Options& options, const std::function<void(const Snapshot&)>& read)
      : access_(access), options_(options), read_(read) {}

  void Run() {
    // Only the time between reads counts, so that a long read that comes to nothing does not use it up.
    for (int pauses = 0; pauses < 2500; ++pauses) {
      Snapshot(access_, options_).ThrowIfStopped();
      const LiveFile file(access_.file);
      if (!file.UsesLog() ? InRollbackMode(file) : file.HasLog() ? WithLog(file) : WithoutLog(file)) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    Fail(
        "{} cannot be read: it keeps changing, or has a -wal file whose -shm is missing or unreadable; open it once "
        "with its own program, or let this user read those files",
        access_.file.string());
  }

 private:
  static constexpr std::chrono::milliseconds kLongestLock{800};

  bool WithLog(const LiveFile& file) {
    Snapshot snapshot(access_, options_);
    try {
      // If one more connection sees no commit between the first reader's start and the last one's, they all agree.
      const std::unique_ptr<Database> witness = file.OpenLocking();
      const int64_t version = witness->Integer("PRAGMA data_version");
      while (snapshot.readers() < options_.readers) snapshot.Begin(file.OpenLocking());
      if (witness->Integer("PRAGMA data_version") != version) snapshot.connections_.resize(1);
    } catch (const SqliteError& error) {
      // The application was just opening or closing the file.
      if (Contains(std::array{SQLITE_CANTOPEN, SQLITE_READONLY, SQLITE_PROTOCOL}, error.code())) return false;
      throw;
    }
    read_(snapshot);
    return true;
  }

  bool WithoutLog(const LiveFile& file) {
    const LiveFile::State before = file.Now();
    if (!LiveFile::IsSettled(before) || file.HasLog()) return false;
    if (!seen_changing_) return Unlocked(file, before);
    const TemporaryFolder folder;
    return CopyIfUnchanged(file, before, folder / "copy.db") && OnCopy(folder / "copy.db");
  }

  bool InRollbackMode(const LiveFile& file) {
    std::optional<Snapshot> locked(Snapshot(access_, options_));
    try {
      locked->Begin(file.OpenLocking());
    } catch (const SqliteError& error) {
      if (error.code() != SQLITE_READONLY) throw;
      return AfterCrash(file);
    }
    locked->deadline_ = Clock::now() + kLongestLock;
    const LiveFile::State before = file.Now();
    if (!seen_changing_ && LiveFile::IsSettled(before)) {
      locked.reset();
      return Unlocked(file, before);
    }
    if (options_.brief && !std::exchange(tried_locked_, true)) {
      return CountsIf([&] { return !locked->IsOverdue(); }, [&] { read_(*locked); });
    }
    const TemporaryFolder folder;
    if (!file.CopyTo(folder / "copy.db", [&] { return locked->IsOverdue(); })) {
      Fail(
          "{} is being written, and is too large to copy without holding up its application; put it in WAL mode "
          "(PRAGMA journal_mode = WAL), or try again when it is idle",
          access_.file.string());
    }
    locked.reset();
    // The copy is of the file that was there before the lock, which may since have been replaced.
    return !file.HasMoved() && OnCopy(folder / "copy.db");
  }

  // A writer died, and left a journal that only a writer can roll back. That is done to a copy.
  bool AfterCrash(const LiveFile& file) {
    const LiveFile::State before = file.Now();
    const TemporaryFolder folder;
    std::error_code gone;
    std::filesystem::copy_file(std::filesystem::weakly_canonical(access_.file) += "-journal",
                               folder / "copy.db-journal", gone);
    if (gone || !CopyIfUnchanged(file, before, folder / "copy.db")) return false;
    Database(folder / "copy.db", Database::Access::kWrite).Execute("PRAGMA schema_version");
    return OnCopy(folder / "copy.db");
  }

  static bool CopyIfUnchanged(const LiveFile& file, const LiveFile::State& before, const Path& copy) {
    return LiveFile::IsSettled(before) && file.CopyTo(copy, [&] { return file.Now() != before; }) &&
           file.Now() == before;
  }

  bool Unlocked(const LiveFile& file, const LiveFile::State& before) {
    seen_changing_ = true;
    const auto unchanged = [&] { return file.Now() == before; };
    return CountsIf(unchanged, [&] { OnCopy(access_.file); });
  }

  bool OnCopy(const Path& path) {
    Snapshot snapshot(access_, options_);
    const bool is_small = options_.pooled.empty() && FileStamp(path.c_str()).size < options_.small_bytes;
    while (snapshot.readers() < (is_small ? 1 : options_.readers)) snapshot.Begin(LiveFile::OpenUnlocked(path));
    read_(snapshot);
    return true;
  }

  // An error counts only as a result would.
  static bool CountsIf(const std::function<bool()>& sound, const std::function<void()>& read) {
    try {
      read();
    } catch (const Error&) {
      if (sound()) throw;
      return false;
    }
    return sound();
  }

  const DataAccess& access_;
  const Options& options_;
  const std::function<void(const Snapshot&)>& read_;
  bool seen_changing_ = false;
  bool tried_locked_ = false;
};

void Snapshot::Read(const DataAccess& access, const Options& options,
                    const std::function<void(const Snapshot&)>& read) {
  Attempts(access, options, read).Run();
}

void Snapshot::Begin(std::unique_ptr<Database> database) {
  sqlite3* handle = database->handle();
  // Applications' views may rely on "strings". Covey's own columns are always qualified, so are never taken for one.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 1, nullptr);
  if (!options_.pooled.empty()) database->Run("ATTACH ?1 AS pooled", options_.pooled.string());
  database->Execute("BEGIN; PRAGMA main.schema_version");
  if (access_.may_read) sqlite3_set_authorizer(handle, Authorize, const_cast<DataAccess*>(&access_));
  database->Watch([this] {
    ThrowIfStopped();
    if (IsOverdue()) Fail("interrupted");
  });
  connections_.push_back(std::move(database));
}

void Snapshot::ThrowIfStopped() const {
  if (access_.cancelled.stop_requested()) Fail("interrupted");
  CheckMemory();
}

std::string FromSql(std::string_view table) { return "main." + SqlName(table) + " AS t"; }

std::string StoredSql(std::string_view column) { return "t." + SqlName(column); }

}  // namespace covey
