// What an owner allows. It lives in one TOML file, whose comments (in policy.cc) say what each key means.
#pragma once

#include <functional>

#include "common/base/settings.h"
#include "covey/v1/model.pb.h"

namespace covey {

// Tables, analysts, or columns as "table.column".
struct NameList {
  bool Has(std::string_view name) const;
  bool Has(std::string_view table, std::string_view column) const;
  std::vector<std::string> ColumnsOf(std::string_view table) const;
  void Add(const std::string& name);
  void Remove(std::string_view name);

  Settings::Names names;
};

std::string QualifiedName(std::string_view table, std::string_view column);

struct Policy {
  static Policy Read(const Path& path);
  // The file of an owner that has just joined.
  static std::string DefaultText();
  // Changes the file in one step, and keeps its comments.
  static void Edit(const Path& path, const std::function<void(Policy&)>& change);

  // Takes KEY=VALUE from a command line. A list has commas between its names, and += adds to it.
  void Set(const std::string& assignment);

  bool Shares(std::string_view table, std::string_view column) const {
    return tables.Has(table) && columns.Has(table, column);
  }
  // Equal for equal policies, whatever their comments and layout.
  std::string Hash() const;
  // The part of a file's catalog that is shared.
  v1::Catalog Shared(const v1::Catalog& all) const;

  NameList tables;
  NameList columns;
  NameList categories;
  NameList filter_on;
  NameList public_tables;
  double min_owners = 2;
  double min_rows = 10;
  double min_level_rows = 3;
  double max_terms_per_row = 1.0 / 3;
  bool expressions = false;
  bool by_owner = false;
  std::string bandits = "local";
  std::string approval = "auto";
  NameList analysts;
};

}  // namespace covey
