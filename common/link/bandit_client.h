// The calls about bandits, to a coordinator or to a daemon's socket.
#pragma once

#include <memory>

#include "common/link/channel.h"
#include "covey/v1/bandit.pb.h"

namespace covey {

class BanditClient {
 public:
  v1::ChooseReply Choose(const v1::ChooseRequest& request) const;
  v1::RewardReply Reward(const v1::RewardRequest& request) const;
  v1::BanditReports Manage(const v1::BanditCommand& command) const;

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

 protected:
  std::shared_ptr<grpc::Channel> channel_;
  std::string address_;  // For messages.
};

}  // namespace covey
