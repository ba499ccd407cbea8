#include "tests/support/live_federation.h"

namespace covey {

std::string SampleTable(int seed, int rows) {
  return fmt::format(
      "CREATE TABLE t (k INTEGER, x REAL, y REAL, g TEXT, secret TEXT); INSERT INTO t SELECT i, noise(j), 2 * noise(j) "
      "+ noise(-j) + i % 3, char(97 + i % 3), 'private' || j FROM (SELECT i, i + {} * 1000000 AS j FROM n LIMIT {});",
      seed, rows);
}

FederationTest::FederationTest() : port_(FreePort()) {
  Ok(fmt::format("covey-server init --dir hub --address 127.0.0.1:{}", port_));
  StartCoordinator();
}

void FederationTest::StartCoordinator(const std::string& options) {
  processes_["hub"] = Start("hub", "covey-server run --dir hub " + options);
  if (!Eventually([&] { return IsListening(port_); })) Fail("{}", Log("hub"));
}

void FederationTest::AddOwner(const std::string& name, const std::string& share_options) {
  Enrol(name, share_options);
  StartOwner(name);
}

void FederationTest::Enrol(const std::string& name, const std::string& share_options) {
  if (!std::filesystem::exists(At(name + ".db"))) Sql(name + ".db", SampleTable(name[0]));
  Ok(fmt::format("covey-client join $(covey invite {0}) --dir {0} --db {0}.db; covey-client share t {1} --dir {0}",
                 name, share_options));
}

void FederationTest::StartOwner(const std::string& name, const std::string& options) {
  processes_[name] = Start(name, "covey-client run --dir " + name + " " + options);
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

void FederationTest::Redirect(const std::string& name, const std::string& address) const {
  Profile profile = Profile::Read(At(name + "/identity.toml"));
  profile.address = address;
  profile.Write(At(name + "/identity.toml"));
}

void FederationTest::SetPolicy(const std::string& owners, const std::string& assignments) const {
  Ok(fmt::format("for owner in {}; do covey-client policy {} --dir $owner; done", owners, assignments));
}

void FederationTest::AwaitLog(const std::string& name, const std::string& text) const {
  EXPECT_TRUE(Eventually([&] { return Log(name).find(text) != std::string::npos; })) << text << " is not in:\n"
                                                                                     << Log(name);
}

std::unique_ptr<Child> TwoOwners::StartEndlessFit(const std::string& options) {
  for (const std::string owner : {"a", "b"}) {
    Sql(owner + ".db",
        "CREATE VIEW endless AS WITH RECURSIVE up (x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM up) SELECT x, x / 2 AS "
        "y FROM up");
    Ok("covey-client share endless --dir " + owner);
  }
  auto fit = Start("fit", "covey fit 'y ~ x' --from endless " + options);
  AwaitLog("fit", "a, b: working");
  return fit;
}

double Play(const BanditClient& bandits, int rounds) {
  v1::ChooseRequest request;
  request.set_bandit("shop");
  double total = 0;
  for (int round = 0; round < rounds; ++round) {
    const auto choice = bandits.Choose(request).choices(0);
    v1::RewardRequest reward;
    reward.set_decision(choice.decision());
    reward.set_reward(std::stod(choice.arm().id()));
    bandits.Reward(reward);
    total += reward.reward();
  }
  return total;
}

}  // namespace covey
