// Copies a coordinator's folder, while it runs or not.
#pragma once

#include "common/base/files.h"

namespace covey {

// `copy` is a new folder, from which a coordinator can run. It appears whole or not at all.
void BackUp(const Path& folder, const Path& copy);

}  // namespace covey
