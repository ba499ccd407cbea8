// The cryptography of a masked sum, from OpenSSL and libgfshare.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/numeric/fixed.h"
#include "common/tls/secrets.h"

struct evp_kdf_ctx_st;
struct evp_pkey_ctx_st;
struct evp_pkey_st;

namespace covey {

// The size of every key and seed.
inline constexpr size_t kSecretBytes = 32;

// An X25519 key pair, for one thread at a time.
class ExchangeKey {
 public:
  explicit ExchangeKey(std::string_view secret);

  std::string Public() const;
  std::string SharedWith(std::string_view public_key) const;

 private:
  std::shared_ptr<evp_pkey_st> key_;
  // Making these for each agreement is slow.
  std::shared_ptr<evp_pkey_st> peer_;
  std::shared_ptr<evp_pkey_ctx_st> context_;
};

// Derives keys from one secret by HKDF-SHA256, for one thread at a time.
class KeySource {
 public:
  explicit KeySource(std::string_view secret);

  std::string KeyFor(std::string_view purpose) const;

 private:
  std::shared_ptr<evp_kdf_ctx_st> context_;
};

// ChaCha20-Poly1305, for a key that seals only one message.
std::string Seal(std::string_view key, std::string_view message);
std::optional<std::string> Unseal(std::string_view key, std::string_view sealed);

enum class Sign { kPlus, kMinus };

// Adds or subtracts the uniformly random numbers that ChaCha20 makes from `seed`.
void AddMask(std::span<Fixed> values, std::string_view seed, Sign sign);

// Shamir's sharing, byte by byte, so a slice of the shares recovers that slice of the secret and nothing else.
std::vector<std::string> SplitSecret(std::string secret, int holders, int threshold, const Randomness& random);
// Takes shares by their holder's place. Too few give a wrong secret, and no error.
std::string RecoverSecret(const std::map<int, std::string>& shares);

}  // namespace covey
