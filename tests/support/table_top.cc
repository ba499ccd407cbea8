#include "tests/support/table_top.h"

#include "client/data/schema.h"
#include "client/policy/sharing.h"
#include "common/model/catalog.h"
#include "server/members/authority.h"
#include "server/solve/fit.h"

namespace covey {

TableTop::TableTop(const std::vector<Path>& files) : files_(files) {
  Authority::Create(folder_ / "hub", {"localhost:1"});
  const Authority authority(folder_ / "hub");
  for (const Path& file : files) {
    const std::string name = file.stem();
    const Home home = Home::Create(folder_ / name, file);
    const Key key = Key::Generate();
    Profile{name, "", authority.certificate().Pem(), authority.Certify({"", name, "owner"}, key).Pem(), key.Pem()}
        .Write(home.profile());
    Policy::Edit(home.policy(), [&](Policy& policy) { Share(policy, file, TableNames(ReadCatalog(file)), {}); });
    Restart(name);
  }
}

void TableTop::Restart(const std::string& owner) {
  seats_.erase(owner);
  seats_[owner] = std::make_unique<Seat>(Home(folder_ / owner));
}

void TableTop::SetPolicy(const std::string& assignment) {
  for (const auto& [name, its] : seats_)
    Policy::Edit(its->home.policy(), [&](Policy& policy) { policy.Set(assignment); });
}

v1::Query TableTop::Parse(const QueryText& text, const v1::SolveOptions& options) const {
  return ParseQuery(text, Session({.files = files_}).ListTables(), options);
}

v1::Reply TableTop::Ask(const std::string& owner, v1::Request request) {
  request.set_job(std::to_string(jobs_));
  request.set_analyst("admin");
  transcript.push_back({owner, request, seat(owner).owner.Accept(request)()});
  return transcript.back().reply;
}

Exchange TableTop::NewExchange(Meddler meddler) {
  for (const auto& [name, its] : seats_) its->owner.EndAll();
  transcript.clear();
  ++jobs_;
  return [this, meddler = std::move(meddler)](const Requests& requests) {
    Replies replies;
    for (const auto& [owner, original] : requests) {
      v1::Request request = *original;
      if (!meddler || meddler(owner, request)) replies[owner] = Ask(owner, request);
    }
    return replies;
  };
}

v1::Totals TableTop::Gather(const v1::Query& query, const Exchange& exchange) {
  Catalogs catalogs;
  for (const Path& file : files_) catalogs[file.stem()] = ReadCatalog(file);
  FitRound round(query, catalogs, {RandomBytes});
  Converse(round, exchange);
  return round.TakeTotals();
}

v1::Fit TableTop::Fit(const QueryText& text, Meddler meddler) {
  return FitThrough(text, NewExchange(std::move(meddler)));
}

v1::Fit TableTop::FitThrough(const QueryText& text, const Exchange& exchange) {
  const v1::Totals totals = Gather(Parse(text), exchange);
  return Solve(totals, totals.query(), {}, [](const std::string&) {});
}

std::string TableTop::Audit(const std::string& owner) {
  std::string text;
  for (const AuditEntry& entry : ReadAudit(seat(owner).home.state(), /*only_waiting=*/false)) {
    text += entry.request + "\n" + Join(Map(entry.events, &AuditEntry::Event::what), "\n") + "\n";
  }
  return text;
}

}  // namespace covey
