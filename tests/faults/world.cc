#include "tests/faults/world.h"

#include <fmt/ranges.h>

#include "cli/bandit/arena.h"
#include "client/data/schema.h"
#include "server/round/fit_round.h"
#include "server/solve/fit.h"
#include "tests/support/flat_fit.h"

namespace covey {

World::World()
    : files_(Map(names_, [&](const std::string& name) { return bench_.Sql(name + ".db", ArmsAndRows(name[0])); })),
      table_(files_),
      ledger_(hub_ / "bandits.db"),
      spec_(DefineOnFile({.name = "shop",
                          .formula = "~ x - 1",
                          .arms = "t",
                          .id = "k",
                          .mode = "local",
                          .raw = true,
                          .half_life = "16s"},
                         files_[0])),
      query_(table_.Parse({"y ~ x", "t"})) {
  // So that a sync of one reward is refused.
  for (const char* assignment : {"min_owners=1", "min_rows=2", "max_terms_per_row=10"}) table_.SetPolicy(assignment);
  for (const Path& file : files_) catalogs_[file.stem()] = ReadCatalog(file);
}

std::string World::Run(uint64_t seed) {
  random_.seed(seed);
  now_ = 0;
  fits_left_ = 1;
  parties_.clear();
  story_.clear();
  query_.set_quorum(2 + Draw(2));
  spec_.set_id(std::to_string(sequence_));
  spec_.set_seed(seed);
  ledger_->Create(spec_);
  for (const std::string& owner : names_) Connect(owner);

  const int calm = 8 << Draw(3);
  for (int steps = 16 << Draw(4); steps > 0; --steps) {
    Draw(calm) == 0 ? Fault() : Work();
    AdvanceTalks();
  }

  // The faults stop. Two more rewards, which have not decayed, are enough for the last sync to be opened.
  for (const std::string& owner : names_) Connect(owner);
  Settle();
  ledger_->With("shop", Durability::kCrash, [&](Bandit& bandit) { bandit.AgeAt(now_); });
  Announce(names_);
  Settle();
  GiveReward("a");
  GiveReward("a");
  StartSync();
  Settle();
  for (const auto& [name, party] : parties_) EXPECT_EQ(party.synced, party.rewards.size()) << name;

  for (const std::string& owner : names_) Disconnect(owner);
  ledger_->Remove("shop");
  return story_;
}

bool World::HasTalk(std::string_view kind) const {
  return std::ranges::any_of(talks_, [&](const Talk& talk) { return talk.job.starts_with(kind); });
}

void World::Work() {
  const int choice = Draw(air_.empty() ? 4 : 24);
  if (choice == 0) return GiveReward(AnyOwner());
  if (choice == 1) return Connect(AnyOwner());
  if (choice == 2 && fits_left_ > 0 && !HasTalk("fit")) return StartFit();
  if (choice == 3 && !HasTalk("sync")) {
    now_ += Draw(3);
    return StartSync();
  }
  if (!air_.empty()) Deliver(0);
}

void World::Fault() {
  ++score_.faults;
  const int choice = Draw(air_.empty() ? 3 : 12);
  const std::string& owner = AnyOwner();
  const int place = Draw(std::max<size_t>(1, air_.size()));
  story_ += fmt::format("fault {} {} {}\n", choice, owner, place);
  switch (choice) {
    case 0:
      return Disconnect(owner);
    case 1:
      Disconnect(owner);
      table_.Restart(owner);
      return;
    case 2:
      talks_.clear();
      for (const std::string& name : names_) Disconnect(name);
      ledger_.emplace(hub_ / "bandits.db");
      return;
    case 3:
      air_.erase(air_.begin() + place);
      return;
    case 4:
      for (Talk& talk : talks_) talk.unanswered.erase(owner);
      return;
    case 5:
    case 6:
      return air_.push_back(Message(air_[place]));
    case 7:
    case 8:
      std::rotate(air_.begin(), air_.begin() + 1, air_.end());
      return;
    default:
      return Deliver(place);
  }
}

void World::Settle() {
  for (AdvanceTalks(); !air_.empty(); AdvanceTalks()) Deliver(0);
}

void World::Connect(const std::string& owner) {
  if (std::exchange(parties_[owner].online, true)) return;
  ++parties_[owner].links;
  Announce({owner});
}

void World::Disconnect(const std::string& owner) {
  parties_[owner].online = false;
  std::erase_if(air_, [&](const Message& message) { return message.owner == owner; });
  for (Talk& talk : talks_) talk.unanswered.erase(owner);
  table_.seat(owner).owner.EndAll();
}

void World::GiveReward(const std::string& owner) {
  Device& device = table_.seat(owner).device;
  if (device.ledger().Find("shop").value_or(v1::BanditSpec()).id() != spec_.id()) return;
  v1::ChooseRequest request;
  request.set_bandit("shop");
  request.mutable_eligible()->add_arms()->set_id(std::to_string(1 + Draw(12)));
  v1::RewardRequest reward;
  reward.set_decision(device.Choose(request).choices(0).decision());
  reward.set_reward(Draw(9) - 4);
  for (int times = 1 + Draw(2); times > 0; --times) device.Reward(reward);
  device.ledger().With("shop", Durability::kCrash, [&](Bandit& bandit) {
    parties_[owner].rewards.push_back({request.eligible().arms(0).id(), reward.reward(), bandit.state().epoch()});
  });
}

void World::StartFit() {
  talks_.push_back({fmt::format("fit-{}", ++sequence_),
                    std::make_unique<FitRound>(query_, catalogs_, FitRound::Options{RandomBytes})});
}

void World::StartSync() {
  talks_.push_back({fmt::format("sync-{}", ++sequence_),
                    std::make_unique<SyncRound>(*ledger_, "shop", names_, RandomBytes(kSecretBytes), now_)});
}

void World::Announce(const std::vector<std::string>& owners) {
  ledger_->With("shop", Durability::kCrash, [&](Bandit& bandit) { Send("record", Records(bandit, owners)); });
}

void World::Send(const std::string& job, const Requests& requests) {
  ++sequence_;
  for (const auto& [owner, request] : requests) {
    if (!parties_[owner].online) continue;
    v1::Request& addressed = air_.emplace_back(Message{owner, *request}).request;
    addressed.set_job(job);
    addressed.set_analyst("admin");
    addressed.set_sequence(sequence_);
  }
}

void World::Deliver(int place) {
  Message message = std::move(air_[place]);
  air_.erase(air_.begin() + place);
  if (!message.reply) {
    const auto work = table_.seat(message.owner).owner.Accept(message.request);
    if (!work) return;
    message.reply = work();
    if (message.owner == "b" && spec_.seed() % 4 == 0 && message.reply->has_sum())
      message.reply->mutable_sum()->clear_offers_escrow();
    if (message.owner == "b" && spec_.seed() % 3 == 0 && message.reply->has_description())
      message.reply->mutable_description()->clear_chains_steps();
    message.rewards = parties_[message.owner].rewards.size();
    story_ += fmt::format("{} answers {} with {}\n", message.owner, +message.request.step_case(),
                          +message.reply->step_case());
    return air_.push_back(std::move(message));
  }
  for (Talk& talk : talks_) {
    if (talk.sequence != message.reply->sequence() || talk.unanswered.erase(message.owner) == 0) continue;
    if (message.request.bandit().has_freeze()) talk.frozen[message.owner] = message.rewards;
    talk.replies[message.owner] = *message.reply;
  }
}

// An exchange also ends, by silence, when nothing more can come.
void World::AdvanceTalks() {
  talks_.remove_if([&](Talk& talk) {
    const auto is_awaited = [&](const Message& message) {
      return message.request.sequence() == talk.sequence && talk.unanswered.contains(message.owner);
    };
    while (std::ranges::none_of(air_, is_awaited)) {
      if (!Advance(talk)) return true;
    }
    return false;
  });
}

bool World::Advance(Talk& talk) {
  Requests requests;
  try {
    requests = talk.conversation->Advance(std::exchange(talk.replies, {}));
  } catch (const Error& error) {
    ++score_.failures;
    story_ += error.what();
    EXPECT_THAT(error.what(), testing::AnyOf(HasSubstr("offline"), HasSubstr("dropped out"), HasSubstr("min_rows")));
    return false;
  }
  const bool goes_on = !requests.empty();
  std::erase_if(requests, [&](const auto& entry) {
    const Party& party = parties_[entry.first];
    return !party.online || !talk.attendance.Admits(entry.first, party.links);
  });
  Send(talk.job, requests);
  talk.sequence = sequence_;
  const std::vector<std::string> asked = OwnersIn(requests);
  talk.unanswered = {asked.begin(), asked.end()};
  if (goes_on) return true;
  if (auto* fit = dynamic_cast<FitRound*>(talk.conversation.get())) CheckFit(fit->TakeTotals());
  if (auto* sync = dynamic_cast<SyncRound*>(talk.conversation.get())) CheckSync(talk, sync->counted());
  return false;
}

void World::CheckFit(const v1::Totals& totals) {
  ++score_.fits;
  --fits_left_;
  const v1::Fit fit = Solve(totals, totals.query(), {}, [](const std::string&) {});
  EXPECT_GE(fit.owners_size(), query_.quorum());
  const auto files = Map(fit.owners(), [&](const auto& owner) { return bench_ / (owner.name() + ".db"); });
  const auto [flat, is_new] = flat_fits_.try_emplace(files, fit);
  is_new ? FlatJoin(fit, files).ExpectLeastSquares() : ExpectSameFit(fit, flat->second);
  story_ += fmt::format("fit {}\n", fit.coefficients(1).estimate());
}

void World::CheckSync(const Talk& talk, const std::vector<std::string>& counted) {
  if (counted.empty()) return;
  ++score_.syncs;
  for (const std::string& device : counted) parties_[device].synced = talk.frozen.at(device);
  // A step of decay is a second, since a half-life has 16.
  RewardSums tally;
  for (const auto& [name, party] : parties_) {
    for (const Reward& reward : std::span(party.rewards).first(party.synced))
      tally.Add(reward.arm, reward.value, std::exp2((static_cast<double>(reward.epoch) - now_) / 16));
  }
  tally.ExpectIn(*ledger_, "shop");
  story_ += fmt::format("sync {}\n", fmt::join(tally.sums, " "));
  Announce(names_);
}

}  // namespace covey
