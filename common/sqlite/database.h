// A thin wrapper of SQLite: handles that close themselves, and failures that throw.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "common/base/error.h"
#include "common/base/files.h"

struct sqlite3;
struct sqlite3_stmt;
struct sqlite3_value;

namespace covey {

// A statement from sql/. It is prepared once for each connection.
struct NamedSql {
  std::string_view text;
};

struct Blob {
  std::string_view bytes;
  bool lasts = false;  // Until the statement is reset, so that SQLite need not copy it.
};

template <class T>
Blob AsBlob(std::span<const T> values) {
  return {{reinterpret_cast<const char*>(values.data()), values.size_bytes()}, true};
}

class SqliteError : public Error {
 public:
  SqliteError(int code, const std::string& message) : Error(message), code_(code) {}
  int code() const { return code_; }

 private:
  int code_;
};

// The bytes of a function's argument that is text or a blob.
std::string_view BytesOf(sqlite3_value* value);

class Database;

class Statement {
 public:
  // Moves to the next row; false if there is none.
  bool Step();
  // Binds the parameters ?1, ?2 and so on, and starts again.
  template <class... Args>
  Statement& With(const Args&... args) {
    Reset();
    [[maybe_unused]] int index = 0;
    (Bind(++index, args), ...);
    return *this;
  }
  void Reset();

  void Bind(int index, std::nullptr_t);
  void Bind(int index, double value);
  void Bind(int index, std::integral auto value) { BindInteger(index, static_cast<int64_t>(value)); }
  void Bind(int index, std::string_view text);
  void Bind(int index, Blob blob);

  bool IsNull(int column) const;
  int64_t Integer(int column) const;
  double Real(int column) const;
  // Text or a blob, valid until the next step.
  std::string_view Bytes(int column) const;
  std::string Text(int column) const { return std::string(Bytes(column)); }

  sqlite3_stmt* handle() const { return statement_.get(); }

 private:
  friend class Database;
  using Handle = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Statement(Database& database, Handle statement) : database_(&database), statement_(std::move(statement)) {}
  void BindInteger(int index, int64_t value);

  Database* database_;
  Handle statement_;
};

// One connection, for one thread at a time.
class Database {
 public:
  enum class Access { kRead, kWrite };

  // `parameters` are those of a SQLite URI.
  Database(const Path& path, Access access, std::string_view parameters = "");
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  // Runs any number of statements.
  void Execute(const std::string& script);

  Statement Prepare(std::string_view sql);
  Statement Prepare(NamedSql sql);

  template <class Sql, class... Args>
  Statement Query(const Sql& sql, const Args&... args) {
    Statement statement = Prepare(sql);
    statement.With(args...);
    return statement;
  }

  // Runs one statement to its end, and returns how many rows it changed.
  template <class Sql, class... Args>
  int Run(const Sql& sql, const Args&... args) {
    Statement statement = Query(sql, args...);
    while (statement.Step()) {
    }
    return Changes();
  }

  // The first column of the first row, or 0 if there is none.
  template <class Sql, class... Args>
  int64_t Integer(const Sql& sql, const Args&... args) {
    Statement statement = Query(sql, args...);
    return statement.Step() ? statement.Integer(0) : 0;
  }

  // For a callback that caught an exception, which cannot pass through C: the failing step rethrows it.
  void KeepCurrentException() { thrown_ = std::current_exception(); }

  // Calls `check` now and then while a statement runs. What it throws, the step throws.
  void Watch(std::function<void()> check);
  // Throws unless `code` is SQLITE_OK.
  void Check(int code);

  // Rows changed so far, whether or not they were rolled back.
  int64_t TotalChanges() const;

  sqlite3* handle() const { return connection_.get(); }
  const Path& path() const { return path_; }

 private:
  using Prepared = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  int Changes() const;
  Prepared Compile(std::string_view sql);

  Path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::unordered_map<const char*, Prepared> named_;
  std::exception_ptr thrown_;
  std::function<void()> watch_;
};

// A write transaction that rolls back unless it is committed.
class Transaction {
 public:
  explicit Transaction(Database& database, Durability survives = Durability::kPowerCut);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void Commit();

 private:
  Database& database_;
  std::unique_ptr<sqlite3, void (*)(sqlite3*)> hurry_;  // Makes commits wait for the disk again, even if BEGIN fails.
  bool open_ = true;
};

// Opens one of Covey's own state files, readable by its user alone, where a commit survives a power cut. The file's
// user_version counts the `migrations` that it has had; it gets the rest in one transaction.
std::unique_ptr<Database> OpenState(const Path& path, std::span<const NamedSql> migrations, int page_size = 4096);

}  // namespace covey
