// A real owner on a real stream, in this process, whose answers a test may change.
#pragma once

#include <grpcpp/grpcpp.h>

#include <thread>

#include "covey/v1/owner.grpc.pb.h"
#include "tests/support/table_top.h"

namespace covey {

class WaywardOwner {
 public:
  using Stream = grpc::ClientReaderWriter<v1::Frame, v1::Frame>;
  // Is shown each answer before it is sent. It returns false to hang up.
  using Whim = std::function<bool(const v1::Request&, v1::Reply&, Stream&)>;

  WaywardOwner(const Path& home, Whim whim);
  ~WaywardOwner() { context_.TryCancel(); }

  static bool Send(Stream& stream, const v1::Reply& reply);

 private:
  void Run(const Whim& whim);

  TableTop::Seat seat_;
  grpc::ClientContext context_;
  std::jthread thread_;
};

}  // namespace covey
