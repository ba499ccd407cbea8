#include "common/masking/primitives.h"

#include <openssl/evp.h>
#include <openssl/kdf.h>

#include <array>
#include <cstring>
#include <mutex>

#include "common/base/ranges.h"
#include "common/tls/openssl.h"

extern "C" {
#include <libgfshare.h>
}

namespace covey {
namespace {

using openssl::Check;
using openssl::In;
using openssl::Out;
using openssl::Own;

constexpr int kTagBytes = 16;
constexpr const char* kMakeKey = "make a round key";
constexpr const char* kDeriveKey = "derive a key";

OSSL_PARAM Text(const char* name, const char* text) {
  return OSSL_PARAM_construct_utf8_string(name, const_cast<char*>(text), 0);
}

OSSL_PARAM Bytes(const char* name, std::string_view bytes) {
  return OSSL_PARAM_construct_octet_string(name, const_cast<char*>(bytes.data()), bytes.size());
}

std::string Derive(EVP_KDF_CTX* context, auto... given) {
  const std::array parameters = {given..., OSSL_PARAM_construct_end()};
  std::string key(kSecretBytes, '\0');
  Check(EVP_KDF_derive(context, Out(key), key.size(), parameters.data()) == 1, kDeriveKey);
  return key;
}

// Finding an algorithm by its name takes longer than using it, so each is found once.
const EVP_CIPHER* SealingCipher() {
  static const EVP_CIPHER* const kCipher = EVP_CIPHER_fetch(nullptr, "ChaCha20-Poly1305", nullptr);
  return kCipher;
}

auto Cipher(const EVP_CIPHER* algorithm, std::string_view key, bool encrypt) {
  constexpr std::array<unsigned char, 16> kNonce{};
  auto context = Own(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free, "start a cipher");
  Check(key.size() == kSecretBytes &&
            EVP_CipherInit_ex(context.get(), algorithm, nullptr, In(key), kNonce.data(), encrypt) == 1,
        "start a cipher");
  return context;
}

void ApplyInPlace(EVP_CIPHER_CTX* cipher, void* bytes, size_t size) {
  auto* data = static_cast<unsigned char*>(bytes);
  int written = 0;
  Check(EVP_CipherUpdate(cipher, data, &written, data, static_cast<int>(size)) == 1, "run a cipher");
}

bool Finish(EVP_CIPHER_CTX* cipher) {
  unsigned char nothing = 0;
  int written = 0;
  return EVP_CipherFinal_ex(cipher, &nothing, &written) == 1;
}

// libgfshare takes its random bytes from a global function. It also overwrites what it frees with them.
thread_local const Randomness* share_randomness = nullptr;

void UseForShares(const Randomness* random) {
  static std::once_flag once;
  std::call_once(once, [] {
    gfshare_fill_rand = [](unsigned char* bytes, unsigned size) {
      std::memcpy(bytes, (share_randomness != nullptr ? (*share_randomness)(size) : std::string(size, '\0')).data(),
                  size);
    };
  });
  share_randomness = random;
}

}  // namespace

ExchangeKey::ExchangeKey(std::string_view secret)
    : key_(Own(EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, nullptr, In(secret), secret.size()), EVP_PKEY_free,
               kMakeKey)),
      peer_(Own(EVP_PKEY_new(), EVP_PKEY_free, kMakeKey)),
      context_(Own(EVP_PKEY_CTX_new(key_.get(), nullptr), EVP_PKEY_CTX_free, kMakeKey)) {
  Check(EVP_PKEY_copy_parameters(peer_.get(), key_.get()) == 1 && EVP_PKEY_derive_init(context_.get()) == 1, kMakeKey);
}

std::string ExchangeKey::Public() const {
  size_t size = kSecretBytes;
  std::string bytes(size, '\0');
  Check(EVP_PKEY_get_raw_public_key(key_.get(), Out(bytes), &size) == 1, kMakeKey);
  return bytes;
}

std::string ExchangeKey::SharedWith(std::string_view public_key) const {
  size_t size = kSecretBytes;
  std::string shared(size, '\0');
  // Any 32 bytes are an X25519 key, and deriving refuses one of low order, so the peer needs no other check.
  Check(EVP_PKEY_set1_encoded_public_key(peer_.get(), In(public_key), public_key.size()) == 1 &&
            EVP_PKEY_derive_set_peer_ex(context_.get(), peer_.get(), 0) == 1 &&
            EVP_PKEY_derive(context_.get(), Out(shared), &size) == 1,
        "agree on a key with another owner");
  return shared;
}

