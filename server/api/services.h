// The coordinator's unary and server-streaming calls.
#pragma once

#include "covey/v1/analyst.grpc.pb.h"
#include "covey/v1/application.grpc.pb.h"
#include "covey/v1/bandit.grpc.pb.h"
#include "server/bandit/desk.h"
#include "server/jobs/job_board.h"
#include "server/members/authority.h"
#include "server/members/hub.h"

namespace covey {

class AnalystService final : public v1::Analyst::Service {
 public:
  // `log_in` gives a link to the dashboard.
  AnalystService(const Authority& authority, Store& store, Hub& hub, JobBoard& jobs,
                 std::function<std::string(const Member&)> log_in)
      : authority_(authority), store_(store), hub_(hub), jobs_(jobs), log_in_(std::move(log_in)) {}

  grpc::Status Analyse(grpc::ServerContext* context, const v1::Task* task,
                       grpc::ServerWriter<v1::Event>* events) override;
  grpc::Status ListJobs(grpc::ServerContext* context, const v1::JobFilter* filter, v1::Jobs* jobs) override;
  grpc::Status Cancel(grpc::ServerContext* context, const v1::JobFilter* filter, v1::Request::Empty* nothing) override;
  grpc::Status OpenDashboard(grpc::ServerContext* context, const v1::Request::Empty* nothing,
                             v1::DashboardLink* link) override;
  grpc::Status ListMembers(grpc::ServerContext* context, const v1::Request::Empty* nothing,
                           v1::Members* members) override;
  grpc::Status Invite(grpc::ServerContext* context, const v1::Invitation* invitation,
                      v1::InvitationToken* token) override;
  grpc::Status Revoke(grpc::ServerContext* context, const v1::Revocation* revocation,
                      v1::Request::Empty* nothing) override;

 private:
  Member AnalystOf(const grpc::ServerContext& context);

  const Authority& authority_;
  Store& store_;
  Hub& hub_;
  JobBoard& jobs_;
  std::function<std::string(const Member&)> log_in_;
};

class ApplicationService final : public v1::Bandits::Service {
 public:
  ApplicationService(Store& store, BanditDesk& desk) : store_(store), desk_(desk) {}

  grpc::Status Choose(grpc::ServerContext* context, const v1::ChooseRequest* request, v1::ChooseReply* reply) override;
  grpc::Status Reward(grpc::ServerContext* context, const v1::RewardRequest* request, v1::RewardReply* reply) override;

 private:
  Store& store_;
  BanditDesk& desk_;
};

class BanditAdminService final : public v1::BanditAdmin::Service {
 public:
  BanditAdminService(Store& store, BanditDesk& desk) : store_(store), desk_(desk) {}

  grpc::Status Manage(grpc::ServerContext* context, const v1::BanditCommand* command,
                      v1::BanditReports* reports) override;

 private:
  Store& store_;
  BanditDesk& desk_;
};

}  // namespace covey
