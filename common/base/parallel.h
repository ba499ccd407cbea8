// Runs work on several threads.
#pragma once

#include <functional>
#include <future>
#include <thread>

#include "common/base/resources.h"

namespace covey {

// Starts a thread on another processor. On a virtual machine, Linux takes an idle one for busy, and would leave the
// thread waiting behind its parent for milliseconds.
std::jthread StartElsewhere(std::function<void()> work);

// Calls task(index, thread) for every index below `tasks`, on up to `threads` threads of which the caller is number 0.
// Once a task throws, no more are started, and the exception is rethrown here.
void InParallel(int tasks, int threads, const std::function<void(int index, int thread)>& task);

// Has `fill` make one block on another thread while `use` takes the one before. `fill` returns false with its last
// block, and `use` once it wants no more.
template <class Block>
void InTandem(const std::function<bool(Block&)>& fill, const std::function<bool(const Block&)>& use) {
  Block ready;
  Block next;
  for (bool more = fill(ready);; std::swap(ready, next)) {
    std::packaged_task<bool()> filling([&] { return fill(next); });
    std::future<bool> has_more = filling.get_future();
    const std::jthread filler = more ? StartElsewhere(std::ref(filling)) : std::jthread();
    if (!use(ready) || !more) return;
    more = has_more.get();
  }
}

}  // namespace covey
