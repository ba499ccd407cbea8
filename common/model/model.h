// Checks on a model's description, and facts that follow from it.
#pragma once

#include <string>

#include "common/base/ranges.h"
#include "covey/v1/link.pb.h"

namespace covey {

inline constexpr int kFolds = 10;

// Fails unless every index is in range and every limit is kept. Other functions rely on that.
void Validate(const v1::Model& model);

// Records which columns hold text, and so which factors are categories. Fails if text stands where a number must.
void Resolve(v1::Model& model, const std::vector<bool>& text);

inline bool IsText(v1::Content content) { return content == v1::CONTENT_CODES || content == v1::CONTENT_WORDS; }

// "t.price", or "price" if the join has one table.
std::string ColumnName(const v1::Model& model, int column);
// "a.k = b.k" for each of the join's equalities.
std::vector<std::string> EqualitiesInWords(const v1::Model& model);

// The factors, and the weights if there are any.
std::vector<const v1::Factor*> FactorsAndWeights(const v1::Model& model);

// The columns from which those are computed. A gap in one of them leaves a row out.
Indices UsedColumns(const v1::Model& model);

// Those of them that must hold numbers, in a resolved model.
Indices NumberColumns(const v1::Model& model);

inline int LabelTable(const v1::Model& model) {
  return static_cast<int>(model.factors(static_cast<int>(model.label())).table());
}

}  // namespace covey
