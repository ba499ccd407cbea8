#include "common/bandit/bandit.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <bit>

#include "common/base/limits.h"
#include "common/tls/secrets.h"
#include "sql/bandit.h"

namespace covey {
namespace {

constexpr double kEpochsInHalfLife = 16;

double Decay(uint64_t from, uint64_t to) {
  return std::exp2(-static_cast<double>(to - std::min(from, to)) / kEpochsInHalfLife);
}

[[noreturn]] void UnknownDecision() { Fail("there is no such decision; give the id exactly as Choose gave it"); }

}  // namespace

void NoArmIsEligible(const v1::BanditSpec& spec) {
  Fail("no arm of {} is eligible; check the request's list of arms, and that {} has rows", spec.name(),
       spec.model().tables(kArmSide).name());
}

DecisionId DecisionId::Parse(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits(':', 2));
  uint64_t number = 0;
  if (parts.size() != 3 || !absl::SimpleAtoi(parts[1], &number)) UnknownDecision();
  return {parts[0], number, parts[2]};
}

Bandit::Bandit(Database& database, int64_t number, v1::BanditSpec spec, v1::BanditState state)
    : database_(database), number_(number), spec_(std::move(spec)), state_(std::move(state)), features_(spec_) {
  learner_.emplace(database_, number_, spec_, state_, features_->size());
}

void Bandit::Respecify(const v1::BanditSpec& spec) {
  const bool grows = !SameLevels(spec, spec_);
  spec_ = spec;
  database_.Run(sql::bandit::kSaveSpec, number_, Blob{spec_.SerializeAsString()});
  if (!grows) return;
  learner_.emplace(database_, number_, spec_, state_, features_.emplace(spec_).size());
  learner_->Scale(1);
  learner_->Restart(/*recentre=*/false);
}

void Bandit::AgeTo(uint64_t epoch) {
  if (epoch <= state_.epoch()) return;
  learner_->Scale(Decay(state_.epoch(), epoch));
  learner_->Restart(/*recentre=*/true);
  state_.set_epoch(epoch);
}

void Bandit::AgeAt(double now) {
  if (spec_.half_life() == 0 || now < spec_.created()) return;
  AgeTo(static_cast<uint64_t>((now - spec_.created()) / spec_.half_life() * kEpochsInHalfLife));
}

int Bandit::CheckChoose(const v1::ChooseRequest& request) const {
  if (spec_.paused()) Fail("the bandit {0} is paused; `bandit resume {0}` starts it again", spec_.name());
  if (request.count() > limits::kChoices) Fail<UsageError>("a request may want at most {} arms", limits::kChoices);
  return std::max(1, static_cast<int>(request.count()));
}

uint64_t Bandit::NextSeed() const { return spec_.seed() * 0x9E3779B97F4A7C15U + state_.decisions(); }

void Bandit::Learn(const v1::Pull& pull, double now) {
  learner_->Learn(pull, /*also_unsent=*/spec_.mode() == v1::BanditSpec::MODE_LOCAL);
  AddToHistory(pull.pulls(), spec_.clicks() ? std::ceil(pull.reward()) : pull.reward(), now);
  if (spec_.mode() != v1::BanditSpec::MODE_GLOBAL) return;
  // Marks thin out, to eight for each doubling of the updates.
  if (state_.updates() % std::max<uint64_t>(8, std::bit_floor(state_.updates()) / 8) == 0) Mark(0);
  recent_.push_back(pull);
  if (recent_.size() > size_t{2} * limits::kChoices) recent_.pop_front();
}

void Bandit::AddToHistory(double pulls, double reward, double now) {
  database_.Run(sql::bandit::kAddToDay, number_, static_cast<int64_t>(now / 86400), pulls, reward);
}

std::string Bandit::Open(v1::Pull pull, double now) {
  algebra::CheckVectors(VectorOf(pull), features_->size());
  state_.set_decisions(state_.decisions() + 1);
  const std::string token = Hex(RandomBytes(8));
  database_.Run(sql::bandit::kAddDecision, number_, state_.decisions(), token, now + spec_.expiry(), state_.epoch(),
                Blob{pull.SerializeAsString()});
  if (state_.decisions() % 64 == 0) database_.Run(sql::bandit::kPruneDecisions, number_, now);
  if (spec_.clicks()) {
    pull.set_pulls(1);
    pull.set_reward(0);
    Learn(pull, now);
  }
  return fmt::format("{}:{}:{}", spec_.name(), state_.decisions(), token);
}

