// A coordinator's folder, and the CA that it keeps there.
#pragma once

#include "common/base/files.h"
#include "common/link/address.h"
#include "common/tls/certificates.h"
#include "server/members/store.h"

namespace covey {

class Authority {
 public:
  // Makes the folder, the CA and admin.toml.
  static void Create(const Path& folder, const std::vector<std::string>& addresses);
  static Path State(const Path& folder) { return folder / "state.db"; }
  static Path File(const Path& folder) { return folder / "coordinator.toml"; }
  static Path Bandits(const Path& folder) { return folder / "bandits.db"; }
  static Path AdminProfile(const Path& folder) { return folder / "admin.toml"; }

  explicit Authority(const Path& folder);

  // Where members dial. Tokens hold the first, unless another is asked for.
  const std::vector<std::string>& addresses() const { return addresses_; }
  const Certificate& certificate() const { return certificate_; }

  Certificate Certify(const Member& member, const Key& key) const;
  Certificate CertifyCoordinator(const Key& key) const;

 private:
  Authority(std::vector<std::string> addresses, Certificate certificate, Key key);
  static Authority Read(const Path& folder);

  std::vector<std::string> addresses_;
  Certificate certificate_;
  Key key_;
};

}  // namespace covey
