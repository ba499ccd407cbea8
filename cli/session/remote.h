// An analyst's calls to a coordinator.
#pragma once

#include <functional>

#include "common/link/profile.h"
#include "covey/v1/analyst.pb.h"

namespace grpc {
class Channel;
}

namespace covey {

class Remote {
 public:
  // Fails if `profile` is empty.
  explicit Remote(const Path& profile);

  v1::Event Analyse(const v1::Task& task, const std::function<void(const v1::Progress&)>& report) const;
  v1::Members Members() const;
  std::string Invite(const v1::Invitation& invitation) const;
  void Revoke(const std::string& name) const;

  v1::BanditReports Manage(const v1::BanditCommand& command) const;
  v1::ChooseReply Choose(const v1::ChooseRequest& request) const;
  v1::RewardReply Reward(const v1::RewardRequest& request) const;

 private:
  std::string address_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace covey
