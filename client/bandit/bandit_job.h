// An owner's side of one request about a federation's bandit: taking in a record, bidding in global mode, or all the
// steps of a sync in local mode.
#pragma once

#include "client/bandit/device.h"
#include "client/job/custody.h"

namespace covey {

class BanditJob {
 public:
  BanditJob(Device& device, v1::BanditSpec spec, Custody custody);

  v1::Reply Answer(const v1::Request& request);

  // The spec that a request is about: its own, or the stored one.
  static v1::BanditSpec SpecOf(const v1::BanditRequest& request, Device& device);
  static void Forget(const v1::BanditRequest::Forget& request, Device& device);

 private:
  // Returns whether the bandit is new here.
  bool TakeIn(const v1::BanditRecord& record);
  v1::BanditReply::Bids Bid(const v1::BanditRequest::Bid& request, Bandit& bandit);
  v1::BanditReply::Claimed Claim(const v1::BanditRequest::Claim& request, Bandit& bandit);
  v1::BanditReply Freeze(Bandit& bandit);
  v1::SumReply Sum(const v1::SumRequest& request, const Policy& policy);

  Device& device_;
  v1::BanditSpec spec_;
  Custody custody_;
  std::optional<Masker> masker_;
};

}  // namespace covey
