#include "client/bandit/device.h"

#include "common/base/clock.h"

namespace covey {
namespace {

void RefuseIfGlobal(const v1::BanditSpec& spec) {
  if (spec.mode() == v1::BanditSpec::MODE_GLOBAL)
    Fail("{} is in global mode; call the coordinator, and not this device", spec.name());
}

}  // namespace

Ranker& Device::RankerOf(const Bandit& bandit) {
  const v1::BanditSpec& spec = bandit.spec();
  if (const auto found = rankers_.find(spec.name()); found != rankers_.end() && !found->second.Serves(spec))
    rankers_.erase(found);
  return rankers_.try_emplace(spec.name(), spec, data_).first->second;
}

v1::ChooseReply Device::Choose(const v1::ChooseRequest& request) {
  v1::ChooseReply reply;
  ledger_.With(request.bandit(), Durability::kCrash, [&](Bandit& bandit) {
    RefuseIfGlobal(bandit.spec());
    const double now = UnixTime();
    const int count = bandit.CheckChoose(request);
    if (bandit.spec().mode() == v1::BanditSpec::MODE_SINGLE) bandit.AgeAt(now);
    Ranker& ranker = RankerOf(bandit);
    ranker.Refresh();
    for (const auto [arm, score] : ranker.Pick(bandit.learner(), request, {count, bandit.NextSeed()})) {
      v1::ChooseReply::Choice& choice = *reply.add_choices();
      choice.mutable_arm()->set_id(ranker.arms().id(arm));
      choice.set_score(score);
      choice.set_decision(bandit.Open(ranker.PullOf(arm), now));
    }
    if (bandit.spec().clicks()) AskForSyncIfDue(bandit);
  });
  return reply;
}

v1::RewardReply Device::Reward(const v1::RewardRequest& request) {
  const DecisionId id = DecisionId::Parse(request.decision());
  v1::RewardReply reply;
  ledger_.With(id.bandit, Durability::kPowerCut, [&](Bandit& bandit) {
    RefuseIfGlobal(bandit.spec());
    reply.set_repeated(!bandit.Close(id, request.reward(), UnixTime()));
    reply.set_sync_started(AskForSyncIfDue(bandit));
  });
  return reply;
}

// DisLinUCB's rule (Wang et al. 2020).
bool Device::AskForSyncIfDue(Bandit& bandit) {
  if (bandit.spec().mode() != v1::BanditSpec::MODE_LOCAL) return false;
  v1::BanditState& state = bandit.state();
  const double unsent = bandit.learner().Sums(Learner::kUnsent)[0] + bandit.learner().Sums(Learner::kFrozen)[0];
  const double gain = bandit.learner().Header().log_det - state.synced_log_det();
  if (unsent * gain <= bandit.spec().sync_threshold() || unsent < 2 * state.asked_at()) return false;
  const Lock lock(mutex_);
  if (!ask_for_sync_ || !ask_for_sync_(bandit.spec().name())) return false;
  state.set_asked_at(unsent);
  return true;
}

void Device::OnSyncWanted(std::function<bool(const std::string&)> ask) {
  const Lock lock(mutex_);
  ask_for_sync_ = std::move(ask);
}

v1::BanditReports Device::Manage(const v1::BanditCommand& command) {
  const bool changes = command.action_case() != v1::BanditCommand::ACTION_NOT_SET;
  ExpectOfPeer(command.create().spec().mode() == v1::BanditSpec::MODE_SINGLE, "a federation's bandit from a device");
  if (command.has_create()) {
    Validate(command.create().spec());
    // Arms that cannot be read are reported now, and not at the first decision.
    const Arms trial(command.create().spec(), data_);
  }
  return ledger_.Manage(command, "this device", [&](const v1::BanditSpec& spec) {
    return !changes || spec.mode() == v1::BanditSpec::MODE_SINGLE;
  });
}

}  // namespace covey
