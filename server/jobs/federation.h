// The federation, as one attempt at a task sees it.
#pragma once

#include "server/jobs/job_store.h"
#include "server/members/hub.h"

namespace covey {

class Federation : public Venue {
 public:
  // `watch` is told now and then what is going on, and throws to give the task up.
  Federation(Store& store, Hub& hub, Member analyst, std::string job, std::function<void(const Activities&)> watch);

  bool masked() const override { return true; }
  Catalogs ListCatalogs() override;
  bool IsOnline(const std::string& owner) override { return hub_.IsOnline(owner); }
  Job Begin() override;
  void Report(const v1::Progress& progress) override;
  void Save(const v1::Fit& fit, const v1::Totals& totals) override;
  v1::SavedFit Load(const std::string& id, bool with_totals) override;

  // From now on, what the owners last said that they share is taken to hold.
  void TrustCatalogs() { trusts_catalogs_ = true; }
  // Whether any owner has been given the job.
  bool has_asked() const { return has_asked_; }

 private:
  Store& store_;
  Hub& hub_;
  Member analyst_;
  Hub::Caller caller_;
  bool has_asked_ = false;
  bool trusts_catalogs_ = false;
  std::optional<Clock::time_point> sum_began_;
  Clock::time_point last_report_ = Clock::now();
};

}  // namespace covey
