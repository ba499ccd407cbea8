// The two calls that need no certificate.
#pragma once

#include "common/base/mutex.h"
#include "common/base/rate_limit.h"
#include "server/members/authority.h"
#include "server/members/hub.h"

namespace covey {

class EnrolmentService final : public v1::Enrolment::Service {
 public:
  EnrolmentService(const Authority& authority, Store& store, Hub& hub)
      : authority_(authority), store_(store), hub_(hub) {}

  grpc::Status Enrol(grpc::ServerContext* context, const v1::EnrolRequest* request,
                     v1::Credential* credential) override;
  grpc::Status Renew(grpc::ServerContext* context, const v1::EnrolRequest* request,
                     v1::Credential* credential) override;

 private:
  grpc::Status Certify(const v1::EnrolRequest& request, v1::Credential& credential,
                       const std::function<Member(const std::string& key)>& admit);
  // Whether this address has failed too often of late.
  bool IsBarred(const std::string& address);
  void CountFailure(const std::string& address);

  const Authority& authority_;
  Store& store_;
  Hub& hub_;
  Mutex mutex_;
  std::map<std::string, RateLimit> failures_ ABSL_GUARDED_BY(mutex_);  // By address.
};

}  // namespace covey
