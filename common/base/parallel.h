// Runs numbered tasks on several threads.
#pragma once

#include <functional>

#include "common/base/resources.h"

namespace covey {

// Calls task(index, thread) for every index below `tasks`, on up to `threads` threads of which the caller is number 0.
// Once a task throws, no more are started, and the exception is rethrown here.
void InParallel(int tasks, int threads, const std::function<void(int index, int thread)>& task);

}  // namespace covey
