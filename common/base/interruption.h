// Temporary folders may hold copies of data, so a command that is interrupted removes them before it ends.
#pragma once

#include "common/base/files.h"

namespace covey {

// For a program that does not wait for StopSignals itself. Call it before any other thread starts.
void CleanUpIfInterrupted();

void RemoveIfInterrupted(const Path& folder, bool remove);

}  // namespace covey
