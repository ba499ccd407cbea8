// Shows on stderr what each owner is doing, once work has taken more than a second.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "covey/v1/fit.pb.h"

namespace covey {

class ProgressLine {
 public:
  ProgressLine();

  void Update(const v1::Progress& progress);

 private:
  void Show(const std::stop_token& stop);
  std::string Line() const;

  std::mutex mutex_;
  std::map<std::string, std::string> activities_;  // By owner; under mutex_.
  std::jthread thread_;
};

}  // namespace covey
