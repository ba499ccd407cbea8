#include "tests/support/live_federation.h"

namespace covey {

std::string SampleTable(int seed, int rows) {
  return fmt::format(
      "CREATE TABLE t (k INTEGER, x REAL, y REAL, g TEXT, secret TEXT); INSERT INTO t SELECT i, noise(j), 2 * noise(j) "
      "+ "
      "noise(-j) + i % 3, char(97 + i % 3), 'private' || j FROM (SELECT i, i + {} * 1000000 AS j FROM n LIMIT {});",
      seed, rows);
}

FederationTest::FederationTest() : port_(FreePort()) {
  Ok(fmt::format("covey-server init --dir hub --address 127.0.0.1:{}", port_));
  StartCoordinator();
}

void FederationTest::StartCoordinator() {
  processes_["hub"] = Start("hub", "covey-server run --dir hub");
  if (!Eventually([&] { return IsListening(port_); })) Fail("{}", Log("hub"));
}

void FederationTest::AddOwner(const std::string& name, const std::string& share_options) {
  if (!std::filesystem::exists(At(name + ".db"))) Sql(name + ".db", SampleTable(Size(processes_)));
  Ok(fmt::format("covey-client join $(covey invite {0}) --dir {0} --db {0}.db; covey-client share t {1} --dir {0}",
                 name, share_options));
  StartOwner(name);
}

void FederationTest::StartOwner(const std::string& name) {
  processes_[name] = Start(name, "covey-client run --dir " + name);
  if (!Eventually([&] { return IsOnline(name); })) Fail("{}", Log(name));
}

int FederationTest::Stop(const std::string& name, int signal) {
  processes_.at(name)->Signal(signal);
  const int status = processes_.at(name)->Wait();
  if (name != "hub" && !processes_.at("hub")->Poll()) Eventually([&] { return !IsOnline(name); });
  return status;
}

bool FederationTest::IsOnline(const std::string& name) const {
  return std::ranges::any_of(Remote(At("hub/admin.toml")).Members().members(),
                             [&](const auto& member) { return member.name() == name && member.online(); });
}

}  // namespace covey
