// An owner's bandits, as its application and its user see them. Any thread may call it.
#pragma once

#include "client/bandit/ranker.h"
#include "client/data/home.h"
#include "common/bandit/ledger.h"
#include "common/base/mutex.h"

namespace covey {

class Device {
 public:
  explicit Device(const Home& home) : data_(home.data()), ledger_(home.bandits()) {}

  v1::ChooseReply Choose(const v1::ChooseRequest& request);
  v1::RewardReply Reward(const v1::RewardRequest& request);
  v1::BanditReports Manage(const v1::BanditCommand& command);

  // Called with a bandit's name when it has learnt enough to be worth a sync. It returns whether it could ask for one.
  void OnSyncWanted(std::function<bool(const std::string&)> ask);

  Ledger& ledger() { return ledger_; }
  // Only within Ledger::With, which guards the rankers too.
  Ranker& RankerOf(const Bandit& bandit);

 private:
  bool AskForSyncIfDue(Bandit& bandit);

  Path data_;
  Ledger ledger_;
  std::map<std::string, Ranker> rankers_;
  Mutex mutex_;
  std::function<bool(const std::string&)> ask_for_sync_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace covey
