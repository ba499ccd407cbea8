// The coordinator's state, and its members and invitations. Any thread may use it.
#pragma once

#include <optional>

#include "common/base/mutex.h"
#include "common/sqlite/database.h"
#include "common/tls/certificates.h"
#include "covey/v1/analyst.pb.h"
#include "server/round/conversation.h"

namespace covey {

struct Member {
  std::string key;  // Its fingerprint.
  std::string name;
  std::string role;

  bool is_admin() const { return role == role::kAdmin; }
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

  // Takes in an owner's hello, and warns if its ticket shows that one side has been restored.
  void Greet(const Member& owner, const v1::Reply::Hello& hello);
  // Logs it, and keeps it for `covey owners`.
  void Warn(const std::string& name, const std::string& warning);

  // Returns the invitation's secret, of which only a hash is kept.
  std::string Invite(const v1::Invitation& invitation);
  bool IsInvited(const std::string& secret);
  // `name` is the one that the member wants, if any. A key that is already a member's spends nothing.
  Member Enrol(const std::string& secret, const std::string& key, const std::string& name);

  void SetCatalog(const std::string& owner, const v1::Catalog& catalog);
  Catalogs LastCatalogs();

  // If this is a backup that is opened for the first time, when it was made.
  std::optional<int64_t> TakeBackupMark();

 private:
  friend class JobStore;  // A state file has one writing connection.

  Mutex mutex_;
  std::unique_ptr<Database> database_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace covey
