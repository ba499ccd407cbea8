// The SQL that an owner writes to read one table for a model. Both engines build their statements from it.
#pragma once

#include <map>
#include <optional>

#include "client/data/schema.h"
#include "common/model/basis.h"

namespace covey {

// What an owner has found out about the columns of a model.
struct ColumnFacts {
  std::vector<v1::Comparison> comparisons;
  std::vector<v1::Content> contents;
};

struct Selected {
  int id;  // Of the column, variable or category.
  std::string sql;
  std::string complaint;  // The error, if a row of the join has an unusable value here.
};

struct JoinColumn {
  std::string sql;
  v1::Comparison comparison;
};

struct Selection {
  std::string from;
  std::vector<std::string> conditions;
  std::optional<Rowids> rowids;

  std::map<int, JoinColumn> join_columns;
  // One for each join variable of the table, in order. Two keys match if they are equal numbers or equal bytes.
  std::vector<std::string> keys;

  // The columns as they are stored. NULL or '' in one is a gap.
  std::vector<Selected> numbers;
  std::vector<Selected> other_columns;

  // What is computed from them.
  std::vector<Selected> variables;
  std::vector<Selected> categories;
  std::optional<Selected> weight;

  std::string multiplicity;        // How many of the table's rows this one stands for, if not one.
  std::string fold;                // The row's fold, if it is stored.
  std::vector<std::string> seeds;  // Otherwise, the values whose hash gives it.
};

// For one of the owner's own tables, without its keys. `owner` is the value of `.owner`.
Selection SelectStored(Database& database, const v1::Model& model, const Basis& basis, const ColumnFacts& facts,
                       int table, const std::string& owner);

// Gives text that is wholly a number as that number, and anything else as it is: SQLite's numeric affinity.
std::string NumericSql(const std::string& value);

// "a + b", or "0".
std::string SumSql(std::span<const std::string> parts);
// " WHERE a AND b", or nothing.
std::string WhereSql(const std::vector<std::string>& conditions);

// The columns of `table` that the join compares.
Indices JoinColumns(const v1::Model& model, int table);

}  // namespace covey
