// A coordinator's folder, and the CA that it keeps there.
#pragma once

#include "common/base/files.h"
#include "common/tls/certificates.h"
#include "server/service/store.h"

namespace grpc {
class ServerContext;
}

namespace covey {

struct Address {
  static Address Parse(const std::string& text);

  std::string host;
  int port;
};

class Authority {
 public:
  // Makes the folder, the CA and admin.toml.
  static void Create(const Path& folder, const std::string& address);
  static Path State(const Path& folder) { return folder / "state.db"; }
  static Path AdminProfile(const Path& folder) { return folder / "admin.toml"; }

  explicit Authority(const Path& folder);

  // Where members dial.
  const std::string& address() const { return address_; }
  const Certificate& certificate() const { return certificate_; }

  Certificate Certify(const Member& member, const Key& key) const;
  Certificate CertifyCoordinator(const Key& key) const;

 private:
  Authority(std::string address, Certificate certificate, Key key);
  static Authority Read(const Path& folder);

  std::string address_;
  Certificate certificate_;
  Key key_;
};

// The member whose certificate a call carries. The store, not the certificate, says what it may do.
Member Authenticate(const grpc::ServerContext& context, Store& store, std::initializer_list<std::string_view> roles);

}  // namespace covey
