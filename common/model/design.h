// The columns of the design matrix, as R's model.matrix makes them with treatment contrasts.
#pragma once

#include <string>

#include "common/model/counts.h"
#include "covey/v1/fit.pb.h"

namespace covey {

struct DesignColumn {
  Regressor regressor;
  v1::Feature feature;
  std::string name;
  int term;  // -1 for the intercept.
};

enum class Coding { kContrasts, kEveryLevel };

// `model` is the layout's, or one with the same factors whose terms are among the layout's blocks.
std::vector<DesignColumn> Design(const v1::Model& model, const Layout& layout, const Counts& counts,
                                 Coding coding = Coding::kContrasts);

}  // namespace covey
