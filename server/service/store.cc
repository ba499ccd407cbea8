#include "server/service/store.h"

#include "common/base/clock.h"
#include "common/base/limits.h"
#include "common/base/ranges.h"
#include "common/base/text.h"
#include "common/link/channel.h"
#include "common/tls/certificates.h"
#include "common/tls/secrets.h"
#include "sql/coordinator.h"

namespace covey {

namespace statements = sql::coordinator;

Store::Store(const Path& file) : database_(OpenState(file, std::array{statements::kVersion1})) {}

void Store::Add(const Member& member) {
  const absl::MutexLock lock(&mutex_);
  database_->Run(statements::kAddMember, Blob{member.key}, member.name, member.role);
}

Member Store::Find(const std::string& key) {
  const absl::MutexLock lock(&mutex_);
  Statement row = database_->Query(statements::kMemberByKey, Blob{key});
  if (!row.Step()) Fail<NotAccepted>("the coordinator does not know this key; ask its admin for an invitation");
  if (row.Integer(2) != 0) Fail<NotAccepted>("{} has been revoked; ask the admin for a new invitation", row.Text(0));
  return {key, row.Text(0), row.Text(1)};
}

v1::Members Store::Members() {
  const absl::MutexLock lock(&mutex_);
  v1::Members members;
  for (Statement row = database_->Query(statements::kMembers); row.Step();) {
    v1::Members::Member& member = *members.add_members();
    member.set_name(row.Text(0));
    member.set_role(row.Text(1));
    member.set_last_seen(row.Integer(2));
    member.set_version(row.Text(3));
  }
  return members;
}

std::vector<std::string> Store::Owners() {
  return Map(Filter(Members().members(), [](const auto& member) { return member.role() == role::kOwner; }),
             &v1::Members::Member::name);
}

void Store::Revoke(const std::string& name) {
  const absl::MutexLock lock(&mutex_);
  Transaction transaction(*database_);
  if (database_->Run(statements::kRevoke, name) + database_->Run(statements::kWithdrawInvitations, name) == 0) {
    Fail("no owner, analyst or open invitation is named {}; `covey owners` and `covey analysts` list them", name);
  }
  transaction.Commit();
}

void Store::Seen(const std::string& name, const std::string& version) {
  const absl::MutexLock lock(&mutex_);
  Transaction transaction(*database_, Durability::kCrash);
  database_->Run(statements::kSeen, name, version);
  transaction.Commit();
}

std::string Store::Invite(const v1::Invitation& invitation) {
  CheckName(invitation.name());
  if (invitation.uses() < 1 || invitation.uses() > limits::kOwners)
    Fail<UsageError>("--uses takes 1 to {}", limits::kOwners);
  if (invitation.uses() > 1) CheckName(fmt::format("{}-{}", invitation.name(), 10 * limits::kOwners));
  ExpectOfPeer(invitation.seconds() > 0 &&
                   Contains(std::array{role::kOwner, role::kAnalyst, role::kApplication}, invitation.role()),
               "a malformed invitation");
  const absl::MutexLock lock(&mutex_);
  if (invitation.uses() == 1 && database_->Integer(statements::kNameIsTaken, invitation.name()) != 0) {
    Fail("{0} is already a member; choose another name, or first run `covey revoke {0}`", invitation.name());
  }
  std::string secret = RandomBytes(32);
  database_->Run(statements::kAddInvitation, Blob{Sha256(secret)}, invitation.name(), invitation.role(),
                 invitation.uses(), UnixTime() + invitation.seconds());
  return secret;
}

Member Store::Enrol(const std::string& secret, const std::string& key) {
  constexpr const char* kAskAgain = "ask the admin for a new one from `covey invite`";
  const std::string hash = Sha256(secret);
  const absl::MutexLock lock(&mutex_);
  Transaction transaction(*database_);
  Statement row = database_->Query(statements::kInvitation, Blob{hash});
  if (!row.Step()) Fail<NotAccepted>("this token is unknown, or was withdrawn; {}", kAskAgain);
  if (row.Integer(3) >= row.Integer(2)) Fail<NotAccepted>("this token has already been used; {}", kAskAgain);
  if (row.Real(4) < UnixTime()) {
    Fail<NotAccepted>("this token expired at {} UTC; {}", Timestamp(row.Integer(4)), kAskAgain);
  }
  Member member{key, row.Text(0), row.Text(1)};
  const auto is_taken = [&] { return database_->Integer(statements::kNameIsTaken, member.name) != 0; };
  if (row.Integer(2) > 1) {
    int64_t number = row.Integer(3);
    do {
      member.name = fmt::format("{}-{}", row.Text(0), ++number);
    } while (is_taken());
  }
  if (is_taken()) Fail<NotAccepted>("another member has taken this token's name, {}; {}", member.name, kAskAgain);
  row.Reset();
  database_->Run(statements::kAddMember, Blob{key}, member.name, member.role);
  database_->Run(statements::kUseInvitation, Blob{hash});
  transaction.Commit();
  return member;
}

void Store::SetCatalog(const std::string& owner, const v1::Catalog& catalog) {
  const absl::MutexLock lock(&mutex_);
  database_->Run(statements::kSetCatalog, owner, Blob{catalog.SerializeAsString()});
}

Catalogs Store::LastCatalogs() {
  const absl::MutexLock lock(&mutex_);
  Catalogs catalogs;
  for (Statement row = database_->Query(statements::kCatalogs); row.Step();)
    catalogs[row.Text(0)].ParseFromString(row.Text(1));
  return catalogs;
}

std::string Store::AddJob(const Member& analyst) {
  const absl::MutexLock lock(&mutex_);
  Transaction transaction(*database_, Durability::kCrash);
  const int64_t id = database_->Integer(statements::kAddJob, Blob{analyst.key});
  transaction.Commit();
  return std::to_string(id);
}

void Store::FailJob(const std::string& id, const std::string& error) {
  const absl::MutexLock lock(&mutex_);
  database_->Run(statements::kFailJob, id, error);
}

void Store::SaveFit(const v1::Fit& fit, const v1::Totals& totals) {
  const absl::MutexLock lock(&mutex_);
  database_->Run(statements::kSaveFit, fit.id(), Blob{fit.SerializeAsString()}, Blob{totals.SerializeAsString()});
}

v1::SavedFit Store::LoadFit(const std::string& id, const Member& analyst, bool with_totals) {
  const absl::MutexLock lock(&mutex_);
  Statement row = database_->Query(statements::kFit, id, Blob{analyst.key}, analyst.role == role::kAdmin, with_totals);
  if (!row.Step()) Fail("{} has no fit {}; a fit's id is in the first line of its report", analyst.name, id);
  v1::SavedFit saved;
  if (!saved.mutable_fit()->ParseFromString(row.Text(0)) || !saved.mutable_totals()->ParseFromString(row.Text(1))) {
    Fail("the stored fit {} is damaged; run it again", id);
  }
  return saved;
}

}  // namespace covey
