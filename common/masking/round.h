// What owners and the coordinator agree on in one masked sum: secure aggregation (Bonawitz et al. 2017) on a sparse
// graph (Bell et al. 2020).
//
// The counts and the sums are two parts, with separate secrets. For each part, owner u uploads
//
//     x(u) + mask(seed(u)) + Σ over its neighbours v of ±mask(seed agreed by u and v),
//
// where the two ends of an edge take opposite signs. Before that, it shares its own seed, and a key that gives its
// edges' seeds, among its circle: itself and its neighbours. To open a part, a majority of each circle reveals shares
// of u's seed if u was counted, or of u's key if it was not. Either removes u's masks from the total; only both would
// uncover x(u).
//
// With escrow, the edges' seeds are derived from the secret that two neighbours agree on for their channel, and the key
// unseals a copy of them that u leaves with the coordinator. If any owner does not offer that, none uses it: the key is
// then the X25519 key with which u agrees on them, which takes three times as many agreements.
//
//     advertise    fresh public keys, signed
//     share        the roster and the neighbours' keys come down; sealed shares go up
//     upload       the shares are delivered; the masked parts go up
//     confirm      the list of those counted comes down; owners prove to each other that they were given the same
//     open counts  with proofs from a majority of its circle, an owner reveals shares of the first part
//     open sums    if the counts pass its policy, it reveals shares of the second
#pragma once

#include <string>

#include "common/base/ranges.h"
#include "common/masking/primitives.h"
#include "covey/v1/sum.pb.h"

namespace covey {

enum Part { kCountsPart, kSumsPart, kParts };

// The circles of a roster. Up to 33 owners form one; more stand on a ring, in an order that the roster's hash fixes,
// with 16 neighbours on each side.
class Circles {
 public:
  explicit Circles(const std::vector<std::string>& roster);

  // Sorted places in the roster, `owner` among them.
  Indices Of(int owner) const;
  int size() const;
  int majority() const { return size() / 2 + 1; }
  const std::string& roster_hash() const { return roster_hash_; }

 private:
  std::string roster_hash_;
  Indices ring_;
  Indices place_on_ring_;
};

// The seeds of an owner's edges in one part, in the order of its circle. That at its own place is not used.
using EdgeSeeds = std::vector<std::string>;

std::string SealEdges(std::string_view key, const EdgeSeeds& seeds);
// Empty if the key does not fit.
EdgeSeeds UnsealEdges(std::string_view key, std::string_view sealed);
// The seed of an edge, without escrow.
std::string AgreeOnEdge(const ExchangeKey& key, std::string_view neighbour_key);

// Adds the mask of the edge between two owners, as `owner` adds it.
void AddEdgeMask(std::span<Fixed> values, std::string_view seed, int owner, int neighbour);

void AddParcel(v1::Parcels& parcels, int owner, std::string content);

}  // namespace covey
