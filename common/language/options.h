// The command-line options that describe a query.
#pragma once

#include <CLI/CLI.hpp>

#include "common/language/query.h"

namespace covey {

inline void AddJoinOptions(CLI::App& command, QueryText& text) {
  command.add_option("--from", text.from, "The join, as in SQL: tables, views, ON, USING and NATURAL")->required();
  command.add_option("--where", text.where, "Conditions in SQL, each on one table, joined by AND");
  command.add_option("--pooled", text.pooled, "Tables that stand for the union of all owners' rows")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_flag("--lump", text.lump, "Merge levels that are too rare into (other)");
}

inline void AddModelOptions(CLI::App& command, QueryText& text) {
  command.add_option("formula", text.formula, "The model, as in R: \"y ~ a + log(b) + g\"")->required();
  AddJoinOptions(command, text);
  command.add_option("--weights", text.weights, "A column of weights, as in R's lm");
}

}  // namespace covey
