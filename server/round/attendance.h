// The owners that a job has asked. An owner forgets its jobs when its link breaks, so one that is back on another link
// is asked nothing more.
#pragma once

#include "server/round/conversation.h"

namespace covey {

class Attendance {
 public:
  // `link` is a number that changes each time that the owner comes online.
  bool Admits(const std::string& owner, uint64_t link) { return links_.try_emplace(owner, link).first->second == link; }
  std::vector<std::string> owners() const { return OwnersIn(links_); }

 private:
  std::map<std::string, uint64_t> links_;
};

}  // namespace covey
