// The coordinator's state: members, invitations, jobs and results. Any thread may use it.
#pragma once

#include <absl/synchronization/mutex.h>

#include <optional>

#include "common/sqlite/database.h"
#include "covey/v1/analyst.pb.h"
#include "server/round/conversation.h"

namespace covey {

struct Member {
  std::string key;  // Its fingerprint.
  std::string name;
  std::string role;
};

class Store {
 public:
  explicit Store(const Path& file);

  void Add(const Member& member);
  // Throws NotAccepted unless the key is a member's.
  Member Find(const std::string& key);
  v1::Members Members();
  std::vector<std::string> Owners();
  // Also withdraws any invitation for that name.
  void Revoke(const std::string& name);
  void Seen(const std::string& name, const std::string& version);

  // Returns the invitation's secret, of which only a hash is kept.
  std::string Invite(const v1::Invitation& invitation);
  Member Enrol(const std::string& secret, const std::string& key);

  void SetCatalog(const std::string& owner, const v1::Catalog& catalog);
  Catalogs LastCatalogs();

  std::string AddJob(const Member& analyst);
  void FailJob(const std::string& id, const std::string& error);
  void SaveFit(const v1::Fit& fit, const v1::Totals& totals);
  v1::SavedFit LoadFit(const std::string& id, const Member& analyst, bool with_totals);

 private:
  absl::Mutex mutex_;
  std::unique_ptr<Database> database_ ABSL_PT_GUARDED_BY(mutex_);
};

}  // namespace covey
