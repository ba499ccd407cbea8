// Looks names up in a catalog as SQLite would, whatever their case.
#pragma once

#include "common/base/names.h"
#include "common/base/ranges.h"
#include "common/base/text.h"
#include "covey/v1/model.pb.h"

namespace covey {

inline const v1::Catalog::Entry* FindTable(const v1::Catalog& catalog, std::string_view name) {
  const auto found =
      std::ranges::find_if(catalog.tables(), [&](const auto& table) { return SameName(table.name(), name); });
  return found == catalog.tables().end() ? nullptr : &*found;
}

inline bool HasColumn(const v1::Catalog::Entry& table, std::string_view name) {
  return std::ranges::any_of(table.columns(), [&](const std::string& column) { return SameName(column, name); });
}

inline std::vector<std::string> TableNames(const v1::Catalog& catalog) {
  return Map(catalog.tables(), [](const v1::Catalog::Entry& table) { return table.name(); });
}

}  // namespace covey
