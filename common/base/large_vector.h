// A vector for numbers that kernels read in bulk, or at random.
#pragma once

#include <sys/mman.h>

#include <new>
#include <vector>

namespace covey {

// Starts an array on a cache line, so that no SIMD load straddles two. A large one gets huge pages, which saves most of
// the page faults, and of the misses in the TLB.
template <class T>
struct LargeAllocator {
  using value_type = T;

  LargeAllocator() = default;
  template <class Other>
  explicit LargeAllocator(const LargeAllocator<Other>& /*other*/) {}
  bool operator==(const LargeAllocator&) const = default;

  T* allocate(size_t count) {
    void* bytes = ::operator new(count * sizeof(T), Alignment(count));
    if (IsLarge(count)) madvise(bytes, count * sizeof(T), MADV_HUGEPAGE);
    return static_cast<T*>(bytes);
  }
  void deallocate(T* values, size_t count) { ::operator delete(values, Alignment(count)); }

 private:
  static constexpr size_t kHugePage = 2 << 20;

  static bool IsLarge(size_t count) { return count * sizeof(T) >= kHugePage; }
  static std::align_val_t Alignment(size_t count) { return std::align_val_t{IsLarge(count) ? kHugePage : 64}; }
};

template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace covey
