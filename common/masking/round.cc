#include "common/masking/round.h"

#include "common/base/text.h"

namespace covey {
namespace {

std::string EscrowKey(std::string_view key) { return KeySource(key).KeyFor("covey escrow"); }

}  // namespace

Circles::Circles(const std::vector<std::string>& roster)
    : roster_hash_(Sha256(Join(roster, "\n"))), ring_(Iota(Size(roster))), place_on_ring_(roster.size()) {
  std::vector<Fixed> lots(roster.size());
  AddMask(lots, roster_hash_, Sign::kPlus);
  const std::string_view bytes = ToBytes(lots);
  std::ranges::sort(ring_, {}, [&](int owner) { return bytes.substr(owner * sizeof(Fixed), sizeof(Fixed)); });
  for (int place = 0; place < Size(ring_); ++place) place_on_ring_[ring_[place]] = place;
}

int Circles::size() const { return std::min(Size(ring_), 33); }

Indices Circles::Of(int owner) const {
  const int first = place_on_ring_[owner] + Size(ring_) - size() / 2;
  Indices circle = Map(Iota(size()), [&](int step) { return ring_[(first + step) % ring_.size()]; });
  std::ranges::sort(circle);
  return circle;
}

std::string SealEdges(std::string_view key, const EdgeSeeds& seeds) { return Seal(EscrowKey(key), Join(seeds, "")); }

EdgeSeeds UnsealEdges(std::string_view key, std::string_view sealed) {
  const std::string seeds = Unseal(EscrowKey(key), sealed).value_or("");
  return Map(Iota(static_cast<int>(seeds.size() / kSecretBytes)),
             [&](int place) { return seeds.substr(place * kSecretBytes, kSecretBytes); });
}

std::string AgreeOnEdge(const ExchangeKey& key, std::string_view neighbour_key) {
  return KeySource(key.SharedWith(neighbour_key)).KeyFor("covey mask");
}

void AddEdgeMask(std::span<Fixed> values, std::string_view seed, int owner, int neighbour) {
  AddMask(values, seed, owner < neighbour ? Sign::kPlus : Sign::kMinus);
}

void AddParcel(v1::Parcels& parcels, int owner, std::string content) {
  v1::Parcel& parcel = *parcels.add_parcels();
  parcel.set_owner(owner);
  parcel.set_content(std::move(content));
}

}  // namespace covey
