// Splits a stream's work between two threads: one makes blocks while the other uses them.
#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "common/base/parallel.h"

namespace covey {

// `fill` returns false with its last block, and `use` once it wants no more. `use` runs on the caller's thread, and
// gets the blocks that came before whatever `fill` throws.
template <class Block>
void InTandem(const std::function<bool(Block&)>& fill, const std::function<bool(const Block&)>& use) {
  // With several in hand, neither thread waits for the other to wake.
  std::array<Block, 6> blocks;
  // The first may be all that there is, or all that is wanted.
  const bool more = fill(blocks[0]);
  if (!use(blocks[0]) || !more) return;

  std::mutex mutex;  // Guards the next four.
  size_t filled = 0;
  size_t used = 0;
  bool ended = false;
  std::exception_ptr failure;
  std::condition_variable_any changed;
  const std::jthread filler = StartElsewhere([&](const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    while (!ended && changed.wait(lock, stop, [&] { return filled < used + blocks.size(); }) &&
           !stop.stop_requested()) {
      lock.unlock();
      try {
        const bool is_last = !fill(blocks[filled % blocks.size()]);
        lock.lock();
        ++filled;
        ended = is_last;
      } catch (...) {
        lock.lock();
        failure = std::current_exception();
        ended = true;
      }
      changed.notify_one();
    }
  });
  for (std::unique_lock lock(mutex);; ++used, changed.notify_one()) {
    changed.wait(lock, [&] { return used < filled || ended; });
    if (used == filled) break;
    lock.unlock();
    if (!use(blocks[used % blocks.size()])) return;
    lock.lock();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace covey
