// Draws an experiment's regret.
#pragma once

#include <span>

#include "common/base/files.h"

namespace covey {

// Draws the cumulative regret after 0, 1, 2 ... rounds as an SVG file.
void WriteRegretPlot(const Path& file, std::span<const double> regret);

}  // namespace covey
