#include "server/service/services.h"

#include "common/base/limits.h"
#include "common/base/process.h"
#include "common/link/status.h"
#include "server/service/federation.h"

namespace covey {

grpc::Status AnalystService::Analyse(grpc::ServerContext* context, const v1::Task* task,
                                     grpc::ServerWriter<v1::Event>* events) {
  return StatusOf([&] {
    const auto report = [&](const v1::Progress& progress) {
      v1::Event event;
      *event.mutable_progress() = progress;
      events->Write(event);
    };
    Federation federation(store_, hub_, Authenticate(*context, store_, {role::kAnalyst, role::kAdmin}),
                          {report, [&] { return context->IsCancelled(); }});
    try {
      events->Write(covey::Analyse(*task, federation));
    } catch (const std::exception& error) {
      federation.RecordFailure(error.what());
      throw;
    }
  });
}

grpc::Status AnalystService::ListMembers(grpc::ServerContext* context, const v1::Request::Empty* /*nothing*/,
                                         v1::Members* members) {
  return StatusOf([&] {
    Authenticate(*context, store_, {role::kAnalyst, role::kAdmin});
    *members = store_.Members();
    for (v1::Members::Member& member : *members->mutable_members()) {
      member.set_online(hub_.IsOnline(member.name()));
      if (member.online()) member.set_last_seen(static_cast<int64_t>(UnixTime()));
    }
  });
}

grpc::Status AnalystService::Invite(grpc::ServerContext* context, const v1::Invitation* invitation,
                                    v1::InvitationToken* token) {
  return StatusOf([&] {
    Authenticate(*context, store_, {role::kAdmin});
    v1::Token content;
    content.set_address(authority_.address());
    content.set_authority(authority_.certificate().Der());
    content.set_secret(store_.Invite(*invitation));
    content.set_owner(invitation->role() == role::kOwner);
    token->set_token(TokenText(content));
  });
}

grpc::Status AnalystService::Revoke(grpc::ServerContext* context, const v1::Revocation* revocation,
                                    v1::Request::Empty* /*nothing*/) {
  return StatusOf([&] {
    Authenticate(*context, store_, {role::kAdmin});
    store_.Revoke(revocation->name());
    hub_.Disconnect(revocation->name());
    LogInfo(revocation->name() + " is revoked");
  });
}

grpc::Status ApplicationService::Choose(grpc::ServerContext* context, const v1::ChooseRequest* request,
                                        v1::ChooseReply* reply) {
  return StatusOf([&] {
    const Member caller = Authenticate(*context, store_, {role::kApplication, role::kAnalyst, role::kAdmin});
    // The rest of the caller's time is for the answer to get back.
    const std::chrono::nanoseconds left = context->deadline() - std::chrono::system_clock::now();
    *reply = desk_.Choose(*request, caller,
                          Clock::now() + std::min<std::chrono::nanoseconds>(left / 5 * 4, limits::kAuction));
  });
}

grpc::Status ApplicationService::Reward(grpc::ServerContext* context, const v1::RewardRequest* request,
                                        v1::RewardReply* reply) {
  return StatusOf([&] {
    *reply = desk_.Reward(*request, Authenticate(*context, store_, {role::kApplication, role::kAnalyst, role::kAdmin}));
  });
}

grpc::Status BanditAdminService::Manage(grpc::ServerContext* context, const v1::BanditCommand* command,
                                        v1::BanditReports* reports) {
  return StatusOf([&] {
    *reports = desk_.Manage(*command, Authenticate(*context, store_, {role::kAnalyst, role::kAdmin}));
  });
}

grpc::Status EnrolmentService::Certify(const v1::EnrolRequest& request, v1::Credential& credential,
                                       const std::function<Member(const std::string&)>& admit) {
  return StatusOf([&] {
    const Key key = Key::FromSigningRequest(request.signing_request());
    const Member member = admit(key.Fingerprint());
    credential.set_name(member.name);
    credential.set_certificate(authority_.Certify(member, key).Pem());
    LogInfo(fmt::format("certified the {} {}", member.role, member.name));
  });
}

grpc::Status EnrolmentService::Enrol(grpc::ServerContext* /*context*/, const v1::EnrolRequest* request,
                                     v1::Credential* credential) {
  return Certify(*request, *credential, [&](const std::string& key) { return store_.Enrol(request->secret(), key); });
}

grpc::Status EnrolmentService::Renew(grpc::ServerContext* /*context*/, const v1::EnrolRequest* request,
                                     v1::Credential* credential) {
  return Certify(*request, *credential, [&](const std::string& key) { return store_.Find(key); });
}

}  // namespace covey
