// Options that are written as NAME=VALUE.
#pragma once

#include <absl/strings/str_split.h>

#include <map>
#include <string>
#include <vector>

#include "common/base/error.h"

namespace covey {

inline std::pair<std::string, std::string> ParseAssignment(const std::string& text, const char* example) {
  std::pair<std::string, std::string> sides = absl::StrSplit(text, absl::MaxSplits('=', 1));
  if (sides.first.empty() || sides.first == text) Fail<UsageError>("write {} as in {}", text, example);
  return sides;
}

using Assignments = std::map<std::string, std::string>;

inline Assignments ParseAssignments(const std::vector<std::string>& texts, const char* example) {
  Assignments assignments;
  for (const std::string& text : texts) {
    const auto [name, value] = ParseAssignment(text, example);
    if (!assignments.emplace(name, value).second) Fail<UsageError>("{} is given twice; give it once", name);
  }
  return assignments;
}

}  // namespace covey
