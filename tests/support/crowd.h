// A real coordinator with many owners, which share processes but each have their own folder, keys and stream. Each
// has 20 rows of 30 columns. Every tenth hangs up at the worst time: after it has shared its secrets, and before its
// upload.
#pragma once

#include <list>

#include "tests/support/wayward_owner.h"
#include "tests/support/workbench.h"

namespace covey {

class Crowd {
 public:
  explicit Crowd(int owners);

  // Brings those that have hung up back, and returns when all are online.
  void Gather();
  // With a quorum of 80%.
  v1::Fit Fit() const;
  // The same on the files of the owners that stay.
  v1::Fit PooledFit() const;

  double SecondsToFetch(const std::string& dashboard_page) const;
  // The most that the coordinator has held.
  double PeakMegabytes() const { return StatusKilobytes(coordinator_->pid(), "VmHWM") / 1024; }

 private:
  Path HomeOf(int owner) const { return homes_ / std::to_string(owner); }

  int owners_;
  Workbench bench_;
  TemporaryFolder homes_{"/dev/shm"};  // Real owners do not wait for one another's disks.
  std::vector<Path> files_;
  std::unique_ptr<Child> coordinator_;
  std::list<Child> daemons_;
  std::list<WaywardOwner> leavers_;
};

}  // namespace covey
