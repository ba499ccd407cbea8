#include "common/sqlite/database.h"

#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <sqlite3.h>

#include <system_error>

namespace covey {
namespace {

constexpr int kBusyMilliseconds = 5000;

std::string Explain(int code, sqlite3* connection, const Path& path) {
  switch (code & 0xFF) {
    case SQLITE_NOTADB:
      return fmt::format("{} is not a SQLite database; if it is a CSV file, load it with `covey-client import`",
                         path.string());
    case SQLITE_CANTOPEN:
      return fmt::format("cannot open {}: {}", path.string(),
                         std::system_category().message(sqlite3_system_errno(connection)));
    case SQLITE_CORRUPT:
      return fmt::format("{} is damaged; restore it from a backup, or try .recover in the sqlite3 shell",
                         path.string());
    case SQLITE_BUSY:
      return fmt::format("{} is locked by another program; try again when that has finished writing", path.string());
    case SQLITE_FULL:
    case SQLITE_IOERR:
      if (std::filesystem::is_directory(path)) return path.string() + " is a folder; name the SQLite file in it";
      return fmt::format("{}: {}; check the disk and its free space, and try again", path.string(),
                         sqlite3_errmsg(connection));
    case SQLITE_READONLY:
      return fmt::format("{}: {}", path.string(), sqlite3_errmsg(connection));
    default:
      return sqlite3_errmsg(connection);
  }
}

}  // namespace

std::string_view BytesOf(sqlite3_value* value) {
  const void* bytes = sqlite3_value_type(value) == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
  return {static_cast<const char*>(bytes), static_cast<size_t>(sqlite3_value_bytes(value))};
}

bool Statement::Step() {
  const int code = sqlite3_step(handle());
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_->Check(code);
  return code == SQLITE_ROW;
}

void Statement::Reset() { sqlite3_reset(handle()); }

void Statement::Bind(int index, std::nullptr_t) { database_->Check(sqlite3_bind_null(handle(), index)); }

void Statement::Bind(int index, double value) { database_->Check(sqlite3_bind_double(handle(), index, value)); }

void Statement::BindInteger(int index, int64_t value) { database_->Check(sqlite3_bind_int64(handle(), index, value)); }

// SQLite binds NULL for a null pointer, which an empty view may have.
void Statement::Bind(int index, std::string_view text) {
  database_->Check(sqlite3_bind_text64(handle(), index, text.empty() ? "" : text.data(), text.size(), SQLITE_TRANSIENT,
                                       SQLITE_UTF8));
}

void Statement::Bind(int index, Blob blob) {
  const std::string_view bytes = blob.bytes;
  database_->Check(sqlite3_bind_blob64(handle(), index, bytes.empty() ? "" : bytes.data(), bytes.size(),
                                       blob.lasts ? SQLITE_STATIC : SQLITE_TRANSIENT));
}

bool Statement::IsNull(int column) const { return sqlite3_column_type(handle(), column) == SQLITE_NULL; }

int64_t Statement::Integer(int column) const { return sqlite3_column_int64(handle(), column); }

double Statement::Real(int column) const { return sqlite3_column_double(handle(), column); }

std::string_view Statement::Bytes(int column) const { return BytesOf(sqlite3_column_value(handle(), column)); }

Database::Database(const Path& path, Access access, std::string_view parameters)
    : path_(path), connection_(nullptr, sqlite3_close_v2) {
  // Memory statistics put a global lock around every allocation, and most caches never need their first twenty pages.
  [[maybe_unused]] static const int kConfigured =
      sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0) | sqlite3_config(SQLITE_CONFIG_PAGECACHE, nullptr, 0, 0);
  const std::string absolute = path == ":memory:" ? path.string() : "//" + std::filesystem::absolute(path).string();
  const std::string name =
      fmt::format("file:{}?{}", absl::StrReplaceAll(absolute, {{"%", "%25"}, {"?", "%3F"}, {"#", "%23"}}), parameters);
  const int flags = access == Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* connection = nullptr;
  const int code = sqlite3_open_v2(name.c_str(), &connection, flags | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, nullptr);
  connection_.reset(connection);
  Check(code);
  sqlite3_busy_timeout(handle(), kBusyMilliseconds);
  // Otherwise an unknown "quoted" column would be a string.
  sqlite3_db_config(handle(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
}

Database::~Database() = default;

void Database::Check(int code) {
  if (code == SQLITE_OK) return;
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  throw SqliteError(code & 0xFF, Explain(code, handle(), path_));
}

void Database::Watch(std::function<void()> check) {
  watch_ = std::move(check);
  const auto must_stop = [](void* self) {
    auto& database = *static_cast<Database*>(self);
    try {
      database.watch_();
      return 0;
    } catch (...) {
      database.KeepCurrentException();
      return 1;
    }
  };
  sqlite3_progress_handler(handle(), 20'000, must_stop, this);
}

void Database::Execute(const std::string& script) {
  Check(sqlite3_exec(handle(), script.c_str(), nullptr, nullptr, nullptr));
}

Database::Prepared Database::Compile(std::string_view sql) {
  sqlite3_stmt* statement = nullptr;
  Check(sqlite3_prepare_v2(handle(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr));
  return {statement, sqlite3_finalize};
}

Statement Database::Prepare(std::string_view sql) { return {*this, Compile(sql)}; }

Statement Database::Prepare(NamedSql sql) {
  auto found = named_.find(sql.text.data());
  if (found == named_.end()) found = named_.emplace(sql.text.data(), Compile(sql.text)).first;
  return {*this, {found->second.get(), sqlite3_reset}};
}

int64_t Database::TotalChanges() const { return sqlite3_total_changes64(handle()); }

int Database::Changes() const { return sqlite3_changes(handle()); }

Transaction::Transaction(Database& database, Durability survives) : database_(database), hurry_(nullptr, nullptr) {
  if (survives == Durability::kCrash) {
    hurry_ = {database_.handle(),
              [](sqlite3* handle) { sqlite3_exec(handle, "PRAGMA synchronous = FULL", nullptr, nullptr, nullptr); }};
    database_.Execute("PRAGMA synchronous = NORMAL");
  }
  database_.Run(NamedSql{"BEGIN IMMEDIATE"});
}

Transaction::~Transaction() {
  if (open_) sqlite3_exec(database_.handle(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Transaction::Commit() {
  database_.Run(NamedSql{"COMMIT"});
  open_ = false;
}

std::unique_ptr<Database> OpenState(const Path& path, std::span<const NamedSql> migrations, int page_size) {
  // SQLite gives its journals the mode of the file.
  if (path != ":memory:" && !std::filesystem::exists(path)) const Descriptor created(path, O_WRONLY | O_CREAT);
  auto database = std::make_unique<Database>(path, Database::Access::kWrite);
  database->Execute(fmt::format(
      "PRAGMA page_size = {}; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON",
      page_size));
  if (database->Integer("PRAGMA user_version") == std::ssize(migrations)) return database;

  Transaction transaction(*database);
  const int64_t version = database->Integer("PRAGMA user_version");
  if (version > std::ssize(migrations)) Fail("{} was written by a newer Covey; upgrade this one", path.string());
  for (const NamedSql& migration : migrations.subspan(version)) database->Execute(std::string(migration.text));
  database->Execute(fmt::format("PRAGMA user_version = {}", migrations.size()));
  transaction.Commit();
  return database;
}

}  // namespace covey
