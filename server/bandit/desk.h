// The coordinator's bandits: it holds the auctions of global mode and the syncs of local mode, and keeps owners told.
#pragma once

#include "common/bandit/ledger.h"
#include "common/base/mutex.h"
#include "server/members/hub.h"

namespace covey {

class BanditDesk {
 public:
  BanditDesk(const Path& file, Store& store, Hub& hub);

  v1::BanditReports Manage(const v1::BanditCommand& command, const Member& analyst);
  // The analyst's bandits, with their marks.
  v1::BanditReports Overview(const Member& analyst);
  v1::ChooseReply Choose(const v1::ChooseRequest& request, const Member& caller, Clock::time_point deadline);
  v1::RewardReply Reward(const v1::RewardRequest& request, const Member& caller);

  // These return at once, and leave the work to the desk's own thread.
  void OnOnline(const std::string& owner);
  void OnSyncWanted(const std::string& bandit);

 private:
  // What is kept in memory about a bandit. Whoever talks to owners about it holds its turn.
  struct Floor {
    std::timed_mutex turn;
    // In global mode, the spec, epoch and updates that each owner is known to have.
    std::map<std::string, std::pair<std::string, uint64_t>> copies;
    double longest = 0;
  };

  Floor& FloorOf(const std::string& bandit);

  Requests Bids(Bandit& bandit, const v1::ChooseRequest& request, Floor& floor);

  Replies Announce(const std::string& bandit, const std::vector<std::string>& owners);
  void AnnounceRemovals(const std::vector<std::string>& owners);
  void Welcome(const std::vector<std::string>& owners);
  void Sync(const std::string& bandit);
  void Work(const std::stop_token& stop);

  Store& store_;
  Hub& hub_;
  Ledger ledger_;

  Mutex mutex_;
  std::map<std::string, Floor> floors_ ABSL_GUARDED_BY(mutex_);
  std::set<std::string> newly_online_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, Clock::time_point> next_sync_ ABSL_GUARDED_BY(mutex_);  // For each bandit in local mode.
  bool has_news_ ABSL_GUARDED_BY(mutex_) = false;
  std::condition_variable_any news_;

  std::jthread thread_;
};

}  // namespace covey
