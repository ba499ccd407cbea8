#include "server/members/authority.h"

#include "common/base/ranges.h"
#include "common/base/settings.h"
#include "common/link/profile.h"

namespace covey {
namespace {

constexpr std::chrono::days kMemberLifetime{90};
constexpr std::chrono::days kAuthorityLifetime{30 * 365};

}  // namespace

Authority::Authority(std::vector<std::string> addresses, Certificate certificate, Key key)
    : addresses_(std::move(addresses)), certificate_(std::move(certificate)), key_(std::move(key)) {
  for (const std::string& address : addresses_) {
    if (!Address::Parse(address).IsEveryInterface()) continue;
    Fail<UsageError>(
        "an address is where owners dial, so it needs this machine's name; `run --listen` chooses what to bind");
  }
}

Authority::Authority(const Path& folder) : Authority(Read(folder)) {}

Authority Authority::Read(const Path& folder) {
  if (!std::filesystem::exists(File(folder))) {
    Fail("{0} is not a coordinator's folder; make it one with `covey-server init --dir {0} --address HOST:PORT`",
         folder.string());
  }
  Settings file(File(folder));
  Settings::Names addresses = {file.Text("address")};
  Append(addresses, file.List("other_addresses"));
  Authority authority(addresses, Certificate::FromPem(file.Text("certificate")), Key::FromPem(file.Text("key")));
  file.RefuseUnread();
  return authority;
}

void Authority::Create(const Path& folder, const std::vector<std::string>& addresses) {
  if (std::filesystem::exists(File(folder))) {
    Fail("{} already holds a coordinator; start it with `covey-server run`, or choose another --dir", folder.string());
  }
  if (std::filesystem::exists(State(folder)))
    Fail("{} is in the way; move it, or choose another --dir", State(folder).string());

  const Key key = Key::Generate();
  const Authority authority(
      addresses, Certificate::Issue({"Covey", role::kAuthority, kAuthorityLifetime}, key, nullptr, key), key);
  MakePrivateFolder(folder);
  const Key admin_key = Key::Generate();
  const Member admin{admin_key.Fingerprint(), "admin", std::string(role::kAdmin)};
  Store(State(folder)).Add(admin);
  Profile{admin.name, addresses[0], authority.certificate().Pem(), authority.Certify(admin, admin_key).Pem(),
          admin_key.Pem()}
      .Write(AdminProfile(folder));
  WritePrivateFile(File(folder),
                   fmt::format("# The federation's CA. Whoever can read this file can pose as any member.\nformat = 1\n"
                               "address = {}\nother_addresses = {}\ncertificate = '''\n{}'''\nkey = '''\n{}'''\n",
                               TomlText(addresses[0]), TomlList({addresses.begin() + 1, addresses.end()}),
                               authority.certificate().Pem(), key.Pem()));
}

Certificate Authority::Certify(const Member& member, const Key& key) const {
  return Certificate::Issue({member.name, member.role, kMemberLifetime}, key, &certificate_, key_);
}

Certificate Authority::CertifyCoordinator(const Key& key) const {
  const auto hosts = Map(addresses_, [](const std::string& address) { return Address::Parse(address).host; });
  return Certificate::Issue({hosts[0], role::kCoordinator, kAuthorityLifetime, hosts}, key, &certificate_, key_);
}

}  // namespace covey
