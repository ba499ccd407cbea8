// The standard mutex and lock, with the annotations by which clang checks that guarded members are used only under
// their lock. Abseil's own mutex cannot wait for a stop token, and ThreadSanitizer does not see into Debian's build.
#pragma once

#include <absl/base/thread_annotations.h>

#include <mutex>

namespace covey {

class ABSL_LOCKABLE Mutex : public std::mutex {};

class ABSL_SCOPED_LOCKABLE Lock : public std::unique_lock<std::mutex> {
 public:
  explicit Lock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : unique_lock(mutex) {}
  ~Lock() ABSL_UNLOCK_FUNCTION() = default;

  void lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() { unique_lock::lock(); }
  void unlock() ABSL_UNLOCK_FUNCTION() { unique_lock::unlock(); }
};

}  // namespace covey
