// Settles the levels of a model's categories across owners.
#pragma once

#include <optional>

#include "common/model/counts.h"
#include "server/round/conversation.h"

namespace covey {

// Every level that an owner names or the analyst lists.
v1::Levels UniteLevels(const v1::Model& model, const Replies& replies);

// If some level or cell is too thin, fewer levels: those that are left out join "(other)".
std::optional<v1::Levels> LumpLevels(const Layout& layout, const Counts& counts, const LevelLimits& limits);

}  // namespace covey
