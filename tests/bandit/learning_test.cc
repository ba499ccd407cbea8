// One device's bandit, against LinUCB as it is written on paper.
#include <Eigen/Dense>

#include "cli/bandit/arena.h"
#include "client/bandit/device.h"
#include "tests/support/workbench.h"

namespace covey {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// Solves afresh for every score.
struct NaiveLinUcb {
  NaiveLinUcb(int features, double ridge)
      : a(ridge * MatrixXd::Identity(features, features)), b(VectorXd::Zero(features)) {}
  double Score(const VectorXd& x, double alpha) const {
    return x.dot(a.llt().solve(b)) + alpha * std::sqrt(x.dot(a.llt().solve(x)));
  }
  void Learn(const VectorXd& x, double pulls, double reward) {
    a += pulls * x * x.transpose();
    b += reward * x;
  }

  MatrixXd a;
  VectorXd b;
};

class OneDevice : public WorkbenchTest {
 protected:
  void Arms(const std::string& select) { Sql("arms.db", "DROP TABLE IF EXISTS arms; CREATE TABLE arms AS " + select); }
  void RandomArms(int count) {
    Arms(fmt::format(
        "SELECT i - 1 AS id, noise(i) AS p, noise(-i) AS q, noise(999 * i) AS r, char(97 + i % 3) AS g FROM n LIMIT {}",
        count));
  }
  VectorXd Columns(const std::string& id, const std::string& sql) const {
    Database database(At("arms.db"), Database::Access::kRead);
    Statement row = database.Query("SELECT " + sql + " FROM arms WHERE id = ?1", std::stoi(id));
    row.Step();
    return VectorXd::NullaryExpr(std::ranges::count(sql, ',') + 1,
                                 [&](Eigen::Index j) { return row.Real(static_cast<int>(j)); });
  }

  void Restart() {
    device_.reset();
    device_.emplace(Home::Create(At("device"), At("arms.db")));
  }
  void Create(BanditText text) {
    Restart();
    text.name = name_ = "b" + std::to_string(++created_);
    text.arms = "arms";
    text.seed = 1;
    v1::BanditCommand command;
    command.set_name(name_);
    *command.mutable_create()->mutable_spec() = DefineOnFile(text, At("arms.db"));
    device_->Manage(command);
  }
  v1::ChooseReply Choose(v1::ChooseRequest request = {}) {
    request.set_bandit(name_);
    return device_->Choose(request);
  }
  v1::ChooseReply::Choice ChooseOne() { return Choose().choices(0); }
  bool Reward(const std::string& decision, double reward) {
    v1::RewardRequest request;
    request.set_decision(decision);
    request.set_reward(reward);
    return !device_->Reward(request).repeated();
  }
  v1::BanditReports::Report Show(v1::BanditCommand command = {}) {
    command.set_name(name_);
    return device_->Manage(command).reports(0);
  }
  static v1::ChooseRequest Among(const std::vector<std::string>& ids, int count = 1) {
    v1::ChooseRequest request;
    request.set_count(count);
    request.mutable_eligible();
    for (const std::string& id : ids) request.mutable_eligible()->add_arms()->set_id(id);
    return request;
  }

