// R's formulas, expanded into terms as terms.formula does it.
#pragma once

#include "common/language/scope.h"

namespace covey {

// Sets the factors, label, terms and intercept of the scope's model. The label is the first factor.
void ParseFormula(std::string_view source, Scope& scope);

}  // namespace covey
