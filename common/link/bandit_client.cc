#include "common/link/bandit_client.h"

#include "common/link/call.h"
#include "covey/v1/application.grpc.pb.h"
#include "covey/v1/bandit.grpc.pb.h"

namespace covey {

v1::ChooseReply BanditClient::Choose(const v1::ChooseRequest& request) const {
  return Call(channel_, address_, &v1::Bandits::Stub::Choose, request);
}

v1::RewardReply BanditClient::Reward(const v1::RewardRequest& request) const {
  return Call(channel_, address_, &v1::Bandits::Stub::Reward, request);
}

v1::BanditReports BanditClient::Manage(const v1::BanditCommand& command) const {
  return Call(channel_, address_, &v1::BanditAdmin::Stub::Manage, command);
}

}  // namespace covey
