// All that an owner does for a coordinator, without the network: it keeps the open jobs, and records each answer in
// the audit before handing it over.
#pragma once

#include <future>

#include "client/bandit/device.h"
#include "client/data/home.h"
#include "client/job/audit.h"
#include "client/job/custody.h"
#include "common/base/mutex.h"
#include "covey/v1/link.pb.h"

namespace covey {

class Owner {
 public:
  Owner(Home home, Device& device, Randomness random = RandomBytes);
  ~Owner();

  Device& device() { return device_; }
  Audit& audit() { return audit_; }
  // The first message of a link.
  v1::Reply Hello();

  // Takes requests in the order in which they arrive, and returns at once with the work that answers one. That may
  // take long, and any thread may do it. A failure comes back as a reply. There is no work for a request that has
  // come before, or that a later one has overtaken.
  std::function<v1::Reply()> Accept(v1::Request request);
  // What a job that has not yet answered is doing.
  std::string Activity(const std::string& job);

  // The message that asks for a sync, if the owner takes part in that bandit.
  std::optional<v1::Reply> WishForSync(const std::string& bandit);

  void End(const std::string& job);
  // At the end of a link.
  void EndAll();

 private:
  struct Job;

  v1::Catalog SharedCatalog() const;
  std::shared_ptr<Job> JobFor(const v1::Request& request);
  v1::Reply Answer(Job& job, const v1::Request& request);
  void OpenFit(const v1::Request& request, Job& job, Custody custody);
  void OpenBandit(const v1::Request& request, Job& job, Custody custody);

  Home home_;
  Device& device_;
  Randomness random_;
  std::shared_ptr<const Identity> identity_;
  Audit audit_;
  std::string instance_ = Hex(RandomBytes(8));
  // Only for the thread that calls Accept:
  std::shared_future<void> last_bandit_request_;
  uint64_t last_sequence_ = 0;
  Mutex mutex_;
  std::map<std::string, std::shared_ptr<Job>> jobs_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace covey
