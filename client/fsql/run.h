// The second engine, which calls no registered function.
#pragma once

#include "client/data/snapshot.h"
#include "client/engine/local_sums.h"
#include "client/plan/plan.h"

namespace covey {

// Whether the model is narrow enough for SQLite's limit on result columns, and has no folds, which need a hash.
bool FitsPlainSql(const Plan& plan);

// Statements that give the cofactors in a stock sqlite3 shell.
std::string PlainSqlScript(const Plan& plan);

// Each of the readers takes some of the statements.
LocalSums RunPlainSql(const Snapshot& snapshot, const Plan& plan, const std::vector<double>& centres);

}  // namespace covey
