// All the bandits in one bandits.db. Any thread may use it.
#pragma once

#include <map>

#include "common/bandit/bandit.h"
#include "common/base/mutex.h"

namespace covey {

class Ledger {
 public:
  explicit Ledger(const Path& file) : database_(OpenBandits(file)) {}

  // Calls `use` on a bandit in one transaction. If it throws, nothing has changed.
  void With(const std::string& name, Durability survives, const std::function<void(Bandit&)>& use);

  std::optional<v1::BanditSpec> Find(const std::string& name);
  std::vector<v1::BanditSpec> Specs();
  // Starts from `sums`, if there are any.
  void Create(const v1::BanditSpec& spec, algebra::Numbers sums = {});
  void Remove(const std::string& name);
  std::vector<std::string> RemovedIds();

  // Carries out a command for `creator`, who is shown and may change only the bandits that `may_use` accepts.
  v1::BanditReports Manage(const v1::BanditCommand& command, const std::string& creator,
                           const std::function<bool(const v1::BanditSpec&)>& may_use, algebra::Numbers prior = {});

 private:
  Bandit* Load(const std::string& name) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Bandit& Need(const std::string& name) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::vector<std::string> Names() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Mutex mutex_;
  std::unique_ptr<Database> database_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, std::unique_ptr<Bandit>> loaded_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace covey
