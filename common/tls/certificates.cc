#include "common/tls/certificates.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <array>

#include "common/base/limits.h"
#include "common/base/ranges.h"
#include "common/base/text.h"
#include "common/tls/openssl.h"
#include "common/tls/secrets.h"

namespace covey {
namespace {

using openssl::Check;
using openssl::In;
using openssl::Out;
using openssl::Own;

constexpr const char* kReadCertificate = "read a certificate";

auto Reader(std::string_view bytes) {
  return Own(BIO_new_mem_buf(bytes.data(), static_cast<int>(bytes.size())), BIO_free, "read a key or certificate");
}

template <class Write>
std::string Written(Write write) {
  const auto memory = Own(BIO_new(BIO_s_mem()), BIO_free, "encode a key or certificate");
  Check(write(memory.get()) == 1, "encode a key or certificate");
  char* bytes = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(memory.get(), &bytes));
  return {bytes, size};
}

void AddExtension(X509* certificate, X509* issuer, int extension, const std::string& value) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  const auto made = Own(X509V3_EXT_conf_nid(nullptr, &context, extension, value.c_str()), X509_EXTENSION_free,
                        "put this name in a certificate");
  Check(X509_add_ext(certificate, made.get(), -1) == 1, "make a certificate");
}

bool IsIpAddress(const std::string& host) {
  ASN1_OCTET_STRING* address = a2i_IPADDRESS(host.c_str());
  const bool parsed = address != nullptr;
  ASN1_OCTET_STRING_free(address);
  return parsed;
}

// The first `count` members of a DER sequence: a sequence as it is encoded, a bit string as its bits, and any other as
// nothing.
std::vector<std::string> Members(std::string_view der, int count) {
  Check(der.size() <= limits::kCertificateBytes, kReadCertificate);
  const unsigned char* bytes = In(der);
  const auto members = Own(
      d2i_ASN1_SEQUENCE_ANY(nullptr, &bytes, std::ssize(der)),
      [](ASN1_SEQUENCE_ANY* all) { sk_ASN1_TYPE_pop_free(all, ASN1_TYPE_free); }, kReadCertificate);
  Check(sk_ASN1_TYPE_num(members.get()) >= count, kReadCertificate);
  return Map(Iota(count), [&](int place) {
    const ASN1_TYPE* member = sk_ASN1_TYPE_value(members.get(), place);
    if (member->type != V_ASN1_SEQUENCE && member->type != V_ASN1_BIT_STRING) return std::string();
    return std::string(reinterpret_cast<const char*>(member->value.asn1_string->data),
                       member->value.asn1_string->length);
  });
}

std::string FieldOf(const X509_NAME* subject, int field) {
  std::array<char, 256> text{};
  X509_NAME_get_text_by_NID(subject, field, text.data(), text.size());
  return text.data();
}

}  // namespace

Key::Key(EVP_PKEY* key) : key_(Own(key, EVP_PKEY_free, "read a key")) {}

Key Key::Generate() { return Key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")); }

Key Key::FromPem(std::string_view pem) {
  return Key(PEM_read_bio_PrivateKey(Reader(pem).get(), nullptr, nullptr, nullptr));
}

Key Key::FromSigningRequest(std::string_view pem) {
  const auto request =
      Own(PEM_read_bio_X509_REQ(Reader(pem).get(), nullptr, nullptr, nullptr), X509_REQ_free, "read a signing request");
  Key key(X509_REQ_get_pubkey(request.get()));
  Check(EVP_PKEY_is_a(key.key_.get(), "EC") == 1 && X509_REQ_verify(request.get(), key.key_.get()) == 1,
        "verify a signing request");
  return key;
}

std::string Key::Pem() const {
  return Written(
      [&](BIO* to) { return PEM_write_bio_PrivateKey(to, key_.get(), nullptr, nullptr, 0, nullptr, nullptr); });
}

std::string Key::SigningRequest() const {
  const auto request = Own(X509_REQ_new(), X509_REQ_free, "make a signing request");
  Check(
      X509_REQ_set_pubkey(request.get(), key_.get()) == 1 && X509_REQ_sign(request.get(), key_.get(), EVP_sha256()) > 0,
      "make a signing request");
  return Written([&](BIO* to) { return PEM_write_bio_X509_REQ(to, request.get()); });
}

std::string Key::Fingerprint() const {
  std::string point(200, '\0');
  size_t size = 0;
  Check(EVP_PKEY_get_octet_string_param(key_.get(), "encoded-pub-key", Out(point), point.size(), &size) == 1,
        "read a public key");
  return Sha256(point.substr(0, size));
}

std::string Key::Sign(std::string_view message) const {
  const auto context = Own(EVP_MD_CTX_new(), EVP_MD_CTX_free, "sign");
  size_t size = EVP_PKEY_get_size(key_.get());
  std::string signature(size, '\0');
  Check(EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key_.get()) == 1 &&
            EVP_DigestSign(context.get(), Out(signature), &size, In(message), message.size()) == 1,
        "sign");
  return signature.substr(0, size);
}

Verifier::Verifier(const Key& key)
    : key_(EVP_PKEY_dup(key.key_.get())),
      context_(Own(EVP_PKEY_CTX_new(key_.key_.get(), nullptr), EVP_PKEY_CTX_free, "check a signature")) {
  Check(EVP_PKEY_verify_init(context_.get()) == 1, "check a signature");
}

void Verifier::Use(std::string_view point) {
  Check(EVP_PKEY_set1_encoded_public_key(key_.key_.get(), In(point), point.size()) == 1 &&
            EVP_PKEY_verify_init(context_.get()) == 1,
        "read a key");
}

