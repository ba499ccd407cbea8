// An analyst's calls to a coordinator.
#pragma once

#include <functional>

#include "common/link/bandit_client.h"
#include "covey/v1/analyst.pb.h"

namespace covey {

class Remote : public BanditClient {
 public:
  // Fails if `profile` is empty.
  explicit Remote(const Path& profile);

  // Follows the task to its result, also through a restart of the coordinator. Ctrl-C cancels a job that it started.
  v1::Event Analyse(const v1::Task& task, const std::function<void(const v1::Progress&)>& report) const;
  // Only starts its job, and returns the id.
  std::string Submit(const v1::Task& task) const;
  v1::Jobs Jobs(uint32_t last) const;
  void Cancel(const std::string& job) const;

  v1::Members Members() const;
  std::string Invite(const v1::Invitation& invitation) const;
  void Revoke(const std::string& name) const;
  std::string DashboardLink() const;

 private:
  // Hands over events until `take` returns false, or the call ends.
  void Stream(const v1::Task& task, const std::function<bool(v1::Event&)>& take) const;
  void OnInterruption(const std::string& job, int signal) const;
};

}  // namespace covey
