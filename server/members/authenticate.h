// Who is calling, and whether it may.
#pragma once

#include "server/members/store.h"

namespace grpc {
class ServerContext;
}

namespace covey {

// The member whose certificate a call carries. The store, not the certificate, says what it may do.
Member Authenticate(const grpc::ServerContext& context, Store& store, std::initializer_list<std::string_view> roles);

}  // namespace covey
