// All the bandits in one bandits.db. Any thread may use it.
#pragma once

#include <map>
#include <mutex>

#include "common/bandit/bandit.h"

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
  // These need mutex_.
  Bandit* Load(const std::string& name);
  Bandit& Need(const std::string& name);
  std::vector<std::string> Names();

  std::mutex mutex_;
  std::unique_ptr<Database> database_;                     // Under mutex_,
  std::map<std::string, std::unique_ptr<Bandit>> loaded_;  // as is this.
};

}  // namespace covey
