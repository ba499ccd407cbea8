// The caps on this process's threads and memory, which an owner sets.
#pragma once

#include <cstddef>
#include <mutex>

namespace covey {

// 0 stands for no cap.
void CapResources(int threads, size_t memory_bytes);
size_t MemoryCap();

// The threads that one piece of work may use: the cores that this process may run on, within the cap.
int Cores();
// Under a cap on threads, heavy work takes turns, by holding this.
std::unique_lock<std::mutex> TurnAtCores();

size_t ResidentBytes();
// Throws if the process has passed its cap, or would with `more` bytes. Work calls it whenever it has grown a little.
void CheckMemory(double more = 0);
// Hands freed memory back to the system, if the process has grown since it last did.
void ReleaseMemory();

}  // namespace covey
