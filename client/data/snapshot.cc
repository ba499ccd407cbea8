#include "client/data/snapshot.h"

#include <sqlite3.h>

#include "common/base/text.h"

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

Snapshot::Snapshot(DataAccess access, int readers, const Path& pooled) : access_(std::move(access)) {
  if (readers == 1) {
    connections_.push_back(Begin(pooled, /*wait=*/true));
    return;
  }
  // If one more connection sees no commit between the first reader's start and the last one's, they all agree.
  Database witness(access_.file, Database::Access::kRead);
  const int64_t version = witness.Integer("PRAGMA data_version");
  connections_.push_back(Begin(pooled, /*wait=*/true));
  try {
    // A writer may be waiting for the first reader, so the others must not wait for the writer.
    sqlite3_busy_timeout(witness.handle(), 0);
    while (Size(connections_) < readers) connections_.push_back(Begin(pooled, /*wait=*/false));
    if (witness.Integer("PRAGMA data_version") == version) return;
  } catch (const SqliteError& error) {
    if (error.code() != SQLITE_BUSY) throw;
  }
  connections_.resize(1);
}

std::unique_ptr<Database> Snapshot::Begin(const Path& pooled, bool wait) {
  auto database = std::make_unique<Database>(access_.file, Database::Access::kRead);
  sqlite3* handle = database->handle();
  if (!wait) sqlite3_busy_timeout(handle, 0);
  // Applications' views may rely on "strings". Covey's own columns are always qualified, so are never taken for one.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 1, nullptr);
  if (!pooled.empty()) database->Run("ATTACH ?1 AS pooled", pooled.string());
  // A scan visits each page once, so a small cache, which stays in the processor's, is the fastest.
  database->Execute("PRAGMA cache_size = -256; BEGIN; PRAGMA main.schema_version");
  if (access_.may_read) sqlite3_set_authorizer(handle, Authorize, &access_);
  if (access_.cancelled.stop_possible()) {
    const auto stop = [](void* token) {
      return static_cast<int>(static_cast<std::stop_token*>(token)->stop_requested());
    };
    sqlite3_progress_handler(handle, 100'000, stop, &access_.cancelled);
  }
  return database;
}

void Snapshot::ThrowIfCancelled() const {
  if (access_.cancelled.stop_requested()) Fail("interrupted");
}

std::string FromSql(std::string_view table) { return "main." + SqlName(table) + " AS t"; }

std::string StoredSql(std::string_view column) { return "t." + SqlName(column); }

}  // namespace covey
