// An application that asks its daemon which item to show, and reports a click on it.
//
//     shop_window SOCKET BANDIT HOUR
#include <grpcpp/grpcpp.h>

#include <iostream>

#include "covey/v1/application.grpc.pb.h"

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: shop_window SOCKET BANDIT HOUR\n";
    return 2;
  }
  const auto bandits = covey::v1::Bandits::NewStub(
      grpc::CreateChannel(std::string("unix:") + argv[1], grpc::InsecureChannelCredentials()));

  covey::v1::ChooseRequest request;
  request.set_bandit(argv[2]);
  (*request.mutable_context())["hour"].set_number(std::strtod(argv[3], nullptr));
  covey::v1::ChooseReply chosen;
  grpc::ClientContext choosing;
  grpc::Status status = bandits->Choose(&choosing, request, &chosen);

  if (status.ok()) {
    std::cout << "showing item " << chosen.choices(0).arm().id() << "\n";
    // Later, if the customer clicks. With no click there is nothing to report.
    covey::v1::RewardRequest click;
    click.set_decision(chosen.choices(0).decision());
    click.set_reward(1);
    covey::v1::RewardReply counted;
    grpc::ClientContext rewarding;
    status = bandits->Reward(&rewarding, click, &counted);
  }
  if (!status.ok()) std::cerr << status.error_message() << "\n";
  return status.ok() ? 0 : 1;
}
