#include "cli/bandit/arena.h"

#include <list>
#include <thread>

#include "client/bandit/sockets.h"
#include "client/bandit/survey.h"
#include "common/base/clock.h"

namespace covey {
namespace {

template <class Bandits>
v1::RewardReply PlayRound(const Bandits& bandits, const std::string& name, int round, const Environment& environment) {
  v1::ChooseRequest request;
  request.set_bandit(name);
  const v1::ChooseReply chosen = bandits.Choose(request);
  if (!chosen.left_out().empty()) Fail("{} did not bid in time", chosen.left_out(0));
  v1::RewardRequest reward;
  reward.set_decision(chosen.choices(0).decision());
  reward.set_reward(environment(round, chosen.choices(0).arm().id()));
  return bandits.Reward(reward);
}

uint64_t SyncsTried(const v1::BanditReports::Report& report) {
  return report.state().syncs() + report.state().failed_syncs();
}

}  // namespace

v1::BanditSpec DefineOnFile(const BanditText& text, const Path& file) {
  return DefineBandit(text, {ReadCatalog(file)}, SurveyorOf(file));
}

void InMemory(const v1::BanditSpec& spec, const Path& arms, const std::function<void(Bandit&, Ranker&)>& use) {
  Ledger ledger(":memory:");
  ledger.Create(spec);
  Ranker ranker(spec, arms);
  ledger.With(spec.name(), Durability::kCrash, [&](Bandit& bandit) { use(bandit, ranker); });
}

v1::BanditReports::Report PlayAlone(const v1::BanditSpec& spec, const Path& arms, int rounds,
                                    const Environment& environment) {
  v1::BanditReports::Report report;
  InMemory(spec, arms, [&](Bandit& bandit, Ranker& ranker) {
    const v1::ChooseRequest any;
    for (int round = 0; round < rounds; ++round) {
      const int arm = ranker.Pick(bandit.learner(), any, {.seed = bandit.NextSeed() + round})[0].arm;
      v1::Pull pull = ranker.PullOf(arm);
      pull.set_reward(environment(round, ranker.arms().id(arm)));
      bandit.learner().Learn(pull);
    }
    report = bandit.Report();
  });
  return report;
}

v1::BanditReports::Report PlayAcross(const v1::BanditSpec& spec, const Simulation& federation, int rounds,
                                     const Environment& environment) {
  const Remote remote(federation.profile());
  v1::BanditCommand show;
  show.set_name(spec.name());
  v1::BanditCommand create = show;
  *create.mutable_create()->mutable_spec() = spec;
  v1::BanditReports::Report report = remote.Manage(create).reports(0);
  if (!report.notes().empty()) Fail("{}", report.notes(0));

  std::vector<std::unique_ptr<SocketClient>> devices;
  for (int owner = 0; owner < Size(federation.owners()) && spec.mode() == v1::BanditSpec::MODE_LOCAL; ++owner) {
    devices.push_back(std::make_unique<SocketClient>(Home(federation.home(owner)).application_socket()));
  }
  for (int round = 0; round < rounds; ++round) {
    const v1::RewardReply reply = devices.empty()
                                      ? PlayRound(remote, spec.name(), round, environment)
                                      : PlayRound(*devices[round % devices.size()], spec.name(), round, environment);
    const auto deadline = Clock::now() + std::chrono::minutes(1);
    // The coordinator shows a bandit only between syncs.
    for (const uint64_t before = SyncsTried(report); reply.sync_started() && SyncsTried(report) == before;) {
      if (Clock::now() > deadline) Fail("a sync did not end within a minute");
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      report = remote.Manage(show).reports(0);
    }
  }
  return remote.Manage(show).reports(0);
}

}  // namespace covey
