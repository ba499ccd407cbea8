// Real owners, and the coordinator's real conversations and ledger, under a seeded scheduler. Between any two steps it
// may lose, repeat, delay or reorder a message, give up on an answer, break a link, or crash any party.
//
// A run checks that each fit that finishes is the flat fit over the owners that it names, that after each sync A and b
// are the decayed sums of the rewards that were synced, and that once the faults stop, every reward is synced.
#pragma once

#include <list>
#include <random>

#include "server/bandit/sync_round.h"
#include "server/round/attendance.h"
#include "tests/faults/reward_sums.h"
#include "tests/support/table_top.h"

namespace covey {

class World {
 public:
  struct Score {
    int fits = 0;
    int syncs = 0;
    int failures = 0;  // Of either, with a clear error.
    int faults = 0;
  };

  World();

  // Returns all that happened, which only the seed decides.
  std::string Run(uint64_t seed);
  const Score& score() const { return score_; }

 private:
  struct Message {
    std::string owner;
    v1::Request request;
    std::optional<v1::Reply> reply = {};  // Once it is on its way back.
    size_t rewards = 0;                   // That the owner had when it answered.
  };
  struct Talk {
    std::string job;
    std::unique_ptr<Conversation> conversation;
    uint64_t sequence = 0;
    std::set<std::string> unanswered = {};
    Replies replies = {};
    Attendance attendance = {};
    std::map<std::string, size_t> frozen = {};  // Each device's rewards when it froze its batch.
  };
  struct Reward {
    std::string arm;
    double value;
    uint64_t epoch;
  };
  struct Party {
    bool online = false;
    uint64_t links = 0;
    std::vector<Reward> rewards = {};
    size_t synced = 0;
  };

  int Draw(size_t choices) { return static_cast<int>(random_() % choices); }
  const std::string& AnyOwner() { return names_[Draw(names_.size())]; }
  bool HasTalk(std::string_view kind) const;

  void Work();
  void Fault();
  void Settle();

  void Connect(const std::string& owner);
  void Disconnect(const std::string& owner);
  void GiveReward(const std::string& owner);
  void StartFit();
  void StartSync();
  void Announce(const std::vector<std::string>& owners);

  void Send(const std::string& job, const Requests& requests);
  void Deliver(int place);
  void AdvanceTalks();
  // Returns false at its end.
  bool Advance(Talk& talk);
  void CheckFit(const v1::Totals& totals);
  void CheckSync(const Talk& talk, const std::vector<std::string>& counted);

  const std::vector<std::string> names_ = {"a", "b", "c"};
  Workbench bench_;
  std::vector<Path> files_;
  TableTop table_;
  TemporaryFolder hub_{"/dev/shm"};
  std::optional<Ledger> ledger_;
  v1::BanditSpec spec_;
  v1::Query query_;
  Catalogs catalogs_;
  std::map<std::vector<Path>, v1::Fit> flat_fits_;
  uint64_t sequence_ = 0;
  Score score_;

  // Of one run:
  std::mt19937_64 random_;
  double now_ = 0;
  int fits_left_ = 0;
  std::map<std::string, Party> parties_;
  std::vector<Message> air_;  // The oldest first.
  std::list<Talk> talks_;
  std::string story_;
};

}  // namespace covey
