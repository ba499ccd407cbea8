#include "common/tls/secrets.h"

#include <absl/strings/escaping.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <array>

#include "common/tls/openssl.h"

namespace covey {

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  openssl::Check(RAND_bytes(openssl::Out(bytes), static_cast<int>(count)) == 1, "get random bytes");
  return bytes;
}

std::string Sha256(std::string_view bytes) {
  static const EVP_MD* const kSha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::string digest(32, '\0');
  openssl::Check(EVP_Digest(bytes.data(), bytes.size(), openssl::Out(digest), nullptr, kSha256, nullptr) == 1, "hash");
  return digest;
}

std::string Hex(std::string_view bytes) { return absl::BytesToHexString({bytes.data(), bytes.size()}); }

KeyedHash::KeyedHash(std::string_view secret) : key_(Sha256(secret).substr(0, 16)) {
  const auto algorithm = openssl::Own(EVP_MAC_fetch(nullptr, "SIPHASH", nullptr), EVP_MAC_free, "hash");
  context_ = openssl::Own(EVP_MAC_CTX_new(algorithm.get()), EVP_MAC_CTX_free, "hash");
}

uint64_t KeyedHash::operator()(std::string_view bytes) {
  std::array<uint64_t, 2> hash{};
  size_t size = 0;
  openssl::Check(
      EVP_MAC_init(context_.get(), openssl::In(key_), key_.size(), nullptr) == 1 &&
          EVP_MAC_update(context_.get(), openssl::In(bytes), bytes.size()) == 1 &&
          EVP_MAC_final(context_.get(), reinterpret_cast<unsigned char*>(hash.data()), &size, sizeof(hash)) == 1,
      "hash");
  return hash[0];
}

Scrambler::Scrambler(std::string_view secret)
    : context_(openssl::Own(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free, "scramble")) {
  const std::string key = Sha256("covey scrambler " + std::string(secret));
  openssl::Check(EVP_EncryptInit(context_.get(), EVP_aes_256_ecb(), openssl::In(key), nullptr) == 1, "scramble");
}

void Scrambler::operator()(std::span<__uint128_t> numbers) {
  auto* bytes = reinterpret_cast<unsigned char*>(numbers.data());
  int size = static_cast<int>(numbers.size_bytes());
  openssl::Check(EVP_EncryptUpdate(context_.get(), bytes, &size, bytes, size) == 1, "scramble");
}

}  // namespace covey
