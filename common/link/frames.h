// Cuts a message of any size into frames that gRPC accepts, and puts it together again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "covey/v1/owner.pb.h"

namespace covey {

inline constexpr size_t kFrameBytes = 1 << 20;

// `bytes` may hold more fields of the same message.
inline std::vector<v1::Frame> ToFrames(const google::protobuf::MessageLite& message, std::string bytes = {}) {
  if (message.ByteSizeLong() > limits::kMessageBytes) Fail("a message would be larger than 1 GiB; use a smaller model");
  message.AppendToString(&bytes);
  std::vector<v1::Frame> frames(bytes.size() / kFrameBytes + 1);
  for (size_t i = 0; i < frames.size(); ++i) frames[i].set_piece(bytes.substr(i * kFrameBytes, kFrameBytes));
  frames.back().set_last(true);
  return frames;
}

template <class Message>
class FrameReader {
 public:
  // The message, if this frame ends one.
  std::optional<Message> Add(const v1::Frame& frame, size_t most_bytes = limits::kMessageBytes) {
    ExpectOfPeer(
        bytes_.size() + frame.piece().size() <= most_bytes && (frame.last() || frame.piece().size() == kFrameBytes),
        "an endless message");
    bytes_ += frame.piece();
    if (!frame.last()) return std::nullopt;
    Message message;
    ExpectOfPeer(message.ParseFromString(std::exchange(bytes_, {})), "bytes that are no message");
    return message;
  }

 private:
  std::string bytes_;
};

// A message with fields from a later version could be misread, so it is refused whole.
inline void RefuseUnknownFields(google::protobuf::Message& message, const char* program) {
  const size_t size = message.ByteSizeLong();
  message.DiscardUnknownFields();
  if (message.ByteSizeLong() != size) Fail("this needs a newer {} than {}; upgrade it", program, COVEY_VERSION);
}

}  // namespace covey
