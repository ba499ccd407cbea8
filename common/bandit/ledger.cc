#include "common/bandit/ledger.h"

#include "common/base/clock.h"
#include "common/base/names.h"
#include "common/tls/secrets.h"
#include "sql/bandit.h"

namespace covey {
namespace {

v1::BanditSpec WithLevels(const v1::BanditSpec& old, const v1::BanditCommand::AddLevels& added) {
  v1::BanditSpec spec = old;
  ExpectOfPeer(added.factors_size() == spec.codings_size(), "levels for another bandit");
  for (int f = 0; f < spec.codings_size(); ++f) {
    v1::BanditSpec::Coding& coding = *spec.mutable_codings(f);
    for (const std::string& level : added.factors(f).levels()) {
      if (!spec.model().factors(f).category() || Contains(coding.levels(), level)) continue;
      spec.set_version(old.version() + 1);
      coding.add_levels(level);
      coding.add_since(spec.version());
    }
  }
  Validate(spec);
  return spec;
}

}  // namespace

std::vector<std::string> Ledger::Names() {
  std::vector<std::string> names;
  for (Statement row = database_->Query(sql::bandit::kNames); row.Step();) names.push_back(row.Text(0));
  return names;
}

Bandit* Ledger::Load(const std::string& name) {
  if (const auto found = loaded_.find(name); found != loaded_.end()) return found->second.get();
  Statement row = database_->Query(sql::bandit::kLoad, name);
  if (!row.Step()) return nullptr;
  v1::BanditSpec spec;
  v1::BanditState state;
  if (!spec.ParseFromString(row.Text(1)) || !state.ParseFromString(row.Text(2)))
    Fail("the stored bandit {} is damaged", name);
  return (loaded_[name] = std::make_unique<Bandit>(*database_, row.Integer(0), spec, state)).get();
}

Bandit& Ledger::Need(const std::string& name) {
  Bandit* bandit = Load(name);
  if (bandit == nullptr) Fail("there is no bandit {} here{}", name.substr(0, 100), Suggestion(name, Names()));
  return *bandit;
}

void Ledger::With(const std::string& name, Durability survives, const std::function<void(Bandit&)>& use) {
  const Lock lock(mutex_);
  Bandit& bandit = Need(name);
  const int64_t changes = database_->TotalChanges();
  const std::string state = bandit.state().SerializeAsString();
  const auto state_changed = [&] { return bandit.state().SerializeAsString() != state; };
  try {
    Transaction transaction(*database_, survives);
    use(bandit);
    if (state_changed()) bandit.Save();
    transaction.Commit();
  } catch (...) {
    // What is in memory may be ahead of what was rolled back.
    if (database_->TotalChanges() != changes || state_changed()) loaded_.erase(name);
    throw;
  }
}

std::optional<v1::BanditSpec> Ledger::Find(const std::string& name) {
  const Lock lock(mutex_);
  const Bandit* bandit = Load(name);
  return bandit != nullptr ? std::optional(bandit->spec()) : std::nullopt;
}

std::vector<v1::BanditSpec> Ledger::Specs() {
  const Lock lock(mutex_);
  return Map(Names(), [&](const std::string& name) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return Need(name).spec(); });
}

void Ledger::Create(const v1::BanditSpec& spec, algebra::Numbers sums) {
  Validate(spec);
  const Lock lock(mutex_);
  if (Load(spec.name()) != nullptr)
    Fail("there is already a bandit {}; choose another name, or delete that one", spec.name());
  Transaction transaction(*database_);
  Bandit bandit(*database_, database_->Integer(sql::bandit::kAddBandit, spec.name(), Blob{spec.SerializeAsString()}),
                spec, {});
  const std::vector<double> zeros = bandit.learner().Sums(Learner::kAll);
  bandit.learner().Put(Learner::kAll, sums.empty() ? zeros : sums);
  if (spec.mode() == v1::BanditSpec::MODE_LOCAL) bandit.learner().Put(Learner::kUnsent, zeros);
  bandit.learner().Restart(/*recentre=*/true);
  bandit.Save();
  transaction.Commit();
}

void Ledger::Remove(const std::string& name) {
  const Lock lock(mutex_);
  Transaction transaction(*database_);
  Need(name).Erase();
  loaded_.erase(name);
  transaction.Commit();
}

std::vector<std::string> Ledger::RemovedIds() {
  const Lock lock(mutex_);
  std::vector<std::string> ids;
  for (Statement row = database_->Query(sql::bandit::kRemoved); row.Step();) ids.push_back(row.Text(0));
  return ids;
}

v1::BanditReports Ledger::Manage(const v1::BanditCommand& command, const std::string& creator,
                                 const std::function<bool(const v1::BanditSpec&)>& may_use, algebra::Numbers prior) {
  if (command.has_create()) {
    v1::BanditSpec spec = command.create().spec();
    spec.set_name(command.name());
    spec.set_id(Hex(RandomBytes(6)));
    spec.set_creator(creator);
    spec.set_created(UnixTime());
    Create(spec, prior);
  }
  std::vector<std::string> names = {command.name()};
  if (command.name().empty() && command.action_case() == v1::BanditCommand::ACTION_NOT_SET) {
    names = Map(Filter(Specs(), may_use), &v1::BanditSpec::name);
  }
  v1::BanditReports reports;
  for (const std::string& name : names) {
    With(name, Durability::kPowerCut, [&](Bandit& bandit) {
      v1::BanditSpec spec = bandit.spec();
      if (!may_use(spec)) Fail("the bandit {} is managed by {}", name, spec.creator());
      if (command.has_add_levels()) bandit.Respecify(WithLevels(spec, command.add_levels()));
      spec.set_paused(command.pause());
      if (command.has_pause()) bandit.Respecify(spec);
      *reports.add_reports() = bandit.Report();
    });
    if (command.remove()) Remove(name);
  }
  return reports;
}

}  // namespace covey
