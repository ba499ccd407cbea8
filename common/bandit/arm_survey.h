// Reads a bandit's factors from a table of arms, to fix their scales and levels.
#pragma once

#include <functional>

#include "common/base/ranges.h"
#include "common/sqlite/database.h"
#include "covey/v1/model.pb.h"

namespace covey {

// What the arms are like in one factor.
struct Survey {
  bool is_category = false;
  double mean = 0;
  double deviation = 0;
  std::vector<std::string> levels = {};
};
using Surveyor = std::function<Survey(const v1::Model& model, int factor)>;

// Reads all the arms in a database.
Survey SurveyTable(Database& database, const v1::Model& model, int factor);
// SELECT the factors FROM their table WHERE its filters hold. A gap may come as empty text.
std::string FactorsSql(const v1::Model& model, const Indices& factors);

}  // namespace covey
