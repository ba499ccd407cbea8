// The coordinator's unary and server-streaming calls.
#pragma once

#include "covey/v1/analyst.grpc.pb.h"
#include "covey/v1/application.grpc.pb.h"
#include "covey/v1/bandit.grpc.pb.h"
#include "server/bandit/desk.h"
#include "server/service/authority.h"
#include "server/service/hub.h"

namespace covey {

class AnalystService final : public v1::Analyst::Service {
 public:
  AnalystService(const Authority& authority, Store& store, Hub& hub)
      : authority_(authority), store_(store), hub_(hub) {}

  grpc::Status Analyse(grpc::ServerContext* context, const v1::Task* task,
                       grpc::ServerWriter<v1::Event>* events) override;
  grpc::Status ListMembers(grpc::ServerContext* context, const v1::Request::Empty* nothing,
                           v1::Members* members) override;
  grpc::Status Invite(grpc::ServerContext* context, const v1::Invitation* invitation,
                      v1::InvitationToken* token) override;
  grpc::Status Revoke(grpc::ServerContext* context, const v1::Revocation* revocation,
                      v1::Request::Empty* nothing) override;

 private:
  const Authority& authority_;
  Store& store_;
  Hub& hub_;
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

class EnrolmentService final : public v1::Enrolment::Service {
 public:
  EnrolmentService(const Authority& authority, Store& store) : authority_(authority), store_(store) {}

  grpc::Status Enrol(grpc::ServerContext* context, const v1::EnrolRequest* request,
                     v1::Credential* credential) override;
  grpc::Status Renew(grpc::ServerContext* context, const v1::EnrolRequest* request,
                     v1::Credential* credential) override;

 private:
  grpc::Status Certify(const v1::EnrolRequest& request, v1::Credential& credential,
                       const std::function<Member(const std::string& key)>& admit);

  const Authority& authority_;
  Store& store_;
};

}  // namespace covey
