#include "server/members/store.h"

#include "common/base/clock.h"
#include "common/base/limits.h"
#include "common/base/names.h"
#include "common/base/process.h"
#include "common/base/ranges.h"
#include "common/tls/certificates.h"
#include "common/tls/secrets.h"
#include "sql/coordinator.h"

namespace covey {

namespace statements = sql::coordinator;

Store::Store(const Path& file) : database_(OpenState(file, std::array{statements::kVersion1, statements::kVersion2})) {}

void Store::Add(const Member& member) {
  const Lock lock(mutex_);
  database_->Run(statements::kAddMember, Blob{member.key}, member.name, member.role, nullptr);
}

Member Store::Find(const std::string& key) {
  const Lock lock(mutex_);
  Statement row = database_->Query(statements::kMemberByKey, Blob{key});
  if (!row.Step()) Fail<NotAccepted>("the coordinator does not know this key; ask its admin for an invitation");
  if (row.Integer(2) != 0) Fail<NotAccepted>("{} has been revoked; ask the admin for a new invitation", row.Text(0));
  return {key, row.Text(0), row.Text(1)};
}

v1::Members Store::Members() {
  const Lock lock(mutex_);
  v1::Members members;
  for (Statement row = database_->Query(statements::kMembers); row.Step();) {
    v1::Members::Member& member = *members.add_members();
    member.set_name(row.Text(0));
    member.set_role(row.Text(1));
    member.set_last_seen(row.Integer(2));
    member.set_version(row.Text(3));
    member.set_warning(row.Text(4));
    v1::Catalog catalog;
    catalog.ParseFromString(row.Text(5));
    member.set_policy(catalog.policy());
  }
  return members;
}

std::vector<std::string> Store::Owners() {
  const Lock lock(mutex_);
  std::vector<std::string> names;
  for (Statement row = database_->Query(statements::kOwners); row.Step();) names.push_back(row.Text(0));
  return names;
}

void Store::Revoke(const std::string& name) {
  const Lock lock(mutex_);
  Transaction transaction(*database_);
  if (database_->Run(statements::kRevoke, name) + database_->Run(statements::kWithdrawInvitations, name) == 0) {
    Fail("no owner, analyst or open invitation is named {}; `covey owners` and `covey analysts` list them", name);
  }
  transaction.Commit();
}

void Store::Seen(const std::string& name, const std::string& version) {
  const Lock lock(mutex_);
  Transaction transaction(*database_, Durability::kCrash);
  database_->Run(statements::kSeen, name, version);
  transaction.Commit();
}

void Store::Greet(const Member& owner, const v1::Reply::Hello& hello) {
  // A revoked key is not to overwrite what a new member of its name has said.
  const std::string name = Find(owner.key).name;
  Lock lock(mutex_);
  Transaction transaction(*database_, Durability::kCrash);
  Statement row = database_->Query(statements::kMemberByName, name);
  const auto kept = static_cast<uint64_t>(row.Step() ? row.Integer(2) : 0);
  row.Reset();
  database_->Run(statements::kSetTicket, name, hello.next_ticket());
  database_->Run(statements::kSetCatalog, name, Blob{hello.catalog().SerializeAsString()});
  database_->Run(statements::kSeen, name, hello.version().substr(0, limits::kNameBytes));
  transaction.Commit();
  lock.unlock();

  if (kept == hello.ticket() || kept == hello.next_ticket()) return;
  Warn(name, hello.ticket() >> 32 > kept >> 32
                 ? "it remembers a link that the coordinator does not, so the coordinator was restored from a backup"
                 : "it has forgotten its last link, so it was restored from a backup or cloned");
}

void Store::Warn(const std::string& name, const std::string& warning) {
  LogWarning(name + ": " + warning);
  const Lock lock(mutex_);
  database_->Run(statements::kWarn, name,
                 fmt::format("{} UTC: {}", Timestamp(static_cast<int64_t>(UnixTime())), warning));
}

std::string Store::Invite(const v1::Invitation& invitation) {
  CheckName(invitation.name());
  if (invitation.uses() < 1 || invitation.uses() > limits::kOwners)
    Fail<UsageError>("--uses takes 1 to {}", limits::kOwners);
  if (invitation.uses() > 1) CheckName(fmt::format("{}-{}", invitation.name(), 10 * limits::kOwners));
  ExpectOfPeer(invitation.seconds() > 0 &&
                   Contains(std::array{role::kOwner, role::kAnalyst, role::kApplication}, invitation.role()),
               "a malformed invitation");
  const Lock lock(mutex_);
  std::string replaced;
  if (invitation.replace()) {
    Statement row = database_->Query(statements::kMemberByName, invitation.name());
    if (!row.Step() || row.Text(1) != invitation.role() || invitation.uses() != 1) {
      Fail("--replace needs the name of one {0}, and {1} is none; `covey owners` and `covey analysts` list them",
           invitation.role(), invitation.name());
    }
    replaced = row.Text(0);
  } else if (invitation.uses() == 1 && database_->Integer(statements::kNameIsTaken, invitation.name()) != 0) {
    Fail("{0} is already a member; choose another name, or add --replace if it has lost its key", invitation.name());
  }
  std::string secret = RandomBytes(32);
  database_->Run(statements::kAddInvitation, Blob{Sha256(secret)}, invitation.name(), invitation.role(),
                 invitation.uses(), UnixTime() + invitation.seconds(), Blob{replaced});
  return secret;
}

bool Store::IsInvited(const std::string& secret) {
  const Lock lock(mutex_);
  Statement row = database_->Query(statements::kInvitation, Blob{Sha256(secret)});
  return row.Step() && row.Integer(3) < row.Integer(2) && row.Real(4) >= UnixTime();
}

Member Store::Enrol(const std::string& secret, const std::string& key, const std::string& name) {
  constexpr const char* kAskAgain = "ask the admin for a new one from `covey invite`";
  const std::string hash = Sha256(secret);
  const Lock lock(mutex_);
  Transaction transaction(*database_);
  Statement row = database_->Query(statements::kInvitation, Blob{hash});
  if (!row.Step()) Fail<NotAccepted>("this token is unknown, or was withdrawn; {}", kAskAgain);
  if (Statement known = database_->Query(statements::kMemberByKey, Blob{key}); known.Step()) {
    if (known.Integer(2) != 0) Fail<NotAccepted>("this key has been revoked; join with a new folder");
    return {key, known.Text(0), known.Text(1)};
  }
  if (row.Integer(3) >= row.Integer(2)) Fail<NotAccepted>("this token has already been used; {}", kAskAgain);
  if (row.Real(4) < UnixTime()) {
    Fail<NotAccepted>("this token expired at {} UTC; {}", Timestamp(row.Integer(4)), kAskAgain);
  }
  Member member{key, row.Text(0), row.Text(1)};
  // Bandits and owners' policies know an analyst by name, so only the admin may hand on a revoked one's.
  const bool needs_new_name = member.role != role::kOwner && row.Integer(2) > 1;
  const auto is_taken = [&]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return database_->Integer(needs_new_name ? statements::kNameWasUsed : statements::kNameIsTaken, member.name) != 0;
  };
  const std::string replaced = row.Text(5);
  database_->Run(statements::kRetire, Blob{replaced});
  if (!name.empty() && (row.Integer(2) > 1 || name != member.name)) {
    if (row.Integer(2) == 1)
      Fail<UsageError>("this token is for {}; leave out --name, or use a token made with --uses", member.name);
    CheckName(member.name = name);
    if (is_taken() || database_->Integer(statements::kNameIsPromised, name) != 0) {
      Fail<NotAccepted>(
          "the name {0} is taken; choose another, or ask the admin for a token from `covey invite --replace {0}`",
          name);
    }
  } else if (row.Integer(2) > 1) {
    int64_t number = row.Integer(3);
    do {
      member.name = fmt::format("{}-{}", row.Text(0), ++number);
    } while (is_taken());
  }
  if (is_taken()) Fail<NotAccepted>("another member has taken this token's name, {}; {}", member.name, kAskAgain);
  row.Reset();
  database_->Run(statements::kAddMember, Blob{key}, member.name, member.role, Blob{replaced});
  if (!replaced.empty()) database_->Run(statements::kPassOnJobs, Blob{replaced}, Blob{key});
  database_->Run(statements::kUseInvitation, Blob{hash});
  transaction.Commit();
  return member;
}

void Store::SetCatalog(const std::string& owner, const v1::Catalog& catalog) {
  const Lock lock(mutex_);
  Transaction transaction(*database_, Durability::kCrash);
  database_->Run(statements::kSetCatalog, owner, Blob{catalog.SerializeAsString()});
  transaction.Commit();
}

Catalogs Store::LastCatalogs() {
  const Lock lock(mutex_);
  Catalogs catalogs;
  for (Statement row = database_->Query(statements::kCatalogs); row.Step();)
    catalogs[row.Text(0)].ParseFromString(row.Text(1));
  return catalogs;
}

std::optional<int64_t> Store::TakeBackupMark() {
  const Lock lock(mutex_);
  const int64_t made = database_->Integer(statements::kBackupTime);
  if (made == 0) return std::nullopt;
  database_->Run(statements::kClearBackup);
  return made;
}

}  // namespace covey
