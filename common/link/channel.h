// Reaching a coordinator: enrolment, renewal and mutual TLS.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "common/base/clock.h"
#include "common/base/error.h"
#include "common/link/profile.h"
#include "covey/v1/owner.pb.h"

namespace grpc {
class Channel;
class Status;
}  // namespace grpc

namespace covey {

// Both ends ping an idle link, which keeps a flow open through a NAT and finds a peer that is gone. A daemon gives up
// on the answer sooner than the coordinator, so that it is back before it is missed.
inline constexpr std::chrono::seconds kPingInterval{20};
inline constexpr std::chrono::seconds kMembersPatience{10};
inline constexpr std::chrono::seconds kCoordinatorsPatience{15};

inline int Milliseconds(Clock::duration time) { return static_cast<int>(time / std::chrono::milliseconds(1)); }

std::shared_ptr<grpc::Channel> Dial(const Profile& profile, Clock::duration ping = kPingInterval);

// Throws unless a call to the coordinator at `address` succeeded.
void CheckCall(const grpc::Status& status, const std::string& address);

std::string TokenText(const v1::Token& token);
v1::Token ParseToken(std::string text);

// A profile with no certificate yet, and a new key, which never leaves this machine.
Profile ProfileFor(const v1::Token& token);
// Spends the token on that key, under the profile's name if it has one. The key waits in `key_file`, which the caller
// removes once it has stored the profile, so that a lost answer does not cost the token.
void Enrol(const v1::Token& token, Profile& profile, const Path& key_file);
// Gets a new certificate, and returns the coordinator's time.
double Renew(Profile& profile);

// Reads a profile, and renews its certificate if that has expired or soon will.
Profile FreshProfile(const Path& path);

}  // namespace covey
