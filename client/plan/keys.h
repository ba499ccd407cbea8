// Turns a join's equalities into join variables.
//
// SQLite converts and collates the two sides of each `=` by rules of their own, so its equality is not transitive:
// '1' and '01' both equal the integer 1, but not each other. A key is therefore a column together with the rule under
// which it is compared, and only keys with the same rule share a variable.
#pragma once

#include "client/plan/cover.h"
#include "client/plan/selection.h"

namespace covey {

// Sets each selection's `keys`, and returns the variables of each table.
std::vector<KeySet> AssignKeys(const v1::Model& model, std::vector<Selection>& selections);

}  // namespace covey