  std::optional<Device> device_;
  std::string name_;
  int created_ = 0;
  std::mt19937_64 random_{1};
};

TEST_F(OneDevice, NoWinnerIsLostAmongManyArms) {
  constexpr int kArms = 9000;
  const auto features = Map(Iota(20), [](int j) { return fmt::format("f{}", j); });
  Sql("arms.db",
      fmt::format("CREATE TABLE arms AS SELECT i - 1 AS id, {} FROM n LIMIT {}",
                  Join(Map(Iota(20), [](int j) { return fmt::format("1 + noise(100 * i + {0}) AS f{0}", j); }), ", "),
                  kArms));
  std::vector<VectorXd> x;
  Database file(At("arms.db"), Database::Access::kRead);
  for (Statement row = file.Query("SELECT * FROM arms"); row.Step();)
    x.emplace_back(VectorXd::NullaryExpr(20, [&](Eigen::Index j) { return row.Real(static_cast<int>(j) + 1); }));
  Create({.formula = "~ . - 1", .alpha = 2, .ridge = 0.01, .raw = true});
  NaiveLinUcb naive(20, 0.01);
  for (int round = 0; round < 80; ++round) {
    v1::ChooseRequest request = Among({}, 1 + round % 3);
    request.clear_eligible();
    auto scores = Map(x, [&](const VectorXd& arm) { return naive.Score(arm, 2); });
    std::ranges::sort(scores, std::greater());
    const v1::ChooseReply reply = Choose(request);
    for (int place = 0; const auto& choice : reply.choices()) {
      ASSERT_NEAR(choice.score(), scores[place++], 1e-7) << round;
      const VectorXd& chosen = x[std::stoi(choice.arm().id())];
      Reward(choice.decision(), chosen[0] - chosen[1]);
      naive.Learn(chosen, 1, chosen[0] - chosen[1]);
    }
  }
}

TEST_F(OneDevice, LazyScoresAreThoseOfScoringEveryArm) {
  RandomArms(30);
  const auto x = Map(Iota(30), [&](int arm) { return Columns(std::to_string(arm), "1, p, q, r"); });
  for (const std::string reward : {"click", "value"}) {
    Create({.formula = "~ p + q + r", .reward = reward, .alpha = 0.7, .raw = true});
    NaiveLinUcb naive(4, 1);
    std::vector<v1::ChooseReply::Choice> open;
    for (int round = 0; round < 400; ++round) {
      const Indices eligible = Filter(Iota(30), [&](int) { return round % 5 != 0 || random_() % 3 > 0; });
      v1::ChooseRequest request = Among(Map(eligible, [](int arm) { return std::to_string(arm); }), 1 + round % 7 / 5);
      if (round % 5 != 0) request.clear_eligible();
      auto scores = Map(eligible, [&](int arm) { return naive.Score(x[arm], 0.7); });
      std::ranges::sort(scores, std::greater());
      const v1::ChooseReply reply = Choose(request);
      for (int place = 0; const auto& choice : reply.choices())
        ASSERT_NEAR(choice.score(), scores[place++], 1e-9) << round;
      for (const auto& choice : reply.choices()) naive.Learn(x[std::stoi(choice.arm().id())], reward == "click", 0);
      Append(open, reply.choices());
      // Rewards come late and out of order.
      for (std::ranges::shuffle(open, random_); open.size() > 3; open.pop_back()) {
        const VectorXd& chosen = x[std::stoi(open.back().arm().id())];
        const double value = static_cast<double>(random_() % 100) < 40 + 30 * chosen[1];
        Reward(open.back().decision(), value);
        naive.Learn(chosen, reward == "value", value);
      }
    }
  }
}

TEST_F(OneDevice, ContextsCategoriesAndOwnThetasScoreAsWrittenOut) {
  RandomArms(6);
  for (const bool per_arm : {false, true}) {
    Create({.formula = "~ p + g:hour + place",
            .context = {"hour=0:23", "place=in,out"},
            .alpha = 0.5,
            .per_arm = per_arm,
            .raw = true});
    std::vector<NaiveLinUcb> naive(6, NaiveLinUcb(8, 1));
    for (int round = 0; round < 60; ++round) {
      const std::string place = std::array{"in", "out", "unheard of"}[round % 3];
      v1::ChooseRequest request;
      request.set_count(6);
      (*request.mutable_context())["hour"].set_number(round % 24);
      (*request.mutable_context())["place"].set_text(place);
      const auto x = [&](const std::string& id) {
        return Columns(id,
                       fmt::format("1, p, {0} * (g = 'a'), {0} * (g = 'b'), {0} * (g = 'c'), {1} = 0, {1} = 1, {1} = 2",
                                   round % 24, round % 3));
      };
      const v1::ChooseReply reply = Choose(request);
      const auto learner = [&](const std::string& id) -> NaiveLinUcb& { return naive[per_arm ? std::stoi(id) : 0]; };
      for (const auto& choice : reply.choices())
        ASSERT_NEAR(choice.score(), learner(choice.arm().id()).Score(x(choice.arm().id()), 0.5), 1e-8);
      Reward(reply.choices(0).decision(), round % 4);
      learner(reply.choices(0).arm().id()).Learn(x(reply.choices(0).arm().id()), 1, round % 4);
    }
  }
}

TEST_F(OneDevice, B1ScoresAreFiniteWithLittleToGoOn) {
  Arms("SELECT i AS id, 5.0 AS constant, iif(i = 2, NULL, i) AS p FROM n LIMIT 3");
  for (const char* policy : {"linucb", "paper", "thompson"}) {
    Create({.formula = "~ constant + p", .policy = policy, .per_arm = true});
    for (int round = 0; round < 3; ++round) {
      const v1::ChooseReply reply = Choose(Among({"1", "2", "3"}, 3));
      for (const auto& choice : reply.choices()) EXPECT_TRUE(std::isfinite(choice.score()));
      Reward(reply.choices(0).decision(), 0);
    }
  }
}

TEST_F(OneDevice, B2NearlyCollinearUpdatesAgreeWithAFreshSolve) {
  Arms("SELECT i - 1 AS id, noise(i) AS p, noise(i) + noise(-i) / 1e4 AS q FROM n LIMIT 8");
  const auto x = Map(Iota(8), [&](int arm) { return Columns(std::to_string(arm), "1, p, q"); });
  NaiveLinUcb naive(3, 0.01);
  const auto report = PlayAlone(
      DefineOnFile({.name = "b", .formula = "~ p + q", .arms = "arms", .alpha = 50, .ridge = 0.01, .raw = true},
                   At("arms.db")),
      At("arms.db"), 100'000, [&](int round, const std::string& id) {
        naive.Learn(x[std::stoi(id)], 1, x[std::stoi(id)][1] + round % 3);
        return x[std::stoi(id)][1] + round % 3;
      });
  EXPECT_LT((VectorXd::Map(report.theta().data(), 3) - naive.a.llt().solve(naive.b)).norm(), 1e-5);
}

