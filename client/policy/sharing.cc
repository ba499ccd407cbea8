#include "client/policy/sharing.h"

#include <sqlite3.h>

#include <limits>

#include "client/data/schema.h"
#include "client/data/snapshot.h"
#include "common/base/names.h"
#include "common/base/text.h"
#include "common/model/catalog.h"
#include "sql/data.h"

namespace covey {
namespace {

bool LooksLikeCategory(const std::string& table, const std::string& column, Database& database) {
  if (database.Integer(sql::data::kIsKey, table, column) != 0) return false;
  const auto count = [&](const char* distinct, int64_t limit) {
    return database.Integer(
        fmt::format("SELECT count(*) FROM (SELECT {0} {1} COLLATE BINARY FROM {2} WHERE {1} != '' LIMIT {3})", distinct,
                    StoredSql(column), FromSql(table), limit));
  };
  const int64_t values = count("DISTINCT", 21);
  return values >= 2 && values <= 20 && count("", 10 * values) == 10 * values;
}

std::string Sharing(const Policy& policy, const v1::Catalog::Entry& table) {
  if (!table.unreadable().empty()) return fmt::format("{} cannot be read: {}\n", table.name(), table.unreadable());
  std::string text = table.name() + (policy.public_tables.Has(table.name()) ? " (public)\n" : "\n");
  for (const auto& [label, list] :
       {std::pair("columns", &policy.columns), {"categories", &policy.categories}, {"filter_on", &policy.filter_on}}) {
    const NameList& names = *list;
    const auto listed =
        Filter(table.columns(), [&](const std::string& column) { return names.Has(table.name(), column); });
    text += fmt::format("  {:12}{}\n", label, listed.empty() ? "none" : Join(listed, ", "));
  }
  return text;
}

void ShareTable(Policy& policy, const Path& file, const v1::Catalog::Entry& table, const ShareOptions& options) {
  const auto known = [&](const std::string& column) {
    if (!HasColumn(table, column))
      Fail("{} has no column {}{}", table.name(), column, Suggestion(column, ToVector(table.columns())));
    return QualifiedName(table.name(), column);
  };
  const bool is_new = !policy.tables.Has(table.name());
  policy.tables.Add(table.name());
  Settings::Names wanted = options.columns;
  Append(wanted, options.add_columns);
  if (is_new && wanted.empty()) wanted = ToVector(table.columns());
  for (const std::string& column : table.columns()) {
    if (options.columns.empty() || HasName(wanted, column) || !policy.columns.Has(known(column))) continue;
    Unshare(policy, table.name(), {.columns = {column}});
  }
  for (const std::string& column : wanted) {
    if (policy.columns.Has(known(column))) continue;
    policy.columns.Add(known(column));
    try {
      if (ReadData({file}, std::bind_front(LooksLikeCategory, table.name(), column)))
        policy.categories.Add(known(column));
    } catch (const SqliteError& error) {
      // A view that fails on some row fails only the jobs that name it.
      if (error.code() != SQLITE_ERROR) throw;
    }
  }
  for (const std::string& column : options.categories) policy.categories.Add(known(column));
  for (const std::string& column : options.filter_on) policy.filter_on.Add(known(column));
  if (options.is_public) policy.public_tables.Add(table.name());
}

}  // namespace

std::string Share(Policy& policy, const Path& file, const Settings::Names& tables, const ShareOptions& options) {
  const v1::Catalog catalog = ReadCatalog(file);
  std::string report;
  for (const std::string& name : tables) {
    const v1::Catalog::Entry* table = FindTable(catalog, name);
    if (table == nullptr)
      Fail("{} has no table or view {}{}", file.string(), name, Suggestion(name, TableNames(catalog)));
    ShareTable(policy, file, *table, options);
    report += Sharing(policy, *table);
  }
  return report;
}

void Unshare(Policy& policy, const std::string& table, const ShareOptions& options) {
  if (!policy.tables.Has(table)) Fail("{} is not shared{}", table, Suggestion(table, policy.tables.names));
  const std::vector<NameList*> all_lists = {&policy.columns, &policy.categories, &policy.filter_on};
  const auto withdraw = [&](const Settings::Names& columns, const std::vector<NameList*>& lists) {
    for (const std::string& column : columns) {
      const std::string name = QualifiedName(table, column);
      if (!lists[0]->Has(name)) Fail("{} is not listed; `covey-client policy` shows what is", name);
      for (NameList* list : lists) list->Remove(name);
    }
  };
  withdraw(options.categories, {&policy.categories});
  withdraw(options.filter_on, {&policy.filter_on});
  withdraw(options.columns, all_lists);
  const bool whole =
      options.columns.empty() && options.categories.empty() && options.filter_on.empty() && !options.is_public;
  if (whole || options.is_public) policy.public_tables.Remove(table);
  if (!whole) return;
  policy.tables.Remove(table);
  for (NameList* list : all_lists) {
    for (const std::string& column : list->ColumnsOf(table)) list->Remove(QualifiedName(table, column));
  }
}

void ShareOpenly(Policy& policy, const Path& file) {
  const v1::Catalog catalog = ReadCatalog(file);
  for (const v1::Catalog::Entry& table : catalog.tables()) {
    policy.tables.Add(table.name());
    for (const std::string& column : table.columns()) policy.columns.Add(QualifiedName(table.name(), column));
  }
  policy.categories = policy.filter_on = policy.columns;
  policy.public_tables = policy.tables;
  policy.min_owners = policy.min_rows = policy.min_level_rows = 0;
  policy.max_terms_per_row = std::numeric_limits<double>::infinity();
  policy.expressions = policy.by_owner = true;
  policy.bandits = "global";
}

}  // namespace covey
