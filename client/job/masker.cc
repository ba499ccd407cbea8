#include "client/job/masker.h"

#include "common/base/limits.h"
#include "common/sqlite/database.h"

namespace covey {
namespace {

void Insist(bool holds, const char* otherwise) {
  if (!holds)
    Fail("the masked sum was stopped, because {}; if this happens again, ask who runs the coordinator", otherwise);
}

std::string Slice(const std::string& secrets, Part part, bool key) {
  return secrets.substr((2 * part + key) * kSecretBytes, kSecretBytes);
}

template <class Range>
bool Ascends(const Range& range) {
  return std::adjacent_find(range.begin(), range.end(), std::greater_equal()) == range.end();
}

}  // namespace

Identity::Identity(const Profile& profile)
    : name_(profile.name),
      certificate_(Certificate::FromPem(profile.certificate).Der()),
      key_(Key::FromPem(profile.key)),
      authority_(Certificate::FromPem(profile.authority).key()),
      others_(key_) {}

bool Identity::SignedBy(const std::string& owner, const std::string& certificate, std::string_view message,
                        std::string_view signature) const {
  const Lock lock(mutex_);
  auto known = checked_.find(owner);
  if (known == checked_.end() || known->second.first != certificate) {
    const std::optional<std::string> point = authority_.PointIn(certificate, owner, role::kOwner);
    if (!point) return false;
    if (checked_.size() >= 1024) checked_.clear();
    known = checked_.insert_or_assign(owner, std::pair(certificate, *point)).first;
  }
  others_.Use(known->second.second);
  return others_.Signed(message, signature);
}

Masker::Masker(std::shared_ptr<const Identity> identity, Contribution contribution, Randomness random)
    : identity_(std::move(identity)), contribution_(std::move(contribution)), random_(std::move(random)) {}

v1::SumReply Masker::Step(const v1::SumRequest& request, const Guards& guards) {
  Insist(std::exchange(next_step_, -1) == request.step_case(), "a step came twice or out of turn");
  v1::SumReply reply;
  switch (request.step_case()) {
    case v1::SumRequest::kAdvertise:
      round_ = request.advertise().round();
      ExpectOfPeer(round_.size() == kSecretBytes, "a round with no name");
      guards.on_round(round_);
      *reply.mutable_keys() = Advertise();
      reply.set_offers_escrow(true);
      break;
    case v1::SumRequest::kShare:
      guards.on_owners(request.share().roster_size());
      reply = Share(request.share());
      break;
    case v1::SumRequest::kUpload:
      *reply.mutable_upload() = Upload(request.upload());
      break;
    case v1::SumRequest::kConfirm:
      guards.on_owners(request.confirm().counted_size());
      *reply.mutable_parcels() = Confirm(request.confirm());
      break;
    case v1::SumRequest::kOpenCounts:
      CheckProofs(request.open_counts());
      *reply.mutable_parcels() = Reveal(kCountsPart);
      break;
    default:
      guards.on_counts(request.open_sums().counts());
      *reply.mutable_parcels() = Reveal(kSumsPart);
      return reply;
  }
  next_step_ = request.step_case() + 1;
  return reply;
}

std::string Masker::Statement(const v1::RoundKeys& keys) const {
  Insist(keys.masks_size() == kParts && keys.channel().size() == kSecretBytes && keys.masks(0).size() == kSecretBytes,
         "an owner's keys are malformed");
  return "covey round keys" + round_ + contribution_.subject + keys.channel() + keys.masks(0) + keys.masks(1);
}

std::string Masker::ChannelKey(int from, int to, std::string_view purpose) const {
  return circle_.at(from == place_ ? to : from)
      .channel.value()
      .KeyFor(fmt::format("covey {} {} {}{}", from, to, circles_->roster_hash(), purpose));
}

void Masker::NeedMajority(int owners) const {
  Insist(owners >= circles_->majority(), "most of this owner's neighbours dropped out");
}

v1::RoundKeys Masker::Advertise() {
  secrets_ = random_(2 * kSecretBytes * kParts);
  v1::RoundKeys keys;
  keys.set_certificate(identity_->certificate());
  keys.set_channel(channel_key_.emplace(random_(kSecretBytes)).Public());
  for (const Part part : {kCountsPart, kSumsPart}) {
    keys.add_masks(mask_keys_.emplace_back(Slice(secrets_, part, /*key=*/true)).Public());
  }
  keys.set_signature(identity_->Sign(Statement(keys)));
  return keys;
}

v1::SumReply Masker::Share(const v1::SumRequest::Share& request) {
  const std::vector<std::string> roster = ToVector(request.roster());
  roster_size_ = Size(roster);
  place_ = IndexOf(roster, identity_->name());
  Insist(roster_size_ <= limits::kOwners && place_ < roster_size_ && Ascends(roster), "the roster is malformed");
  const Indices circle = circles_.emplace(roster).Of(place_);
  const std::vector<std::string> shares = SplitSecret(secrets_, Size(circle), circles_->majority(), random_);
  v1::SumReply reply;
  v1::Parcels& sealed = *reply.mutable_parcels();
  for (int holder = 0; const int owner : circle) {
    Neighbour& neighbour = circle_[owner];
    if (owner == place_) {
      neighbour.share = shares[holder++];
      for (EdgeSeeds& seeds : edges_) seeds.emplace_back(kSecretBytes, '\0');
      continue;
    }
    Insist(request.neighbours().contains(owner), "a neighbour's keys were withheld");
    const v1::RoundKeys& keys = request.neighbours().at(owner);
    Insist(identity_->SignedBy(roster[owner], keys.certificate(), Statement(keys), keys.signature()),
           "a neighbour did not sign these keys for this round and this job");
    neighbour.channel.emplace(channel_key_->SharedWith(keys.channel()));
    AgreeOnEdges(owner, keys, request.escrow());
    AddParcel(sealed, owner, Seal(ChannelKey(place_, owner, "share"), shares[holder++]));
  }
  if (!request.escrow()) return reply;
  for (const Part part : {kCountsPart, kSumsPart})
    reply.add_escrows(SealEdges(Slice(secrets_, part, /*key=*/true), edges_[part]));
  return reply;
}

void Masker::AgreeOnEdges(int neighbour, const v1::RoundKeys& keys, bool escrow) {
  const auto [low, high] = std::minmax(place_, neighbour);
  for (const Part part : {kCountsPart, kSumsPart}) {
    edges_[part].push_back(escrow ? ChannelKey(low, high, part == kCountsPart ? "counts" : "sums")
                                  : AgreeOnEdge(mask_keys_[part], keys.masks(part)));
  }
}

v1::Upload Masker::Upload(const v1::Parcels& shares) {
  for (const v1::Parcel& parcel : shares.parcels()) {
    const int owner = static_cast<int>(parcel.owner());
    Insist(circle_.contains(owner) && circle_[owner].share.empty(), "a share came twice or from a stranger");
    circle_[owner].share = Unseal(ChannelKey(owner, place_, "share"), parcel.content()).value_or("");
    Insist(circle_[owner].share.size() == secrets_.size(), "a share was altered");
  }
  std::erase_if(circle_, [](const auto& entry) { return entry.second.share.empty(); });
  NeedMajority(Size(circle_));

  v1::Upload upload;
  for (const Part part : {kCountsPart, kSumsPart}) {
    std::vector<Fixed> values = std::move(contribution_.parts[part]);
    AddMask(values, Slice(secrets_, part, /*key=*/false), Sign::kPlus);
    for (int edge = 0; const int owner : circles_->Of(place_)) {
      if (owner != place_ && circle_.contains(owner)) AddEdgeMask(values, edges_[part][edge], place_, owner);
      ++edge;
    }
    *(part == kCountsPart ? upload.mutable_counts() : upload.mutable_sums()) = ToBytes(values);
  }
  return upload;
}

v1::Parcels Masker::Confirm(const v1::SumRequest::Confirm& request) {
  counted_.assign(request.counted().begin(), request.counted().end());
  Insist(Ascends(counted_) && Contains(counted_, place_) && counted_.front() >= 0 && counted_.back() < roster_size_,
         "the list of those counted is malformed");
  counted_hash_ = Sha256(AsBlob<int>(counted_).bytes);
  v1::Parcels proofs;
  for (const int owner : circles_->Of(place_)) {
    if (owner == place_ || !Contains(counted_, owner)) continue;
    Insist(circle_.contains(owner), "an owner was counted whose share was withheld");
    AddParcel(proofs, owner, ChannelKey(place_, owner, counted_hash_));
  }
  NeedMajority(proofs.parcels_size() + 1);
  return proofs;
}

void Masker::CheckProofs(const v1::Parcels& proofs) const {
  Indices agreeing = {place_};
  for (const v1::Parcel& proof : proofs.parcels()) {
    const int owner = static_cast<int>(proof.owner());
    Insist(owner != place_ && circle_.contains(owner) && proof.content() == ChannelKey(owner, place_, counted_hash_),
           "owners were given different lists of those counted");
    AddOnce(agreeing, owner);
  }
  NeedMajority(Size(agreeing));
}

v1::Parcels Masker::Reveal(Part part) const {
  v1::Parcels shares;
  for (const auto& [owner, neighbour] : circle_) {
    AddParcel(shares, owner, Slice(neighbour.share, part, /*key=*/!Contains(counted_, owner)));
  }
  return shares;
}

}  // namespace covey
