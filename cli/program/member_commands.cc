#include "cli/program/commands.h"
#include "cli/report/listings.h"
#include "common/base/clock.h"
#include "common/base/json.h"
#include "common/base/names.h"
#include "common/base/quoting.h"
#include "common/link/address.h"
#include "common/link/channel.h"

namespace covey {
namespace {

struct MemberOptions : CommonOptions {
  std::string name;
  std::string role = "owner";
  uint32_t uses = 1;
  std::string expires = "7d";
  bool replace = false;
  std::string address;
  std::string proxy;
};

void Invite(const MemberOptions& options) {
  v1::Invitation invitation;
  invitation.set_name(options.name);
  invitation.set_role(options.role);
  invitation.set_uses(options.uses);
  invitation.set_seconds(ParseDuration(options.expires));
  invitation.set_replace(options.replace);
  invitation.set_address(options.address);
  CheckName(options.name);
  const std::string token = Remote(options.target.profile).Invite(invitation);
  options.json ? PrintJson({{"token", token}}) : fmt::print("{}\n", token);
}

void Login(const MemberOptions& options) {
  const v1::Token token = ParseToken(options.name);
  const Path& file = options.target.profile;
  if (token.owner()) Fail<UsageError>("that token is an owner's; use it with `covey-client join`");
  if (file.empty()) Fail<UsageError>("say where to keep the new profile, with --profile FILE");
  if (std::filesystem::exists(file)) Fail("{} exists; choose another file with --profile", file.string());
  Profile profile = ProfileFor(token);
  if (!options.proxy.empty()) Proxy::Parse(profile.proxy = options.proxy);
  const Path key = file.string() + ".joining-key";
  Enrol(token, profile, key);
  profile.Write(file);
  std::filesystem::remove(key);
  if (options.json) return PrintJson({{"name", profile.name}, {"profile", std::filesystem::absolute(file).string()}});
  fmt::print("Enrolled as {}. Use it with:  export COVEY_PROFILE={}\n", Printable(profile.name),
             ShellWord(std::filesystem::absolute(file).string()));
}

}  // namespace

void DefineMemberCommands(CLI::App& app) {
  const auto [invite, of_invite] =
      AddAnalystCommand<MemberOptions>(app, "invite", "Print a token with which an owner or analyst enrols", Invite);
  invite->add_option("name", of_invite->name, "The member's name; with --uses, the prefix of NAME-1, NAME-2 ...")
      ->required();
  invite->add_flag("--analyst{analyst},--application{application}", of_invite->role,
                   "Not an owner, but an analyst, or an application that may only choose and reward");
  invite->add_option("--uses", of_invite->uses, "How many may enrol with it")->capture_default_str();
  invite->add_option("--expires", of_invite->expires, "After how long, such as 12h")->capture_default_str();
  invite
      ->add_flag("--replace", of_invite->replace,
                 "For a member that has lost its key: the old one stops working once this is used")
      ->excludes("--uses");
  invite->add_option("--address", of_invite->address,
                     "The HOST:PORT that it is to dial, if not the coordinator's first");

  const auto [login, of_login] =
      AddAnalystCommand<MemberOptions>(app, "login", "Turn an analyst's or application's token into a profile", Login);
  login->add_option("token", of_login->name, "The token")->required();
  login->add_option("--proxy", of_login->proxy, "An HTTP proxy for this and every later call: http://HOST:PORT");

  for (const bool owners : {true, false}) {
    const std::string name = owners ? "owners" : "analysts";
    AddAnalystCommand<CommonOptions>(app, name, "List the " + name, [owners](const CommonOptions& options) {
      // Asking for their tables brings the hashes of their policies up to date.
      if (owners) Session(options.target).ListCatalogs();
      PrintMembers(Remote(options.target.profile).Members(), owners, options.json);
    });
  }

  const auto [revoke, of_revoke] = AddAnalystCommand<MemberOptions>(
      app, "revoke", "Cut off a member, or withdraw an invitation", [](const auto& options) {
        Remote(options.target.profile).Revoke(options.name);
        options.json ? PrintJson({{"revoked", options.name}}) : fmt::print("{} is revoked.\n", options.name);
      });
  revoke->add_option("name", of_revoke->name, "Its name")->required();
}

}  // namespace covey
