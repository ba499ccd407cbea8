// The federation, as one analyst's call sees it.
#pragma once

#include "common/base/clock.h"
#include "server/analysis/analysis.h"
#include "server/service/hub.h"

namespace covey {

class Federation : public Venue {
 public:
  struct Listener {
    std::function<void(const v1::Progress&)> report;
    std::function<bool()> is_gone;
  };

  Federation(Store& store, Hub& hub, Member analyst, Listener listener);

  bool masked() const override { return true; }
  Catalogs ListCatalogs() override;
  Job Begin() override;
  void Report(const v1::Progress& progress) override;
  void Save(const v1::Fit& fit, const v1::Totals& totals) override;
  v1::SavedFit Load(const std::string& id, bool with_totals) override;

  // Stores the reason with the job that was begun last.
  void RecordFailure(const std::string& error);

 private:
  Hub::Caller CallerFor(const std::string& job);
  void CheckWanted();

  Store& store_;
  Hub& hub_;
  Member analyst_;
  Listener listener_;
  std::string last_job_;
  std::optional<Clock::time_point> sum_began_;
  Clock::time_point last_report_ = Clock::now();
};

}  // namespace covey
