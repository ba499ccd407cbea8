// What an owner publishes of a pooled table.
//
// An entry of the cofactor matrix has at most two variables from any one table. So rows that agree in their keys,
// categories, fold and gaps matter only through their number, their weight, and their variables' mean and covariance.
// The covariance travels as a square root, which keeps the digits that squaring would lose.
#pragma once

#include "client/plan/selection.h"

namespace covey {

v1::PooledTable GroupRows(Database& database, int table, Selection selection, const std::string& fold_secret);

}  // namespace covey
