// Shows on stderr what each owner is doing, once work has taken more than a second.
#pragma once

#include <condition_variable>
#include <map>
#include <thread>

#include "common/base/mutex.h"
#include "covey/v1/fit.pb.h"
#include "server/analysis/analysis.h"

namespace covey {

class ProgressLine {
 public:
  ProgressLine();

  void Update(const v1::Progress& progress);

 private:
  void Show(const std::stop_token& stop);

  Mutex mutex_;
  Activities activities_ ABSL_GUARDED_BY(mutex_);
  std::jthread thread_;
};

}  // namespace covey
