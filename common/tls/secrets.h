// Random bytes and hashes, from OpenSSL.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct evp_cipher_ctx_st;
struct evp_mac_ctx_st;

namespace covey {

// Gives that many random bytes. Protocol logic is handed one, so that a test can replay it.
using Randomness = std::function<std::string(size_t)>;

std::string RandomBytes(size_t count);
std::string Sha256(std::string_view bytes);
std::string Hex(std::string_view bytes);

// SipHash, under a key that is derived from `secret`.
class KeyedHash {
 public:
  explicit KeyedHash(std::string_view secret);
  uint64_t operator()(std::string_view bytes);

 private:
  std::string key_;
  std::shared_ptr<evp_mac_ctx_st> context_;
};

// Replaces 16-byte numbers by ones that look random without `secret`. AES does many at once, far faster than a hash.
class Scrambler {
 public:
  explicit Scrambler(std::string_view secret);
  void operator()(std::span<__uint128_t> numbers);

 private:
  std::shared_ptr<evp_cipher_ctx_st> context_;
};

}  // namespace covey
