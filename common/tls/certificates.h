// P-256 keys, and the X.509 certificates of one federation's CA.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct evp_pkey_ctx_st;
struct evp_pkey_st;
struct x509_st;

namespace covey {

// A certificate's organisational unit.
namespace role {
inline constexpr std::string_view kAuthority = "authority";
inline constexpr std::string_view kCoordinator = "coordinator";
inline constexpr std::string_view kAdmin = "admin";
inline constexpr std::string_view kAnalyst = "analyst";
inline constexpr std::string_view kApplication = "application";
inline constexpr std::string_view kOwner = "owner";
}  // namespace role

class Key {
 public:
  static Key Generate();
  static Key FromPem(std::string_view pem);
  // The public key of a PKCS #10 request, whose signature proves that the sender holds the private one.
  static Key FromSigningRequest(std::string_view pem);

  std::string Pem() const;
  std::string SigningRequest() const;
  // A hash of the public key, by which the coordinator knows a member across renewals.
  std::string Fingerprint() const;

  std::string Sign(std::string_view message) const;

 private:
  friend class Certificate;
  friend class Verifier;
  explicit Key(evp_pkey_st* key);

  std::shared_ptr<evp_pkey_st> key_;
};

// Checks signatures, for one thread at a time.
class Verifier {
 public:
  explicit Verifier(const Key& key);

  // Turns to another key on the same curve, which takes far less than making a verifier.
  void Use(std::string_view point);
  bool Signed(std::string_view message, std::string_view signature) const;

  // For an authority's key, and a certificate in DER: what the authority signed, if it did,
  std::optional<std::string> ContentOf(std::string_view certificate) const;
  // and the public point in that, if it is for this name and role.
  std::optional<std::string> PointIn(std::string_view certificate, std::string_view name, std::string_view role) const;

 private:
  Key key_;
  std::shared_ptr<evp_pkey_ctx_st> context_;
};

class Certificate {
 public:
  struct Subject {
    std::string name;
    std::string_view role;
    std::chrono::days lifetime;
    std::vector<std::string> hosts = {};  // A coordinator's.
  };

  // Takes it over.
  explicit Certificate(x509_st* certificate);
  static Certificate FromPem(std::string_view pem);
  static Certificate FromDer(std::string_view der);
  // With no `issuer`, the certificate is a CA's own.
  static Certificate Issue(const Subject& subject, const Key& key, const Certificate* issuer, const Key& issuer_key);

  std::string Pem() const;
  std::string Der() const;
  std::string name() const;
  std::string role() const;
  Key key() const;

  bool HasBegun() const;
  bool IsFor(const std::string& host) const;
  bool ExpiresWithin(std::chrono::days time) const;

 private:
  std::string SubjectField(int field) const;

  std::shared_ptr<x509_st> certificate_;
};

}  // namespace covey
