#include "client/daemon/join.h"

#include "client/policy/policy.h"
#include "common/base/names.h"
#include "common/link/address.h"
#include "common/link/channel.h"

namespace covey {
namespace {

Joined JoinAgain(const Joining& joining, const Home& home, const Profile& wanted) {
  Profile profile = Profile::Read(home.profile());
  if (profile.invitation != wanted.invitation || (!joining.name.empty() && joining.name != profile.name) ||
      !std::filesystem::equivalent(joining.data, home.data())) {
    Fail(
        "{} has already joined a federation, as {} with {}; choose another --dir, or remove its identity.toml to join "
        "anew",
        joining.folder.string(), profile.name, home.data().string());
  }
  if (!joining.proxy.empty() && std::exchange(profile.proxy, joining.proxy) != joining.proxy)
    profile.Write(home.profile());
  return {profile.name, true};
}

}  // namespace

Joined JoinFederation(const Joining& joining) {
  // All that can fail here is tried before the token is spent.
  const v1::Token token = ParseToken(joining.token);
  if (!token.owner()) Fail<UsageError>("that token is not an owner's; use it with `covey login`");
  if (!joining.name.empty()) CheckName(joining.name);
  if (!joining.proxy.empty()) Proxy::Parse(joining.proxy);
  if (!joining.policy.empty()) Policy::Read(joining.policy);
  Profile profile = ProfileFor(token);
  if (Home::IsSetUp(joining.folder)) {
    const Home home(joining.folder);
    if (std::filesystem::exists(home.profile())) return JoinAgain(joining, home, profile);
  }

  const Home home = Home::Create(joining.folder, joining.data);
  const FileLock turn(home.turn_lock());
  const Path key = home.folder() / "joining.key";
  profile.name = joining.name;
  profile.proxy = joining.proxy;
  Enrol(token, profile, key);
  if (!joining.policy.empty()) WritePrivateFile(home.policy(), ReadFile(joining.policy));
  profile.Write(home.profile());
  std::filesystem::remove(key);
  return {profile.name, false};
}

}  // namespace covey