// Extracting takes most of the time, so it is done once for all keys.
KeySource::KeySource(std::string_view secret) {
  static EVP_KDF* const kHkdf = EVP_KDF_fetch(nullptr, "HKDF", nullptr);
  context_ = Own(EVP_KDF_CTX_new(kHkdf), EVP_KDF_CTX_free, kDeriveKey);
  const std::string extracted =
      Derive(context_.get(), Text("digest", "SHA256"), Text("mode", "EXTRACT_ONLY"), Bytes("key", secret));
  const std::array parameters = {Text("mode", "EXPAND_ONLY"), Bytes("key", extracted), OSSL_PARAM_construct_end()};
  Check(EVP_KDF_CTX_set_params(context_.get(), parameters.data()) == 1, kDeriveKey);
}

std::string KeySource::KeyFor(std::string_view purpose) const { return Derive(context_.get(), Bytes("info", purpose)); }

std::string Seal(std::string_view key, std::string_view message) {
  const auto cipher = Cipher(SealingCipher(), key, /*encrypt=*/true);
  std::string sealed(message);
  ApplyInPlace(cipher.get(), sealed.data(), sealed.size());
  std::string tag(kTagBytes, '\0');
  Check(Finish(cipher.get()) && EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_AEAD_GET_TAG, kTagBytes, tag.data()) == 1,
        "seal a share");
  return tag + sealed;
}

std::optional<std::string> Unseal(std::string_view key, std::string_view sealed) {
  if (sealed.size() < kTagBytes) return std::nullopt;
  const auto cipher = Cipher(SealingCipher(), key, /*encrypt=*/false);
  std::string tag(sealed.substr(0, kTagBytes));
  std::string message(sealed.substr(kTagBytes));
  Check(EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_AEAD_SET_TAG, kTagBytes, tag.data()) == 1, "open a share");
  ApplyInPlace(cipher.get(), message.data(), message.size());
  return Finish(cipher.get()) ? std::optional(message) : std::nullopt;
}

void AddMask(std::span<Fixed> values, std::string_view seed, Sign sign) {
  static const EVP_CIPHER* const kStream = EVP_CIPHER_fetch(nullptr, "ChaCha20", nullptr);
  const auto cipher = Cipher(kStream, seed, /*encrypt=*/true);
  while (!values.empty()) {
    std::array<Fixed, 128> mask{};
    const size_t count = std::min(values.size(), mask.size());
    ApplyInPlace(cipher.get(), mask.data(), count * sizeof(Fixed));
    for (size_t i = 0; i < count; ++i) sign == Sign::kPlus ? values[i] += mask[i] : values[i] -= mask[i];
    values = values.subspan(count);
  }
}

std::vector<std::string> SplitSecret(std::string secret, int holders, int threshold, const Randomness& random) {
  UseForShares(&random);
  auto numbers = Map(Iota(holders), [](int place) { return static_cast<unsigned char>(place + 1); });
  const auto context =
      Own(gfshare_ctx_init_enc(numbers.data(), holders, threshold, secret.size()), gfshare_ctx_free, "share a secret");
  gfshare_ctx_enc_setsecret(context.get(), Out(secret));
  std::vector<std::string> shares(holders, std::string(secret.size(), '\0'));
  for (int place = 0; place < holders; ++place) gfshare_ctx_enc_getshare(context.get(), place, Out(shares[place]));
  return shares;
}

std::string RecoverSecret(const std::map<int, std::string>& shares) {
  UseForShares(nullptr);
  auto numbers = Map(shares, [](const auto& share) { return static_cast<unsigned char>(share.first + 1); });
  std::string secret(shares.begin()->second.size(), '\0');
  const auto context =
      Own(gfshare_ctx_init_dec(numbers.data(), numbers.size(), secret.size()), gfshare_ctx_free, "recover a secret");
  for (int index = 0; auto [place, share] : shares) gfshare_ctx_dec_giveshare(context.get(), index++, Out(share));
  gfshare_ctx_dec_extract(context.get(), Out(secret));
  return secret;
}

}  // namespace covey
