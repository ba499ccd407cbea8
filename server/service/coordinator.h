#pragma once

#include <functional>
#include <string>

#include "common/base/files.h"

namespace covey {

// Serves until `wait` returns. Unless `listen` says otherwise, it binds the port of its address: on loopback if that
// is where the address points, and else on every interface.
void RunCoordinator(const Path& folder, std::string listen, const std::function<void()>& wait);

}  // namespace covey
