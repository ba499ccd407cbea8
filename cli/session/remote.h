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

 private:
  std::string address_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace covey
