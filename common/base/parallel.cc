#include "common/base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace covey {

std::jthread StartElsewhere(std::function<void(const std::stop_token&)> work) {
  std::jthread thread(std::move(work));
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return thread;
  cpu_set_t others = allowed;
  CPU_CLR(sched_getcpu(), &others);
  for (const cpu_set_t* set : {&others, &allowed}) pthread_setaffinity_np(thread.native_handle(), sizeof(*set), set);
  return thread;
}

void InParallel(int tasks, int threads, const std::function<void(int, int)>& task) {
  std::atomic<int> next = 0;
  std::atomic_flag failed;
  std::exception_ptr first_failure;
  const auto work = [&](int thread) {
    try {
      for (int index = next++; index < tasks; index = next++) task(index, thread);
    } catch (...) {
      next = tasks;
      if (!failed.test_and_set()) first_failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> others;
    for (int thread = 1; thread < std::min(tasks, threads); ++thread)
      others.push_back(StartElsewhere([&work, thread](const std::stop_token&) { work(thread); }));
    work(0);
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace covey
