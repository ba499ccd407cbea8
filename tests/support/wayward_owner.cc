#include "tests/support/wayward_owner.h"

#include "common/link/channel.h"
#include "common/link/frames.h"

namespace covey {

WaywardOwner::WaywardOwner(const Path& home, Whim whim)
    : seat_(Home(home)), thread_([this, whim = std::move(whim)] { Run(whim); }) {}

bool WaywardOwner::Send(Stream& stream, const v1::Reply& reply) {
  return std::ranges::all_of(ToFrames(reply), [&](const v1::Frame& frame) { return stream.Write(frame); });
}

void WaywardOwner::Run(const Whim& whim) {
  v1::Owner::Stub stub(Dial(Profile::Read(seat_.home.profile())));
  const auto stream = stub.Link(&context_);
  Send(*stream, seat_.owner.Hello());
  FrameReader<v1::Request> reader;
  for (v1::Frame frame; stream->Read(&frame);) {
    const std::optional<v1::Request> request = reader.Add(frame);
    if (request && request->has_end()) seat_.owner.End(request->job());
    if (!request || request->has_end()) continue;
    v1::Reply reply = seat_.owner.Accept(*request)();
    if (!whim(*request, reply, *stream) || !Send(*stream, reply)) break;
  }
  context_.TryCancel();
  stream->Finish();
}

}  // namespace covey
