#include "common/link/profile.h"

#include "common/base/settings.h"

namespace covey {

Profile Profile::Read(const Path& path) {
  Settings file(path);
  Profile profile;
  profile.name = file.Text("name");
  profile.address = file.Text("address");
  profile.authority = file.Text("authority");
  profile.certificate = file.Text("certificate");
  profile.key = file.Text("key");
  profile.proxy = file.Text("proxy", "");
  profile.invitation = file.Text("invitation", "");
  file.RefuseUnread();
  return profile;
}

void Profile::Write(const Path& path) const {
  constexpr std::string_view kFile = R"(# This file holds a private key. Whoever can read it can act as {0}.
format = 1
name = {0}
address = {1}
{5}authority = '''
{2}'''
certificate = '''
{3}'''
key = '''
{4}'''
)";
  std::string optional;
  if (!proxy.empty()) optional += "proxy = " + TomlText(proxy) + "\n";
  if (!invitation.empty()) optional += "invitation = " + TomlText(invitation) + "\n";
  WritePrivateFile(path, fmt::format(kFile, TomlText(name), TomlText(address), authority, certificate, key, optional));
}

}  // namespace covey
