// Threads that take work in its order, as many as there has ever been work at one time, so that none waits for another.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <thread>
#include <utility>

#include "common/base/mutex.h"

namespace covey {

class Workers {
 public:
  void Start(std::function<void()> work) {
    const Lock lock(mutex_);
    waiting_.push_back(std::move(work));
    if (waiting_.size() > idle_) threads_.emplace_back(std::bind_front(&Workers::Serve, this));
    given_.notify_one();
  }

  // Returns when all work is done. None may be started meanwhile.
  void Finish() { threads_.clear(); }

 private:
  void Serve(const std::stop_token& stop) {
    Lock lock(mutex_);
    for (++idle_; given_.wait(lock, stop, [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return !waiting_.empty(); });
         ++idle_) {
      --idle_;
      std::function<void()> work = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      std::exchange(work, nullptr)();
      lock.lock();
    }
    --idle_;
  }

  Mutex mutex_;
  std::condition_variable_any given_;
  std::deque<std::function<void()>> waiting_ ABSL_GUARDED_BY(mutex_);
  size_t idle_ ABSL_GUARDED_BY(mutex_) = 0;
  std::list<std::jthread> threads_;
};

}  // namespace covey
