#include "cli/session/remote.h"

#include <grpcpp/grpcpp.h>

#include "common/link/call.h"
#include "covey/v1/analyst.grpc.pb.h"
#include "covey/v1/application.grpc.pb.h"
#include "covey/v1/bandit.grpc.pb.h"

namespace covey {

Remote::Remote(const Path& profile) {
  if (profile.empty()) {
    Fail<UsageError>(
        "no federation is chosen; give its profile with --profile or COVEY_PROFILE (or, for a fit on your own "
        "files, --db FILE)");
  }
  const Profile fresh = FreshProfile(profile);
  address_ = fresh.address;
  channel_ = Dial(fresh);
}

v1::Event Remote::Analyse(const v1::Task& task, const std::function<void(const v1::Progress&)>& report) const {
  grpc::ClientContext context;
  v1::Analyst::Stub stub(channel_);
  const auto events = stub.Analyse(&context, task);
  v1::Event result;
  for (v1::Event event; events->Read(&event);) event.has_progress() ? report(event.progress()) : result.Swap(&event);
  CheckCall(events->Finish(), address_);
  return result;
}

v1::Members Remote::Members() const { return Call(channel_, address_, &v1::Analyst::Stub::ListMembers, {}); }

std::string Remote::Invite(const v1::Invitation& invitation) const {
  return Call(channel_, address_, &v1::Analyst::Stub::Invite, invitation).token();
}

void Remote::Revoke(const std::string& name) const {
  v1::Revocation revocation;
  revocation.set_name(name);
  Call(channel_, address_, &v1::Analyst::Stub::Revoke, revocation);
}

v1::BanditReports Remote::Manage(const v1::BanditCommand& command) const {
  return Call(channel_, address_, &v1::BanditAdmin::Stub::Manage, command);
}

v1::ChooseReply Remote::Choose(const v1::ChooseRequest& request) const {
  return Call(channel_, address_, &v1::Bandits::Stub::Choose, request);
}

v1::RewardReply Remote::Reward(const v1::RewardRequest& request) const {
  return Call(channel_, address_, &v1::Bandits::Stub::Reward, request);
}

}  // namespace covey
