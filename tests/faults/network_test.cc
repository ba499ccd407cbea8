// Faults of the network, through real processes.
#include <csignal>

#include "tests/support/fleet.h"
#include "tests/support/relay.h"

namespace covey {
namespace {

using namespace std::chrono_literals;

// Only the upload of this fit is longer than kUpload.
constexpr const char* kWideFit = "covey fit 'y ~ (x + k + I(x^2) + I(k^2) + log(k) + sqrt(k)) * g' --from t";
constexpr size_t kUpload = 6000;

class Network : public Fleet {
 protected:
  void Route(const std::string& owner, const Relay& relay, const std::string& options = "") {
    Stop(owner, SIGTERM);
    Redirect(owner, relay.address());
    StartOwner(owner, options);
  }

  void ExpectPooled(const Json& fit, const std::string& command,
                    const std::string& files = " --db a.db --db b.db --db c.db") const {
    const Json pooled = OkJson(command + files);
    EXPECT_EQ(fit["rows"], pooled["rows"]);
    EXPECT_EQ(fit["terms"], pooled["terms"]);
  }
};

TEST_F(Network, N1AJobOutlastsANatThatDropsIdleFlows) {
  const Relay nat(port_, {.idle = 5s});
  for (const char* owner : {"a", "b", "c"}) Route(owner, nat);
  // To the link, the wait for an approval is what a long scan is. Meanwhile b and c have nothing to say.
  FederationTest::SetPolicy("a", "approval=manual");
  const std::string id = OkJson(std::string(kFit) + " --detach")["id"];
  std::this_thread::sleep_for(15s);
  Ok("covey-client approve 1 --dir a");
  ExpectPooled(OkJson("covey show " + id), kFit);
  EXPECT_EQ(nat.flows(), 3);
}

TEST_F(Network, N1AJobFinishesThoughTheFlowsWereDroppedBeforeIt) {
  const Relay nat(port_, {.idle = 3s});
  for (const char* owner : {"a", "b"}) Route(owner, nat, "--ping 4s");
  std::this_thread::sleep_for(3500ms);
  ExpectPooled(OkJson(kFit), kFit);
  EXPECT_GT(nat.flows(), 2);
}

TEST_F(Network, N2TheShortestPingBringsNoGoaway) {
  const Relay relay(port_, {.idle = 3s});
  Route("a", relay, "--ping 1s");
  std::this_thread::sleep_for(8s);
  ExpectPooled(OkJson(kFit), kFit);
  EXPECT_EQ(relay.flows(), 1);
}

TEST_F(Network, N3AnOwnerThatRestartsBetweenTwoStepsIsInTheResult) {
  processes_["c"]->Signal(SIGSTOP);
  const auto fit = Start("fit", std::string(kFit) + " --json >fit.json");
  EXPECT_TRUE(
      Eventually([&] { return Ok("covey-client audit --dir a").find("holds numbers or text") != std::string::npos; }));
  Stop("a", SIGKILL);
  StartOwner("a");
  processes_["c"]->Signal(SIGCONT);
  ASSERT_EQ(fit->Wait(), 0) << Log("fit");
  ExpectPooled(Json::parse(ReadFile(At("fit.json"))), kFit);
}

TEST_F(Network, N4AnUploadWhoseAcknowledgementIsLostCountsOnce) {
  const Relay relay(port_, {.passes = [](const Relay::Flow& flow, bool upward) {
                      return upward || flow.number > 0 || flow.burst < kUpload;
                    }});
  Route("a", relay);
  ExpectPooled(OkJson(kWideFit), kWideFit);
  EXPECT_TRUE(Eventually([&] { return relay.flows() == 2; }));
}

TEST_F(Network, N4ASyncCountsOnceWhicheverAnswerIsLost) {
  OpenEverySync();
  Ok(kCreateLocal);
  const Relay relay(port_, {.passes = [](const Relay::Flow& flow, bool) { return flow.turns < 8 + flow.number; }});
  Route("a", relay);
  int pulls = 0;
  double total = 0;
  for (; relay.flows() < 20; ++pulls, std::this_thread::sleep_for(20ms)) total += PlayAt("a", 1);
  ExpectSynced(pulls, total);
}

TEST_F(Network, N5AFrozenOwnerIsNamed) {
  Stop("hub", SIGTERM);
  StartCoordinator("--ping 1s");
  Ok(std::string(kFit) + " --wait");
  processes_["c"]->Signal(SIGSTOP);
  const std::string needing_all = OkJson(std::string(kFit) + " --detach")["id"];
  const Json fit = OkJson(std::string(kFit) + " --quorum 2");
  ExpectPooled(fit, kFit, " --db a.db --db b.db");
  EXPECT_THAT(fit["notes"].dump(), HasSubstr("left out, for not answering: c"));
  EXPECT_THAT(Refusal("covey show " + needing_all), HasSubstr("c is offline or stopped answering"));
}

TEST_F(Network, N6AJobEndsAlikeIfTheCoordinatorIsKilledAfterTwoUploads) {
  const Relay relay(port_, {.passes = [&](const Relay::Flow& flow, bool /*upward*/) {
                      return flow.number > 0 || flow.burst < kUpload ||
                             !Eventually([&] { return !IsListening(port_); });
                    }});
  Route("c", relay);
  const auto fit = Start("fit", std::string(kWideFit) + " --quorum 2 --json >fit.json");
  AwaitLog("fit", "c: asked; a, b: done");
  EXPECT_THAT(Ok("covey-client audit --dir b"), AllOf(HasSubstr("sums, masked"), Not(HasSubstr("confirmation"))));
  Stop("hub", SIGKILL);
  AwaitLog("fit", "waiting for the coordinator");
  StartCoordinator();
  ASSERT_EQ(fit->Wait(), 0) << Log("fit");
  ExpectPooled(Json::parse(ReadFile(At("fit.json"))), kWideFit);
}

TEST_F(Network, N7AnotherNameIsNamedAndThenWorks) {
  const std::string other = fmt::format("localhost:{}", port_);
  EXPECT_THAT(Refusal("covey invite d --address " + other), HasSubstr("and not for " + other));
  Stop("a", SIGTERM);
  Redirect("a", other);
  processes_["a"] = Start("a", "covey-client run --dir a");
  AwaitLog("a", "answers at " + other + ", but its certificate does not have that name");
  EXPECT_THAT(Shell("covey-client doctor --dir a").out, HasSubstr("it is for 127.0.0.1, and not for localhost"));

  Stop("hub", SIGTERM);
  Ok(fmt::format("sed -i 's/^other_addresses.*/other_addresses = [\"{}\"]/' hub/coordinator.toml", other));
  StartCoordinator();
  ExpectPooled(OkJson(std::string(kFit) + " --wait"), kFit);
}

TEST_F(WorkbenchTest, N7ACoordinatorMayBindAnotherAddressThanItAdvertises) {
  const int bound = FreePort();
  const Relay forwarding(bound, {});
  Ok("covey-server init --dir hub --address " + forwarding.address());
  const auto server = Start("hub", fmt::format("covey-server run --dir hub --listen 127.0.0.1:{}", bound));
  ASSERT_TRUE(Eventually([&] { return IsListening(bound); }));
  EXPECT_THAT(Ok("covey analysts"), HasSubstr("admin"));
}

}  // namespace
}  // namespace covey
