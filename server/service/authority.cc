#include "server/service/authority.h"

#include <grpcpp/grpcpp.h>

#include <regex>

#include "common/base/ranges.h"
#include "common/base/settings.h"
#include "common/link/channel.h"

namespace covey {
namespace {

constexpr const char* kCoordinatorFile = "coordinator.toml";
constexpr std::chrono::days kMemberLifetime{90};
constexpr std::chrono::days kAuthorityLifetime{30 * 365};

}  // namespace

Address Address::Parse(const std::string& text) {
  std::smatch parts;
  if (text.size() > 260 ||
      !std::regex_match(text, parts, std::regex(R"((?:([\w.-]+)|\[([\da-fA-F:.]+)\]):(\d{1,5}))")) ||
      std::stoi(parts[3]) < 1 || std::stoi(parts[3]) > 65535) {
    Fail<UsageError>("'{}' is not an address; write it as HOST:PORT, such as localhost:7700", text);
  }
  return {parts[1].str() + parts[2].str(), std::stoi(parts[3])};
}

Authority::Authority(std::string address, Certificate certificate, Key key)
    : address_(std::move(address)), certificate_(std::move(certificate)), key_(std::move(key)) {}

Authority::Authority(const Path& folder) : Authority(Read(folder)) {}

Authority Authority::Read(const Path& folder) {
  if (!std::filesystem::exists(folder / kCoordinatorFile)) {
    Fail("{0} is not a coordinator's folder; make it one with `covey-server init --dir {0} --address HOST:PORT`",
         folder.string());
  }
  Settings file(folder / kCoordinatorFile);
  Authority authority(file.Text("address"), Certificate::FromPem(file.Text("certificate")),
                      Key::FromPem(file.Text("key")));
  file.RefuseUnread();
  return authority;
}

void Authority::Create(const Path& folder, const std::string& address) {
  const std::string host = Address::Parse(address).host;
  if (host == "0.0.0.0" || host == "::") {
    Fail<UsageError>(
        "--address is where owners dial, so it needs this machine's name; `run --listen` chooses what to bind");
  }
  if (std::filesystem::exists(folder / kCoordinatorFile)) {
    Fail("{} already holds a coordinator; start it with `covey-server run`, or choose another --dir", folder.string());
  }
  if (std::filesystem::exists(State(folder)))
    Fail("{} is in the way; move it, or choose another --dir", State(folder).string());
  MakePrivateFolder(folder);
  const Key key = Key::Generate();
  const Authority authority(
      address, Certificate::Issue({"Covey", role::kAuthority, kAuthorityLifetime}, key, nullptr, key), key);
  const Key admin_key = Key::Generate();
  const Member admin{admin_key.Fingerprint(), "admin", std::string(role::kAdmin)};
  Store(State(folder)).Add(admin);
  Profile{admin.name, address, authority.certificate().Pem(), authority.Certify(admin, admin_key).Pem(),
          admin_key.Pem()}
      .Write(AdminProfile(folder));
  WritePrivateFile(folder / kCoordinatorFile,
                   fmt::format("# The federation's CA. Whoever can read this file can pose as any member.\nformat = 1\n"
                               "address = {}\ncertificate = '''\n{}'''\nkey = '''\n{}'''\n",
                               TomlText(address), authority.certificate().Pem(), key.Pem()));
}

Certificate Authority::Certify(const Member& member, const Key& key) const {
  return Certificate::Issue({member.name, member.role, kMemberLifetime}, key, &certificate_, key_);
}

Certificate Authority::CertifyCoordinator(const Key& key) const {
  return Certificate::Issue({Address::Parse(address_).host, role::kCoordinator, kAuthorityLifetime}, key, &certificate_,
                            key_);
}

Member Authenticate(const grpc::ServerContext& context, Store& store, std::initializer_list<std::string_view> roles) {
  const auto pems = context.auth_context()->FindPropertyValues(GRPC_X509_PEM_CERT_PROPERTY_NAME);
  if (pems.empty()) Fail<NotAccepted>("this call needs a certificate; enrol with a token from `covey invite`");
  Member member = store.Find(Certificate::FromPem({pems[0].data(), pems[0].size()}).key().Fingerprint());
  if (!Contains(roles, member.role)) {
    Fail<NotAccepted>("{} is an {}, and this needs an {}'s profile", member.name, member.role, *roles.begin());
  }
  return member;
}

}  // namespace covey
