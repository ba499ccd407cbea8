#include "server/api/services.h"

#include "common/base/limits.h"
#include "common/base/process.h"
#include "common/base/text.h"
#include "common/link/status.h"
#include "server/jobs/federation.h"
#include "server/members/authenticate.h"

namespace covey {

Member AnalystService::AnalystOf(const grpc::ServerContext& context) {
  return Authenticate(context, store_, {role::kAnalyst, role::kAdmin});
}

grpc::Status AnalystService::Analyse(grpc::ServerContext* context, const v1::Task* given,
                                     grpc::ServerWriter<v1::Event>* events) {
  return StatusOf([&] {
    const Member analyst = AnalystOf(*context);
    v1::Task task = *given;
    RefuseUnknownFields(task, "covey-server");
    v1::Event last;
    const auto watch = [&](const std::string& line) {
      if (context->IsCancelled()) Fail("the caller has gone");
      store_.Find(analyst.key);
      if (line == last.progress().activity()) return;
      last.mutable_progress()->set_activity(line);
      events->Write(last);
    };
    if (task.has_tables()) {
      Federation federation(store_, hub_, analyst, "",
                            [&](const Activities& activities) { watch(InOneLine(activities)); });
      events->Write(covey::Analyse(task, federation));
    } else if (task.has_show()) {
      events->Write(jobs_.Follow(task.show(), analyst, watch));
    } else {
      const auto job = jobs_.Submit(task, analyst);
      last.set_job(job->id());
      events->Write(last);
      events->Write(job->Follow(watch));
    }
  });
}

grpc::Status AnalystService::ListJobs(grpc::ServerContext* context, const v1::JobFilter* filter, v1::Jobs* jobs) {
  return StatusOf([&] { *jobs = jobs_.List(AnalystOf(*context), filter->last()); });
}

grpc::Status AnalystService::Cancel(grpc::ServerContext* context, const v1::JobFilter* filter,
                                    v1::Request::Empty* /*nothing*/) {
  return StatusOf([&] { jobs_.Cancel(filter->id(), AnalystOf(*context)); });
}

grpc::Status AnalystService::OpenDashboard(grpc::ServerContext* context, const v1::Request::Empty* /*nothing*/,
                                           v1::DashboardLink* link) {
  return StatusOf([&] { link->set_url(log_in_(AnalystOf(*context))); });
}

grpc::Status AnalystService::ListMembers(grpc::ServerContext* context, const v1::Request::Empty* /*nothing*/,
                                         v1::Members* members) {
  return StatusOf([&] {
    AnalystOf(*context);
    *members = hub_.Members();
  });
}

grpc::Status AnalystService::Invite(grpc::ServerContext* context, const v1::Invitation* invitation,
                                    v1::InvitationToken* token) {
  return StatusOf([&] {
    Authenticate(*context, store_, {role::kAdmin});
    v1::Token content;
    content.set_address(invitation->address().empty() ? authority_.addresses()[0] : invitation->address());
    const auto host = [](const std::string& address) { return Address::Parse(address).host; };
    if (!Contains(Map(authority_.addresses(), host), host(content.address()))) {
      Fail(
          "the coordinator's certificate is for {}, and not for {}; add that to other_addresses in coordinator.toml, "
          "and restart it",
          Listing(authority_.addresses()), content.address());
    }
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
    v1::BanditCommand known = *command;
    RefuseUnknownFields(known, "covey-server");
    *reports = desk_.Manage(known, Authenticate(*context, store_, {role::kAnalyst, role::kAdmin}));
  });
}

}  // namespace covey
