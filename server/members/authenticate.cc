#include "server/members/authenticate.h"

#include <grpcpp/grpcpp.h>

namespace covey {

Member Authenticate(const grpc::ServerContext& context, Store& store, std::initializer_list<std::string_view> roles) {
  const auto pems = context.auth_context()->FindPropertyValues(GRPC_X509_PEM_CERT_PROPERTY_NAME);
  if (pems.empty()) Fail<NotAccepted>("this call needs a certificate; enrol with a token from `covey invite`");
  // Reading a certificate takes longer than a decision, and an application calls with the same one again and again.
  thread_local std::pair<std::string, std::string> last;
  if (const std::string_view pem(pems[0].data(), pems[0].size()); pem != last.first)
    last = {std::string(pem), Certificate::FromPem(pem).key().Fingerprint()};
  Member member = store.Find(last.second);
  if (!Contains(roles, member.role)) {
    Fail<NotAccepted>("{} is an {}, and this needs an {}'s profile", member.name, member.role, *roles.begin());
  }
  return member;
}

}  // namespace covey