TEST_F(OneDevice, B3IdenticalArmsAreAllChosen) {
  Arms("SELECT i AS id, 1.5 AS p FROM n LIMIT 3");
  Create({.formula = "~ p", .reward = "click"});
  std::map<std::string, int> times;
  for (int round = 0; round < 300; ++round) ++times[ChooseOne().arm().id()];
  EXPECT_THAT(times, AllOf(testing::SizeIs(3), testing::Each(testing::Pair(testing::_, testing::Gt(60)))));
}

TEST_F(OneDevice, B5OnlyEligibleArmsAreChosen) {
  RandomArms(5);
  Create({.formula = "~ p + q"});
  const v1::ChooseReply all = Choose(Among({"0", "1", "2", "3", "4"}, 9));
  ASSERT_EQ(all.choices_size(), 5);
  EXPECT_EQ(Choose(Among({all.choices(3).arm().id(), all.choices(1).arm().id()})).choices(0).arm().id(),
            all.choices(1).arm().id());
  EXPECT_THAT(ErrorOf([&] { Choose(Among({})); }), HasSubstr("no arm of b1 is eligible"));
}

TEST_F(OneDevice, B6ARewardCountsOnceInAnyOrderAcrossARestart) {
  RandomArms(5);
  Create({.formula = "~ p"});
  const std::string first = ChooseOne().decision();
  const std::string second = ChooseOne().decision();
  Restart();
  EXPECT_THAT((std::array{Reward(second, 2), Reward(first, 3), Reward(first, 3)}), ElementsAre(true, true, false));
  EXPECT_THAT(ErrorOf([&] { Reward(first, 4); }), HasSubstr("already has the reward 3"));
  EXPECT_EQ(Show().state().updates(), 2);
}

TEST_F(OneDevice, B7ARestartChangesNothing) {
  RandomArms(20);
  for (const char* policy : {"linucb", "thompson"}) {
    std::array<std::vector<std::string>, 2> pulls;
    for (const bool restarts : {false, true}) {
      Create({.formula = "~ p + g", .reward = "click", .policy = policy});
      for (int round = 0; round < 1000; ++round) {
        if (restarts && round == 500) Restart();
        const auto choice = ChooseOne();
        pulls[restarts].push_back(choice.arm().id());
        if ((round + std::stoi(choice.arm().id())) % 17 == 0) Reward(choice.decision(), 1);
      }
    }
    EXPECT_EQ(pulls[0], pulls[1]);
  }
}

TEST_F(OneDevice, B8OnlyTheClickedArmOfSeveralIsCredited) {
  RandomArms(3);
  Create({.formula = "~ factor(id) - 1", .reward = "click", .raw = true});
  const auto second = Choose(Among({"0", "1", "2"}, 3)).choices(1);
  Reward(second.decision(), 1);
  // The first feature is (other).
  for (int arm = 0; arm < 3; ++arm)
    EXPECT_NEAR(Show().theta(1 + arm), std::to_string(arm) == second.arm().id() ? 0.5 : 0, 1e-12);
}

TEST_F(OneDevice, ArmsComeAndGoAndNewLevelsKeepWhatWasLearnt) {
  RandomArms(3);
  Create({.formula = "~ p + g"});
  const std::string before = ChooseOne().decision();
  for (int round = 0; round < 20; ++round) Reward(ChooseOne().decision(), round % 3);
  Sql("arms.db", "DELETE FROM arms; INSERT INTO arms VALUES (9, 0, 0, 0, 'new')");
  ASSERT_TRUE(Eventually([&] { return ChooseOne().arm().id() == "9"; }));
  std::vector<double> theta = ToVector(Show().theta());
  v1::BanditCommand command;
  *command.mutable_add_levels() = NewLevels(Show().spec(), {"g=new"}, {});
  theta.push_back(0);
  EXPECT_THAT(Show(command).theta(), testing::Pointwise(testing::DoubleNear(1e-12), theta));
  EXPECT_TRUE(Reward(before, 1));
  Reward(ChooseOne().decision(), 100);
  EXPECT_GT(*Show().theta().rbegin(), 1);
}

