// One factor of a formula: a column, a function of columns, or a category.
#pragma once

#include "common/language/scope.h"

namespace covey {

v1::Factor BindFactor(const Syntax& syntax, Scope& scope);

// Equal for factors that are one and the same.
std::string FactorKey(const v1::Factor& factor);

}  // namespace covey
