// An owner's side of one masked sum; common/masking/round.h explains the protocol. It does no I/O. Each step can be
// taken once, in order, and a step that fails ends the round.
#pragma once

#include "common/base/mutex.h"
#include "common/link/profile.h"
#include "common/masking/round.h"
#include "common/tls/certificates.h"

namespace covey {

// An owner's enrolled key, and the means to recognise other owners'.
class Identity {
 public:
  explicit Identity(const Profile& profile);

  const std::string& name() const { return name_; }
  const std::string& certificate() const { return certificate_; }
  std::string Sign(std::string_view message) const { return key_.Sign(message); }
  bool SignedBy(const std::string& owner, const std::string& certificate, std::string_view message,
                std::string_view signature) const;

 private:
  std::string name_;
  std::string certificate_;  // In DER.
  Key key_;
  mutable Mutex mutex_;
  Verifier authority_ ABSL_GUARDED_BY(mutex_);
  mutable Verifier others_ ABSL_GUARDED_BY(mutex_);
  // Each owner's certificate, and the public point in it.
  mutable std::map<std::string, std::pair<std::string, std::string>> checked_ ABSL_GUARDED_BY(mutex_);
};

struct Contribution {
  std::string subject;  // A hash of what is being added up, on which the owners must agree.
  std::array<std::vector<Fixed>, kParts> parts;
};

class Masker {
 public:
  // These throw to stop the round.
  struct Guards {
    std::function<void(const std::string& round)> on_round;
    std::function<void(int owners)> on_owners;
    std::function<void(const std::string& counts)> on_counts;
  };

  Masker(std::shared_ptr<const Identity> identity, Contribution contribution, Randomness random);

  v1::SumReply Step(const v1::SumRequest& request, const Guards& guards);

 private:
  struct Neighbour {
    std::optional<KeySource> channel;  // From the secret that the two of them share.
    std::string share;                 // Of its secrets; empty if it dropped out before sharing them.
  };

  v1::RoundKeys Advertise();
  v1::SumReply Share(const v1::SumRequest::Share& request);
  void AgreeOnEdges(int neighbour, const v1::RoundKeys& keys, bool escrow);
  v1::Upload Upload(const v1::Parcels& shares);
  v1::Parcels Confirm(const v1::SumRequest::Confirm& request);
  void CheckProofs(const v1::Parcels& proofs) const;
  v1::Parcels Reveal(Part part) const;

  std::string Statement(const v1::RoundKeys& keys) const;
  std::string ChannelKey(int from, int to, std::string_view purpose) const;
  void NeedMajority(int owners) const;

  std::shared_ptr<const Identity> identity_;
  Contribution contribution_;
  Randomness random_;
  int next_step_ = v1::SumRequest::kAdvertise;
  std::string round_;
  std::string secrets_;  // For each part, a seed and a private key.
  std::optional<ExchangeKey> channel_key_;
  std::vector<ExchangeKey> mask_keys_;
  std::optional<Circles> circles_;
  int roster_size_ = 0;
  int place_ = 0;
  std::map<int, Neighbour> circle_;  // By place in the roster, this owner included.
  std::array<EdgeSeeds, kParts> edges_;
  Indices counted_;
  std::string counted_hash_;
};

}  // namespace covey