TEST_F(OneDevice, BadInputIsAnErrorAndChangesNothing) {
  RandomArms(3);
  Create({.formula = "~ p:hour", .context = {"hour=0:23"}});
  const auto at = [](const std::string& field, double number, v1::ChooseRequest request = {}) {
    (*request.mutable_context())[field].set_number(number);
    return request;
  };
  const std::string decision = Choose(at("hour", 3)).choices(0).decision();
  const std::string before = Show().SerializeAsString();
  EXPECT_THAT(ErrorOf([&] { Choose(); }), HasSubstr("lacks the field hour"));
  EXPECT_THAT(ErrorOf([&] { Choose(at("huor", 3)); }), HasSubstr("did you mean hour?"));
  EXPECT_THAT(ErrorOf([&] { Choose(at("hour", NAN)); }), HasSubstr("a number from 0 to 23"));
  EXPECT_THAT(ErrorOf([&] { Choose(at("hour", 3, Among({"77"}))); }), HasSubstr("no arm 77"));
  EXPECT_THAT(ErrorOf([&] { Reward(decision, NAN); }), HasSubstr("must be a number"));
  EXPECT_THAT(ErrorOf([&] { Reward(decision + "0", 1); }), HasSubstr("no such decision"));
  EXPECT_EQ(Show().SerializeAsString(), before);
}

TEST_F(OneDevice, OldDecisionsExpireAndArePruned) {
  RandomArms(3);
  Create({.formula = "~ p", .expires = "0.000001s"});
  const std::string first = ChooseOne().decision();
  for (int round = 0; round < 640; ++round) ChooseOne();
  EXPECT_THAT(ErrorOf([&] { Reward(first, 1); }), HasSubstr("has expired"));
  EXPECT_LE(Database(At("device/bandits.db"), Database::Access::kRead).Integer("SELECT count(*) FROM decisions"), 64);
}

// The share of the gap from a random arm to the best that the defaults close, in a world of 50 arms.
class Defaults : public OneDevice {
 protected:
  using Mean = std::function<double(const VectorXd& x, double elapsed)>;

  double GapClosed(const std::string& reward, int rounds, double feature_unit, const Mean& mean, double days = 0) {
    RandomArms(50);
    const auto x = Map(Iota(50), [&](int arm) { return Columns(std::to_string(arm), "p, q, r"); });
    Sql("arms.db", fmt::format("UPDATE arms SET p = p * {0}, q = (q + 5) * {0}", feature_unit));
    double earned = 0;
    double possible = 0;
    InMemory(DefineOnFile({.name = "b", .formula = "~ p + q + r", .arms = "arms", .reward = reward, .seed = 1},
                          At("arms.db")),
             At("arms.db"), [&](Bandit& bandit, Ranker& ranker) {
               for (int round = 0; round < rounds; ++round) {
                 const double elapsed = static_cast<double>(round) / rounds;
                 const double now = elapsed * days * 86400;
                 bandit.AgeAt(now);
                 const int arm = ranker.Pick(bandit.learner(), {}, {.seed = bandit.NextSeed()})[0].arm;
                 const auto means = Map(x, [&](const VectorXd& features) { return mean(features, elapsed); });
                 const double value = reward == "click"
                                          ? std::bernoulli_distribution(means[arm])(random_)
                                          : std::round(std::exponential_distribution(1 / means[arm])(random_));
                 const std::string decision = bandit.Open(ranker.PullOf(arm), now);
                 if (reward == "value" || value > 0) bandit.Close(DecisionId::Parse(decision), value, now);
                 earned += means[arm] - std::reduce(means.begin(), means.end()) / 50;
                 possible += std::ranges::max(means) - std::reduce(means.begin(), means.end()) / 50;
               }
             });
    return earned / possible;
  }
};

TEST_F(Defaults, LearnFromClicksAtOneInTwoHundred) {
  EXPECT_GT(
      GapClosed("click", 60'000, 1, [](const VectorXd& x, double) { return 0.005 * (1 + 0.6 * x[0] - 0.35 * x[1]); }),
      0.6);
}

TEST_F(Defaults, LearnFromValuesInCents) {
  EXPECT_GT(GapClosed("value", 5000, 1, [](const VectorXd& x, double) { return 2500 + 900 * x[0] - 600 * x[2]; }), 0.6);
}

TEST_F(Defaults, LearnFromFeaturesTimesAThousand) {
  EXPECT_GT(GapClosed("click", 10'000, 1000, [](const VectorXd& x, double) { return 0.1 + 0.05 * x[1] + 0.04 * x[2]; }),
            0.6);
}

TEST_F(Defaults, FollowTastesThatDriftOverTwoYears) {
  const auto turning = [](const VectorXd& x, double t) {
    return 0.2 + 0.12 * (x[0] * std::cos(6.3 * t) + x[1] * std::sin(6.3 * t));
  };
  EXPECT_GT(GapClosed("click", 40'000, 1, turning, /*days=*/730), 0.6);
}

}  // namespace
}  // namespace covey
