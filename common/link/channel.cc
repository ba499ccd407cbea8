#include "common/link/channel.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <grpcpp/grpcpp.h>

#include "common/base/limits.h"
#include "common/link/call.h"
#include "common/tls/certificates.h"
#include "common/tls/secrets.h"
#include "covey/v1/owner.grpc.pb.h"

namespace covey {
namespace {

constexpr std::string_view kTokenPrefix = "covey1_";
constexpr std::chrono::days kRenewBefore{30};

// Makes one of the Enrolment calls, which present no certificate, and keeps the one that it gets.
template <class Method>
double Certify(Profile& profile, const std::string& secret, Method method) {
  v1::EnrolRequest request;
  request.set_secret(secret);
  request.set_name(profile.name);
  request.set_signing_request(Key::FromPem(profile.key).SigningRequest());
  const v1::Credential credential =
      Call(Dial({.address = profile.address, .authority = profile.authority, .proxy = profile.proxy}), profile.address,
           method, request);
  profile.name = credential.name();
  profile.certificate = Certificate::FromPem(credential.certificate()).Pem();
  return credential.time();
}

}  // namespace

std::shared_ptr<grpc::Channel> Dial(const Profile& profile, Clock::duration ping) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, !profile.proxy.empty());
  if (!profile.proxy.empty()) arguments.SetString(GRPC_ARG_HTTP_PROXY, profile.proxy);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, Milliseconds(ping));
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, Milliseconds(kMembersPatience));
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Measuring the link would add pings to each step of a job. The price is that at most a mebibyte comes down in each
  // round trip.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_MAX_METADATA_SIZE, 1 << 20);  // An error's text travels as metadata.
  arguments.SetMaxReceiveMessageSize(limits::kMessageBytes);
  return grpc::CreateCustomChannel("dns:///" + profile.address,
                                   grpc::SslCredentials({profile.authority, profile.key, profile.certificate}),
                                   arguments);
}

void CheckCall(const grpc::Status& status, const std::string& address) {
  const std::string message = status.error_message();
  switch (status.error_code()) {
    case grpc::StatusCode::OK:
      return;
    case grpc::StatusCode::UNAVAILABLE:
    case grpc::StatusCode::DEADLINE_EXCEEDED:
      if (address.starts_with("unix:"))
        Fail<Unreachable>("cannot reach the daemon at {}; check that `covey-client run` serves it ({})", address,
                          message);
      if (message.find("is not in peer certificate") != std::string::npos) {
        Fail(
            "the coordinator answers at {0}, but its certificate does not have that name; dial one of its own "
            "addresses, or have its admin add {0} to other_addresses in coordinator.toml",
            address);
      }
      Fail<Unreachable>("cannot reach the coordinator at {}; check that covey-server runs there ({})", address,
                        message);
    case grpc::StatusCode::UNIMPLEMENTED:
      Fail("{} does not offer this call; check the address, and that it runs the same version of Covey", address);
    case grpc::StatusCode::UNAUTHENTICATED:
      Fail<NotAccepted>("{}", message);
    case grpc::StatusCode::INVALID_ARGUMENT:
      Fail<UsageError>("{}", message);
    default:
      Fail("{}", message);
  }
}

std::string TokenText(const v1::Token& token) {
  return std::string(kTokenPrefix) + absl::WebSafeBase64Escape(token.SerializeAsString());
}

v1::Token ParseToken(std::string text) {
  // Mail wraps long lines.
  std::erase_if(text, absl::ascii_isspace);
  std::string bytes;
  v1::Token token;
  if (!text.starts_with(kTokenPrefix) || !absl::WebSafeBase64Unescape(text.substr(kTokenPrefix.size()), &bytes) ||
      !token.ParseFromString(bytes) || token.secret().empty()) {
    Fail<UsageError>("that is not a whole token; copy all that `covey invite` printed, from {} on", kTokenPrefix);
  }
  return token;
}

Profile ProfileFor(const v1::Token& token) {
  return {.address = token.address(),
          .authority = Certificate::FromDer(token.authority()).Pem(),
          .key = Key::Generate().Pem(),
          .invitation = token.owner() ? Hex(Sha256(token.secret())) : ""};
}

void Enrol(const v1::Token& token, Profile& profile, const Path& key_file) {
  if (!std::filesystem::exists(key_file)) WritePrivateFile(key_file, profile.key);
  profile.key = ReadFile(key_file);
  try {
    Certify(profile, token.secret(), &v1::Enrolment::Stub::Enrol);
  } catch (const NotAccepted&) {
    std::filesystem::remove(key_file);
    throw;
  }
}

double Renew(Profile& profile) { return Certify(profile, "", &v1::Enrolment::Stub::Renew); }

Profile FreshProfile(const Path& path) {
  Profile profile = Profile::Read(path);
  if (Certificate::FromPem(profile.certificate).ExpiresWithin(kRenewBefore)) {
    Renew(profile);
    profile.Write(path);
  }
  return profile;
}

}  // namespace covey
