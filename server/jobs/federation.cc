#include "server/jobs/federation.h"

#include "common/base/process.h"

namespace covey {

Federation::Federation(Store& store, Hub& hub, Member analyst, std::string job,
                       std::function<void(const Activities&)> watch)
    : store_(store),
      hub_(hub),
      analyst_(std::move(analyst)),
      caller_{std::move(job), analyst_.name, std::move(watch)} {}

Catalogs Federation::ListCatalogs() {
  Catalogs catalogs = store_.LastCatalogs();
  if (std::exchange(trusts_catalogs_, true)) return catalogs;
  v1::Request list;
  list.mutable_list();
  // An owner that is slow to answer is taken to share what it last did. If it does not, it refuses the job.
  const Hub::Caller brief{
      .job = "", .watch = caller_.watch, .patience = std::chrono::seconds(10), .silence = std::chrono::seconds(3)};
  for (const auto& [owner, reply] : hub_.Ask(brief, ToAll(OwnersIn(catalogs), list))) {
    if (!reply.has_catalog() || reply.catalog().SerializeAsString() == catalogs[owner].SerializeAsString()) continue;
    store_.SetCatalog(owner, catalogs[owner] = reply.catalog());
  }
  return catalogs;
}

Venue::Job Federation::Begin() {
  return {caller_.job, [this, exchange = hub_.Open(caller_)](const Requests& requests) {
            caller_.watch({});
            has_asked_ = true;
            if (!sum_began_ && requests.begin()->second->has_sum()) sum_began_ = Clock::now();
            return exchange(requests);
          }};
}

void Federation::Report(const v1::Progress& progress) {
  if (Clock::now() - last_report_ < std::chrono::milliseconds(100)) return;
  last_report_ = Clock::now();
  caller_.watch({{"", progress.activity()}});
}

void Federation::Save(const v1::Fit& fit, const v1::Totals& totals) {
  caller_.watch({});
  const std::chrono::duration<double, std::milli> took = Clock::now() - sum_began_.value_or(Clock::now());
  JobStore(store_).SaveFit(fit, totals);
  if (sum_began_) LogInfo(fmt::format("job {}: adding up and solving took {:.1f} ms", fit.id(), took.count()));
}

v1::SavedFit Federation::Load(const std::string& id, bool with_totals) {
  return JobStore(store_).LoadFit(id, analyst_, with_totals);
}

}  // namespace covey