bool Bandit::Close(const DecisionId& id, double reward, double now) {
  if (spec_.clicks() && reward != 0 && reward != 1)
    Fail<UsageError>("{} learns from clicks, so a reward is 1 or 0", spec_.name());
  if (!(std::abs(reward) <= limits::kReward))
    Fail<UsageError>("a reward must be a number, and at most {:g} in size", limits::kReward);
  Statement row = database_.Query(sql::bandit::kDecision, number_, id.number);
  const bool is_kept = row.Step();
  if (is_kept ? row.Bytes(0) != id.token : id.number == 0 || id.number > state_.decisions()) UnknownDecision();
  if (is_kept && !row.IsNull(4)) {
    if (row.Real(4) != reward) Fail("that decision already has the reward {}, and takes no other", row.Real(4));
    return false;
  }
  if (!is_kept || row.Real(1) < now)
    Fail("that decision has expired; this bandit takes a reward within {:g} seconds", spec_.expiry());
  v1::Pull pull;
  pull.ParseFromString(row.Text(3));
  pull.set_pulls(spec_.clicks() ? 0 : 1);
  // A click counts for as much as its pull still does.
  pull.set_reward(spec_.clicks() ? reward * Decay(row.Integer(2), state_.epoch()) : reward);
  row.Reset();
  database_.Run(sql::bandit::kCloseDecision, number_, id.number, reward);
  if (pull.pulls() != 0 || pull.reward() != 0) Learn(pull, now);
  return true;
}

std::optional<std::vector<v1::Pull>> Bandit::UpdatesSince(uint64_t updates) const {
  if (updates > state_.updates() || state_.updates() - updates > recent_.size()) return std::nullopt;
  return std::vector(recent_.end() - static_cast<ptrdiff_t>(state_.updates() - updates), recent_.end());
}

void Bandit::Mark(int devices) {
  database_.Run(sql::bandit::kAddMark, number_, devices);
  database_.Run(sql::bandit::kPruneMarks, number_);
}

void Bandit::AddMarksTo(v1::BanditReports::Report& report) {
  for (Statement row = database_.Query(sql::bandit::kMarks, number_); row.Step();) {
    v1::BanditReports::Mark& mark = *report.add_marks();
    mark.set_at(row.Integer(0));
    mark.set_pulls(row.Real(1));
    mark.set_reward(row.Real(2));
    mark.set_devices(row.Integer(3));
  }
}

Bandit::Batch Bandit::BatchOf(const std::string& device) {
  Statement row = database_.Query(sql::bandit::kBatch, number_, device);
  return row.Step() ? Batch{static_cast<uint64_t>(row.Integer(0)), static_cast<uint64_t>(row.Integer(1))} : Batch();
}

void Bandit::SetBatch(const std::string& device, Batch batch) {
  database_.Run(sql::bandit::kSetBatch, number_, device, batch.number, batch.stamp);
}

v1::BanditRecord Bandit::Record() {
  v1::BanditRecord record;
  *record.mutable_spec() = spec_;
  *record.mutable_state() = state_;
  record.mutable_state()->clear_last_failure();
  learner_->CopyTo(record);
  return record;
}

v1::BanditReports::Report Bandit::Report() {
  v1::BanditReports::Report report;
  *report.mutable_spec() = spec_;
  *report.mutable_state() = state_;
  for (const double entry : learner_->Theta()) report.add_theta(entry);
  for (Statement row = database_.Query(sql::bandit::kDays, number_); row.Step();) {
    v1::BanditReports::Day& day = *report.add_days();
    day.set_day(row.Integer(0));
    day.set_pulls(row.Real(1));
    day.set_reward(row.Real(2));
  }
  return report;
}

void Bandit::Save() { database_.Run(sql::bandit::kSaveState, number_, Blob{state_.SerializeAsString()}); }

void Bandit::Erase() {
  learner_->Erase();
  database_.Run(sql::bandit::kRemoveBandit, number_);
  database_.Run(sql::bandit::kAddRemoved, spec_.id());
}

}  // namespace covey
