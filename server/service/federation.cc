#include "server/service/federation.h"

#include "common/base/process.h"

namespace covey {

Federation::Federation(Store& store, Hub& hub, Member analyst, Listener listener)
    : store_(store), hub_(hub), analyst_(std::move(analyst)), listener_(std::move(listener)) {}

void Federation::CheckWanted() {
  if (listener_.is_gone()) Fail("cancelled");
  store_.Find(analyst_.key);
}

Hub::Caller Federation::CallerFor(const std::string& job) {
  return {job, analyst_.name, listener_.report, [this] { CheckWanted(); }};
}

Catalogs Federation::ListCatalogs() {
  Catalogs catalogs = store_.LastCatalogs();
  v1::Request list;
  list.mutable_list();
  for (const auto& [owner, reply] : hub_.Ask(CallerFor(""), ToAll(catalogs, list))) {
    store_.SetCatalog(owner, catalogs[owner] = reply.catalog());
  }
  return catalogs;
}

Venue::Job Federation::Begin() {
  const std::string id = last_job_ = store_.AddJob(analyst_);
  LogInfo(fmt::format("job {} begins, for {}", id, analyst_.name));
  sum_began_.reset();
  return {id, [this, exchange = hub_.Open(CallerFor(id))](const Requests& requests) {
            if (!sum_began_ && requests.begin()->second->has_sum()) sum_began_ = Clock::now();
            return exchange(requests);
          }};
}

void Federation::Report(const v1::Progress& progress) {
  if (Clock::now() - last_report_ < std::chrono::milliseconds(100)) return;
  last_report_ = Clock::now();
  CheckWanted();
  listener_.report(progress);
}

void Federation::Save(const v1::Fit& fit, const v1::Totals& totals) {
  CheckWanted();
  const std::chrono::duration<double, std::milli> took = Clock::now() - sum_began_.value_or(Clock::now());
  store_.SaveFit(fit, totals);
  LogInfo(fmt::format("job {} is done{}", fit.id(),
                      sum_began_ ? fmt::format("; adding up and solving took {:.1f} ms", took.count()) : ""));
}

v1::SavedFit Federation::Load(const std::string& id, bool with_totals) {
  return store_.LoadFit(id, analyst_, with_totals);
}

void Federation::RecordFailure(const std::string& error) {
  if (last_job_.empty()) return;
  store_.FailJob(last_job_, error);
  LogWarning(fmt::format("job {} failed: {}", last_job_, error));
}

}  // namespace covey
