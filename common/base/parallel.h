// Runs numbered tasks on several threads.
#pragma once

#include <functional>
#include <thread>

#include "common/base/resources.h"

namespace covey {

// Starts a thread on another processor. On a virtual machine, Linux takes an idle one for busy, and would leave the
// thread waiting behind its parent for milliseconds.
std::jthread StartElsewhere(std::function<void(const std::stop_token&)> work);

// Calls task(index, thread) for every index below `tasks`, on up to `threads` threads of which the caller is number 0.
// Once a task throws, no more are started, and the exception is rethrown here.
void InParallel(int tasks, int threads, const std::function<void(int index, int thread)>& task);

}  // namespace covey
