// `covey demo`: a federation on made-up data, in one command.
#pragma once

#include "common/base/files.h"

namespace covey {

// Makes up three shops from a known truth, runs a fit and a bandit across them, and says what happened.
void RunDemo();

// Only writes those shops' files.
void WriteShops(const Path& folder);
// Writes the file of one more shop of the same kind, for each number another.
void WriteShop(const Path& file, int shop);

}  // namespace covey
