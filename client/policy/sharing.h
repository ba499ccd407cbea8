// Changes to a policy that depend on what the owner's file holds.
#pragma once

#include "client/policy/policy.h"

namespace covey {

struct ShareOptions {
  Settings::Names columns;  // Only these. If none are given, a table that is not yet shared gets all.
  Settings::Names add_columns;
  Settings::Names categories;
  Settings::Names filter_on;
  bool is_public = false;
};

// Adds to what is shared of these tables, and says what each now shares. A column that is shared for the first time
// becomes a category if it is no key and has 2 to 20 values, with ten rows for each on average.
std::string Share(Policy& policy, const Path& file, const Settings::Names& tables, const ShareOptions& options);

// Withdraws what `options` names, or else the whole table.
void Unshare(Policy& policy, const std::string& table, const ShareOptions& options);

// Every table, with no limits and everything allowed.
void ShareOpenly(Policy& policy, const Path& file);

}  // namespace covey
