// Jobs and their results, in the coordinator's state. An analyst sees their own, and the admin all.
#pragma once

#include "server/members/store.h"

namespace covey {

class JobStore {
 public:
  struct OpenJob {
    std::string id;
    Member analyst;
    v1::Task task;
    double began = 0;  // In Unix seconds.
    int starts = 1;    // Of the coordinator, since then.
  };
  struct Total {
    double jobs = 0;
    double seconds = 0;
  };

  explicit JobStore(Store& store) : store_(store) {}

  OpenJob Add(const v1::Task& task, const Member& analyst);
  // The jobs that were open when the coordinator stopped.
  std::vector<OpenJob> Reopen();
  // Once the coordinator is up, so that a start which cannot bind its port costs no job.
  void CountStart();

  // Each of these ends a job.
  void SaveFit(const v1::Fit& fit, const v1::Totals& totals);
  void SaveResult(const std::string& id, const v1::Event& result);
  void SaveFailure(const std::string& id, const std::string& error, bool cancelled);

  // Throws what the job threw.
  v1::Event Outcome(const std::string& id, const Member& analyst);
  v1::SavedFit LoadFit(const std::string& id, const Member& analyst, bool with_totals);
  // Gives an open job the state "open".
  v1::Jobs List(const Member& analyst, uint32_t last);
  // By state.
  std::map<std::string, Total> Totals();

 private:
  Store& store_;
};

}  // namespace covey
