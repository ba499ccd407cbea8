#include "server/round/sum_round.h"

#include "common/base/parallel.h"
#include "common/base/text.h"

namespace covey {

void SumRound::TooFewLeft() const {
  throw Absent(fmt::format("the masked sum cannot be opened without {}, which dropped out", Listing(lost_)),
               "run the job again", lost_);
}

int SumRound::Place(const std::string& owner) const {
  return static_cast<int>(std::ranges::lower_bound(roster_, owner) - roster_.begin());
}

std::vector<std::string> SumRound::Counted() const {
  return Map(counted_, [&](int place) { return roster_[place]; });
}

Requests SumRound::Advance(Replies replies) {
  if (asked_ == v1::SumRequest::STEP_NOT_SET) return Start();
  ThrowFailures(replies);
  Append(lost_, Filter(present_, [&](const std::string& owner) { return !replies.contains(owner); }));
  present_ = OwnersIn(replies);
  if (Size(replies) < (circles_ ? circles_->majority() : 1)) TooFewLeft();
  const auto step = asked_;
  asked_ = static_cast<v1::SumRequest::StepCase>(std::min<int>(step + 1, v1::SumRequest::kOpenSums));
  switch (step) {
    case v1::SumRequest::kAdvertise:
      return OnKeys(replies);
    case v1::SumRequest::kShare:
      return OnShares(replies);
    case v1::SumRequest::kUpload:
      return OnUploads(replies);
    case v1::SumRequest::kConfirm:
      return Deliver(replies, &v1::SumRequest::mutable_open_counts);
    case v1::SumRequest::kOpenCounts:
      Unmask(kCountsPart, replies);
      return {};
    default:
      Unmask(kSumsPart, replies);
      return {};
  }
}

Requests SumRound::Start() {
  v1::Request request;
  v1::SumRequest& step = *request.mutable_sum();
  if (options_.round.empty()) {
    roster_ = options_.owners;
    step.mutable_upload();
  } else {
    step.mutable_advertise()->set_round(options_.round);
  }
  asked_ = step.step_case();
  return ToAll(present_ = options_.owners, request);
}

Requests SumRound::OnKeys(const Replies& replies) {
  for (const auto& [owner, reply] : replies) {
    ExpectOfOwner(owner, reply.sum().keys().masks_size() == kParts, "no round keys");
    roster_.push_back(owner);
    keys_.push_back(reply.sum().keys());
  }
  escrow_ = std::ranges::all_of(replies, [](const auto& reply) { return reply.second.sum().offers_escrow(); });
  circles_.emplace(roster_);
  lost_.clear();
  // The requests borrow one copy of the roster, and each gives it back before it is deleted.
  const auto names = std::make_shared<std::vector<std::string>>(roster_);
  const auto give_back = [names](v1::Request* request) {
    auto& roster = *request->mutable_sum()->mutable_share()->mutable_roster();
    roster.UnsafeArenaExtractSubrange(0, roster.size(), nullptr);
    delete request;
  };
  Requests requests;
  for (int place = 0; place < Size(roster_); ++place) {
    const std::shared_ptr<v1::Request> request(new v1::Request, give_back);
    v1::SumRequest::Share& share = *request->mutable_sum()->mutable_share();
    share.set_escrow(escrow_);
    share.mutable_roster()->Reserve(Size(*names));
    for (std::string& name : *names) share.mutable_roster()->UnsafeArenaAddAllocated(&name);
    for (const int neighbour : circles_->Of(place)) {
      if (neighbour != place) (*share.mutable_neighbours())[neighbour] = keys_[neighbour];
    }
    requests[roster_[place]] = request;
  }
  return requests;
}

Requests SumRound::OnShares(const Replies& replies) {
  for (const auto& [owner, reply] : replies) {
    shared_.push_back(Place(owner));
    ExpectOfOwner(owner, reply.sum().escrows_size() == (escrow_ ? kParts : 0), "no seeds in escrow");
    std::ranges::copy(reply.sum().escrows(), escrows_[shared_.back()].begin());
  }
  return Deliver(replies, &v1::SumRequest::mutable_upload);
}

// Passes each parcel on to the owner that it is for, labelled with its sender.
Requests SumRound::Deliver(const Replies& replies, v1::Parcels* (v1::SumRequest::*step)()) const {
  std::map<int, v1::Parcels*> inboxes;
  Requests requests;
  for (const auto& [owner, reply] : replies) {
    const auto request = std::make_shared<v1::Request>();
    inboxes[Place(owner)] = (request->mutable_sum()->*step)();
    requests[owner] = request;
  }
  for (const auto& [owner, reply] : replies) {
    for (const v1::Parcel& parcel : reply.sum().parcels().parcels()) {
      const auto inbox = inboxes.find(static_cast<int>(parcel.owner()));
      if (inbox != inboxes.end()) AddParcel(*inbox->second, Place(owner), parcel.content());
    }
  }
  return requests;
}

Requests SumRound::OnUploads(const Replies& replies) {
  v1::Request request;
  for (const auto& [owner, reply] : replies) {
    for (const Part part : {kCountsPart, kSumsPart}) {
      const v1::Upload& upload = reply.sum().upload();
      const std::string& bytes = part == kCountsPart ? upload.counts() : upload.sums();
      ExpectOfOwner(owner, bytes.size() == options_.sizes[part] * sizeof(Fixed), "an upload of the wrong size");
      std::vector<Fixed> values = FixedFromBytes(bytes, options_.sizes[part]);
      for (size_t i = 0; i < totals_[part].size(); ++i) values[i] += totals_[part][i];
      totals_[part] = std::move(values);
    }
    counted_.push_back(Place(owner));
    request.mutable_sum()->mutable_confirm()->add_counted(counted_.back());
  }
  return options_.round.empty() ? Requests() : ToAll(Counted(), request);
}

Requests SumRound::OpenSums() {
  v1::Request request;
  *request.mutable_sum()->mutable_open_sums()->mutable_counts() = ToBytes(totals_[kCountsPart]);
  return ToAll(present_, request);
}

// Empty if the key is not that owner's.
EdgeSeeds SumRound::RecoverEdges(Part part, int owner, const std::string& key) const {
  if (escrow_) return UnsealEdges(key, escrows_.at(owner)[part]);
  const ExchangeKey pair(key);
  if (pair.Public() != keys_[owner].masks(part)) return {};
  return Map(circles_->Of(owner), [&](int neighbour) { return AgreeOnEdge(pair, keys_[neighbour].masks(part)); });
}

void SumRound::Unmask(Part part, const Replies& replies) {
  std::vector<std::map<int, std::string>> shares(roster_.size());
  const auto circles = Map(Iota(Size(roster_)), [&](int owner) { return circles_->Of(owner); });
  for (const auto& [holder, reply] : replies) {
    for (const v1::Parcel& parcel : reply.sum().parcels().parcels()) {
      ExpectOfOwner(holder, parcel.owner() < roster_.size() && parcel.content().size() == kSecretBytes,
                    "a malformed share");
      const int place = IndexOf(circles[parcel.owner()], Place(holder));
      ExpectOfOwner(holder, place < circles_->size(), "a stranger's share");
      shares[parcel.owner()][place] = parcel.content();
    }
  }
  if (std::ranges::any_of(shared_, [&](int owner) { return Size(shares[owner]) < circles_->majority(); })) TooFewLeft();

  // Each thread adds up some of the masks.
  std::vector<std::vector<Fixed>> masks(std::clamp(Size(shared_) / 32, 1, Cores()),
                                        std::vector<Fixed>(totals_[part].size()));
  InParallel(Size(shared_), Size(masks), [&](int index, int thread) {
    const int owner = shared_[index];
    const std::string secret = RecoverSecret(shares[owner]);
    if (std::ranges::binary_search(counted_, owner)) return AddMask(masks[thread], secret, Sign::kMinus);
    // Its neighbours' edge masks are cancelled by those that it would have added.
    const EdgeSeeds seeds = RecoverEdges(part, owner, secret);
    ExpectOfPeer(seeds.size() == circles[owner].size(), "shares that do not fit together");
    for (int edge = 0; const int neighbour : circles[owner]) {
      if (std::ranges::binary_search(counted_, neighbour)) AddEdgeMask(masks[thread], seeds[edge], owner, neighbour);
      ++edge;
    }
  });
  for (const std::vector<Fixed>& mask : masks) {
    for (size_t i = 0; i < mask.size(); ++i) totals_[part][i] += mask[i];
  }
}

}  // namespace covey
