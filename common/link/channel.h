// Reaching a coordinator: enrolment, renewal and mutual TLS.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "common/base/error.h"
#include "common/link/profile.h"
#include "covey/v1/owner.pb.h"

namespace grpc {
class Channel;
class Status;
}  // namespace grpc

namespace covey {

// Both ends ping this often, which keeps a flow open through a NAT and finds a peer that is gone.
inline constexpr std::chrono::milliseconds kPingInterval{20'000};

// The coordinator has answered that it does not accept this member.
class NotAccepted : public Error {
 public:
  using Error::Error;
};

std::shared_ptr<grpc::Channel> Dial(const Profile& profile);

// Throws unless a call to the coordinator at `address` succeeded.
void CheckCall(const grpc::Status& status, const std::string& address);

std::string TokenText(const v1::Token& token);
v1::Token ParseToken(std::string text);

// Spends the token on a new key, which never leaves this machine.
Profile Enrol(const v1::Token& token);

// Reads a profile, and renews its certificate if that has expired or soon will.
Profile FreshProfile(const Path& path);

}  // namespace covey
