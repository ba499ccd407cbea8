// From what an analyst types to the typed queries that owners are sent.
#pragma once

#include "common/language/join.h"
#include "covey/v1/analyst.pb.h"

namespace covey {

struct QueryText {
  std::string formula;
  std::string from;
  std::string where;
  std::string weights;
  std::vector<std::string> pooled;
  std::vector<std::string> owners;
  std::string engine = "native";
  std::string quorum;
  bool lump = false;
};

// The options decide whether the model has folds, and the pairs that a factorisation machine needs.
v1::Query ParseQuery(const QueryText& text, const Tables& tables, const v1::SolveOptions& options = {});

v1::Task::Summary ParseSummary(const QueryText& text, const Tables& tables, const std::vector<std::string>& columns,
                               const std::string& by);

// The stored query, with another formula over the same factors. An empty formula keeps the stored one.
v1::Query ParseRefit(const std::string& formula, const v1::Fit& stored, const v1::SolveOptions& options);

}  // namespace covey
