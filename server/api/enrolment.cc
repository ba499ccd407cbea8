#include "server/api/enrolment.h"

#include "common/base/process.h"
#include "common/link/status.h"

namespace covey {

grpc::Status EnrolmentService::Certify(const v1::EnrolRequest& request, v1::Credential& credential,
                                       const std::function<Member(const std::string&)>& admit) {
  return StatusOf([&] {
    ExpectOfPeer(request.ByteSizeLong() < 4096, "too long a signing request");
    const Key key = Key::FromSigningRequest(request.signing_request());
    const Member member = admit(key.Fingerprint());
    credential.set_name(member.name);
    credential.set_certificate(authority_.Certify(member, key).Pem());
    credential.set_time(UnixTime());
    LogInfo(fmt::format("certified the {} {}", member.role, member.name));
  });
}

bool EnrolmentService::IsBarred(const std::string& address) {
  const Lock lock(mutex_);
  const auto found = failures_.find(address);
  return found != failures_.end() && found->second.IsSpent();
}

void EnrolmentService::CountFailure(const std::string& address) {
  const Lock lock(mutex_);
  if (failures_.size() >= limits::kOwners) failures_.clear();
  failures_.try_emplace(address, limits::kFailedEnrolments / 60, limits::kFailedEnrolments).first->second.Take();
}

grpc::Status EnrolmentService::Enrol(grpc::ServerContext* context, const v1::EnrolRequest* request,
                                     v1::Credential* credential) {
  const std::string address = context->peer().substr(0, context->peer().rfind(':'));
  // A good token always passes, so one device that is wrong does not hold up the others behind its address.
  if (IsBarred(address) && !store_.IsInvited(request->secret())) {
    return {grpc::StatusCode::RESOURCE_EXHAUSTED,
            "too many enrolments from this address have failed; check the token, and try again in a minute"};
  }
  grpc::Status status = Certify(*request, *credential, [&](const std::string& key) {
    Member member = store_.Enrol(request->secret(), key, request->name());
    hub_.Disconnect(member.name);  // If it replaces another.
    return member;
  });
  if (status.ok()) return status;
  CountFailure(address);
  LogWarning(fmt::format("an enrolment from {} failed: {}", address, status.error_message()));
  return status;
}

grpc::Status EnrolmentService::Renew(grpc::ServerContext* /*context*/, const v1::EnrolRequest* request,
                                     v1::Credential* credential) {
  return Certify(*request, *credential, [&](const std::string& key) { return store_.Find(key); });
}

}  // namespace covey