bool Verifier::Signed(std::string_view message, std::string_view signature) const {
  const std::string digest = Sha256(message);
  return EVP_PKEY_verify(context_.get(), In(signature), signature.size(), In(digest), digest.size()) == 1;
}

std::optional<std::string> Verifier::ContentOf(std::string_view certificate) const {
  enum { kContent, kSignature = 2 };
  const std::vector<std::string> parts = Members(certificate, kSignature + 1);
  return Signed(parts[kContent], parts[kSignature]) ? std::optional(parts[kContent]) : std::nullopt;
}

// OpenSSL 3.0 takes several times as long to parse a whole certificate as to check its signature, and an owner meets 32
// in a round. So this reads only two fields, by their places in RFC 5280.
std::optional<std::string> Verifier::PointIn(std::string_view certificate, std::string_view name,
                                             std::string_view role) const {
  enum { kSubject = 5, kKey };
  const std::optional<std::string> content = ContentOf(certificate);
  if (!content) return std::nullopt;
  const std::vector<std::string> fields = Members(*content, kKey + 1);
  const unsigned char* bytes = In(fields[kSubject]);
  const auto subject =
      Own(d2i_X509_NAME(nullptr, &bytes, std::ssize(fields[kSubject])), X509_NAME_free, kReadCertificate);
  if (FieldOf(subject.get(), NID_commonName) != name || FieldOf(subject.get(), NID_organizationalUnitName) != role)
    return std::nullopt;
  return Members(fields[kKey], 2).back();
}

Certificate::Certificate(X509* certificate) : certificate_(Own(certificate, X509_free, kReadCertificate)) {}

Certificate Certificate::FromPem(std::string_view pem) {
  return Certificate(PEM_read_bio_X509(Reader(pem).get(), nullptr, nullptr, nullptr));
}

Certificate Certificate::FromDer(std::string_view der) { return Certificate(d2i_X509_bio(Reader(der).get(), nullptr)); }

Certificate Certificate::Issue(const Subject& subject, const Key& key, const Certificate* issuer,
                               const Key& issuer_key) {
  Certificate issued(X509_new());
  X509* x509 = issued.certificate_.get();
  X509* signer = issuer != nullptr ? issuer->certificate_.get() : x509;
  const auto add_name = [&](int field, std::string_view text) {
    const int size = std::min(static_cast<int>(text.size()), ub_common_name);
    return X509_NAME_add_entry_by_NID(X509_get_subject_name(x509), field, MBSTRING_UTF8, In(text), size, -1, 0) == 1;
  };
  const auto serial = Own(BN_bin2bn(In(RandomBytes(16)), 16, nullptr), BN_free, "make a certificate");
  // It starts a day early, for a device whose clock is slow.
  Check(X509_set_version(x509, X509_VERSION_3) == 1 &&
            BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(x509)) != nullptr &&
            X509_time_adj_ex(X509_getm_notBefore(x509), -1, 0, nullptr) != nullptr &&
            X509_time_adj_ex(X509_getm_notAfter(x509), static_cast<int>(subject.lifetime.count()), 0, nullptr) !=
                nullptr &&
            add_name(NID_organizationalUnitName, subject.role) && add_name(NID_commonName, subject.name) &&
            X509_set_issuer_name(x509, X509_get_subject_name(signer)) == 1 &&
            X509_set_pubkey(x509, key.key_.get()) == 1,
        "make a certificate");
  if (issuer == nullptr) {
    AddExtension(x509, signer, NID_basic_constraints, "critical,CA:TRUE,pathlen:0");
  } else if (subject.role == role::kCoordinator) {
    AddExtension(x509, signer, NID_ext_key_usage, "serverAuth");
    const auto tagged = [](const std::string& host) { return (IsIpAddress(host) ? "IP:" : "DNS:") + host; };
    AddExtension(x509, signer, NID_subject_alt_name, Join(Map(subject.hosts, tagged), ","));
  } else {
    // So that no member can pose as the coordinator.
    AddExtension(x509, signer, NID_ext_key_usage, "clientAuth");
  }
  Check(X509_sign(x509, issuer_key.key_.get(), EVP_sha256()) > 0, "sign a certificate");
  return issued;
}

std::string Certificate::Pem() const {
  return Written([&](BIO* to) { return PEM_write_bio_X509(to, certificate_.get()); });
}

std::string Certificate::Der() const {
  return Written([&](BIO* to) { return i2d_X509_bio(to, certificate_.get()); });
}

std::string Certificate::SubjectField(int field) const {
  return FieldOf(X509_get_subject_name(certificate_.get()), field);
}

std::string Certificate::name() const { return SubjectField(NID_commonName); }

std::string Certificate::role() const { return SubjectField(NID_organizationalUnitName); }

Key Certificate::key() const { return Key(X509_get_pubkey(certificate_.get())); }

bool Certificate::HasBegun() const { return X509_cmp_current_time(X509_get0_notBefore(certificate_.get())) < 0; }

bool Certificate::IsFor(const std::string& host) const {
  return (IsIpAddress(host) ? X509_check_ip_asc(certificate_.get(), host.c_str(), 0)
                            : X509_check_host(certificate_.get(), host.data(), host.size(), 0, nullptr)) == 1;
}

bool Certificate::ExpiresWithin(std::chrono::days time) const {
  time_t then = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now() + time);
  return X509_cmp_time(X509_get0_notAfter(certificate_.get()), &then) <= 0;
}

}  // namespace covey
