#include "common/bandit/arm_survey.h"

#include <sqlite3.h>

#include <cmath>
#include <set>

#include "common/base/limits.h"
#include "common/base/quoting.h"
#include "common/base/text.h"
#include "common/model/functions.h"
#include "common/model/model.h"
#include "common/model/value.h"

namespace covey {

std::string FactorsSql(const v1::Model& model, const Indices& factors) {
  const auto stored = [&](int column) { return "t." + SqlName(model.columns(column).name()); };
  const auto sql = [&](const v1::Expression& expression) {
    return ExpressionSql(expression, [&](int column) {
      return expression.has_column() ? stored(column) : "nullif(" + stored(column) + ", '')";
    });
  };
  const v1::Table& table = model.tables(model.factors(factors.back()).table());
  const auto filters =
      Map(table.filters(), [&](const v1::Expression& filter) { return ExpressionSql(filter, stored); });
  return fmt::format("SELECT {} FROM main.{} AS t WHERE {}",
                     Join(Map(factors, [&](int f) { return sql(model.factors(f).value()); }), ", "),
                     SqlName(table.name()), filters.empty() ? "1" : Join(filters, " AND "));
}

Survey SurveyTable(Database& database, const v1::Model& model, int f) {
  const v1::Factor& factor = model.factors(f);
  Survey survey{.is_category = factor.category()};
  std::set<v1::Value, ValueOrder> levels;
  double count = 0;
  double squares = 0;
  for (Statement row = database.Query(FactorsSql(model, {f})); row.Step();) {
    const v1::Value value = ValueOf(row, 0);
    const v1::Content content = ContentOf(sqlite3_column_value(row.handle(), 0));
    if (content == v1::CONTENT_NOTHING) continue;
    if (levels.size() <= limits::kFeatures) levels.insert(value);
    survey.is_category |= IsText(content);
    const double step = row.Real(0) - survey.mean;
    survey.mean += step / ++count;
    squares += step * (row.Real(0) - survey.mean);
  }
  if (count == 0) {
    Fail("no arm has a value of {0} to take its scale from; give that with --range {0}=LOW:HIGH or --levels {0}=A,B",
         factor.name());
  }
  survey.deviation = std::sqrt(squares / count);
  for (const v1::Value& level : levels) AddOnce(survey.levels, ValueName(level));
  return survey;
}

}  // namespace covey
