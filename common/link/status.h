// Turns Covey's errors into gRPC's statuses.
#pragma once

#include <grpcpp/support/status.h>

#include "common/link/channel.h"

namespace covey {

// Runs a handler, and turns what it throws into the status from which CheckCall throws the same.
template <class Handler>
grpc::Status StatusOf(Handler handler) {
  try {
    handler();
    return grpc::Status::OK;
  } catch (const NotAccepted& error) {
    return {grpc::StatusCode::UNAUTHENTICATED, error.what()};
  } catch (const Unreachable& error) {
    return {grpc::StatusCode::UNAVAILABLE, error.what()};
  } catch (const UsageError& error) {
    return {grpc::StatusCode::INVALID_ARGUMENT, error.what()};
  } catch (const std::exception& error) {
    return {grpc::StatusCode::FAILED_PRECONDITION, error.what()};
  }
}

}  // namespace covey
