// --from and --where.
#pragma once

#include "common/language/scope.h"

namespace covey {

// The tables that a join may name.
struct Tables {
  v1::Catalog catalog;
  std::string if_unknown = "there is no table {}";  // The error for another name, with {} for it.
};

// Adds the join's tables, equalities and filters to the scope's model. Returns the columns that NATURAL matched.
std::vector<std::string> ParseJoin(std::string_view source, const Tables& tables, Scope& scope);

void ParseWhere(std::string_view source, Scope& scope);

}  // namespace covey
