// Peers that send what no daemon does.
#include "common/link/frames.h"
#include "tests/support/fleet.h"
#include "tests/support/wayward_owner.h"

namespace covey {
namespace {

// Besides a and b, which have the table `t`, an owner that has `t` and also shares `u` with them.
class Hostile : public TwoOwners {
 protected:
  Hostile() {
    Enrol("z");
    for (const std::string owner : {"a", "b", "z"}) {
      Sql(owner + ".db", "CREATE TABLE u AS SELECT k, y AS z FROM t");
      Ok("covey-client share u --public --dir " + owner + "; covey-client share t --filter-on k --dir " + owner);
    }
    SetPolicy("a b z", "by_owner=true bandits=global");
  }

  void Misbehave(WaywardOwner::Whim whim) {
    wayward_.emplace(At("z"), std::move(whim));
    EXPECT_TRUE(Eventually([&] { return IsOnline("z"); }));
  }

  void ExpectOthersUnharmed() {
    EXPECT_EQ(OkJson(std::string(kFit) + " --owners a,b")["rows"], 120);
    EXPECT_LT(StatusKilobytes(processes_["hub"]->pid(), "VmHWM"), (kHasSanitizerRuntime ? 800 : 100) << 10);
  }

  std::optional<WaywardOwner> wayward_;
};

TEST_F(Hostile, AnUploadOfTheWrongSizeFailsOnlyItsJob) {
  Misbehave([](const v1::Request&, v1::Reply& reply, auto&) {
    if (reply.sum().has_upload()) reply.mutable_sum()->mutable_upload()->mutable_sums()->resize(100);
    return true;
  });
  EXPECT_THAT(Refusal(kFit), HasSubstr("z sent a malformed message (an upload of the wrong size)"));
  ExpectOthersUnharmed();
}

TEST_F(Hostile, NanInAPooledTableFailsOnlyItsJob) {
  Misbehave([](const v1::Request&, v1::Reply& reply, auto&) {
    if (reply.has_pooled()) reply.mutable_pooled()->mutable_tables(0)->mutable_groups(0)->set_means(0, NAN);
    return true;
  });
  EXPECT_THAT(Refusal("covey fit 'y ~ z' --from 't JOIN u USING (k)' --pooled u"),
              HasSubstr("z sent a malformed message"));
  ExpectOthersUnharmed();
}

TEST_F(Hostile, ABidderThatWinsWithNanIsLeftOut) {
  Misbehave([](const v1::Request&, v1::Reply& reply, auto&) {
    if (reply.bandit().has_bids()) reply.mutable_bandit()->mutable_bids()->mutable_tiers(0)->set_score(1e300);
    if (reply.bandit().has_claimed()) reply.mutable_bandit()->mutable_claimed()->mutable_pulls(0)->set_values(0, NAN);
    return true;
  });
  Ok(kCreateGlobal);
  const Json chosen = OkJson("covey bandit choose shop");
  EXPECT_EQ(chosen["left_out"], Json({"z"}));
  EXPECT_NE(chosen["choices"][0]["owner"], "z");
}

TEST_F(Hostile, AnEndlessMessageIsCutOff) {
  Misbehave([](const v1::Request& request, v1::Reply&, WaywardOwner::Stream& stream) {
    v1::Frame frame;
    frame.mutable_piece()->resize(kFrameBytes);
    for (int sent = 0; request.has_describe() && sent < 2000 && stream.Write(frame); ++sent) {
    }
    return true;
  });
  EXPECT_THAT(Refusal(kFit), HasSubstr("z is offline"));
  EXPECT_THAT(Log("hub"), HasSubstr("z: a peer sent a malformed message (an endless message)"));
  ExpectOthersUnharmed();
}

TEST_F(Hostile, AnEndlessStreamOfMessagesIsCutOff) {
  Misbehave([](const v1::Request& request, v1::Reply& reply, WaywardOwner::Stream& stream) {
    if (request.has_describe()) reply.set_progress("working");
    for (int sent = 0; request.has_describe() && sent < 1'000'000 && WaywardOwner::Send(stream, reply); ++sent) {
    }
    return true;
  });
  EXPECT_THAT(Refusal(kFit), HasSubstr("z is offline"));
  EXPECT_THAT(Log("hub"), HasSubstr("an endless stream of messages"));
  ExpectOthersUnharmed();
}

TEST_F(FederationTest, FailedEnrolmentsAreLimitedAndGoodOnesPass) {
  const v1::Token good = ParseToken(Ok("covey invite till --uses 30"));
  v1::Token bad = good;
  bad.set_secret("guess");
  const auto enrol = [this](const v1::Token& token) {
    Profile profile = ProfileFor(token);
    std::filesystem::remove(At("key"));
    return ErrorOf([&] { covey::Enrol(token, profile, At("key")); });
  };
  EXPECT_THAT(enrol(bad), HasSubstr("unknown"));
  for (int device = 0; device < 30; ++device) {
    enrol(bad);
    EXPECT_EQ(enrol(good), "");
  }
  EXPECT_THAT(enrol(bad) + enrol(bad), HasSubstr("too many enrolments"));
}

}  // namespace
}  // namespace covey
