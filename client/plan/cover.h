// Fractional edge covers, which bound the size of a cyclic join.
#pragma once

#include <cstdint>
#include <span>

namespace covey {

// A set of join variables, one bit for each.
using KeySet = uint64_t;

// The fractional edge cover number ρ*: tables of N rows give at most N^ρ* combinations of `keys` (Atserias, Grohe and
// Marx 2008). Every key must be in some table.
double FractionalCover(KeySet keys, std::span<const KeySet> tables);

}  // namespace covey
