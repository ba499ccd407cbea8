#include "server/members/authenticate.h"

#include <grpcpp/grpcpp.h>

namespace covey {

Member Authenticate(const grpc::ServerContext& context, Store& store, std::initializer_list<std::string_view> roles) {
  const auto pems = context.auth_context()->FindPropertyValues(GRPC_X509_PEM_CERT_PROPERTY_NAME);
  if (pems.empty()) Fail<NotAccepted>("this call needs a certificate; enrol with a token from `covey invite`");
  Member member = store.Find(Certificate::FromPem({pems[0].data(), pems[0].size()}).key().Fingerprint());
  if (!Contains(roles, member.role)) {
    Fail<NotAccepted>("{} is an {}, and this needs an {}'s profile", member.name, member.role, *roles.begin());
  }
  return member;
}

}  // namespace covey
