// The caller's side of a gRPC call.
#pragma once

#include <grpcpp/client_context.h>

#include "common/link/channel.h"

namespace covey {

// Makes a unary call, and throws if it fails or hangs.
template <class Stub, class Request, class Response>
Response Call(const std::shared_ptr<grpc::Channel>& channel, const std::string& address,
              grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
              const std::type_identity_t<Request>& request, std::chrono::seconds patience = std::chrono::minutes(2)) {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + patience);
  Response response;
  CheckCall((Stub(channel).*method)(&context, request, &response), address);
  return response;
}

}  // namespace covey
