#include "server/web/views.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "common/bandit/report.h"
#include "common/base/clock.h"
#include "common/base/resources.h"
#include "common/tls/certificates.h"
#include "server/web/listings.h"

namespace covey {
namespace {

std::vector<v1::Members::Member> OwnersOf(Hub& hub) {
  return Filter(hub.Members().members(), [](const auto& member) { return member.role() == role::kOwner; });
}

Json BanditWithMarks(const v1::BanditReports::Report& report) {
  Json json = BanditJson(report);
  json["marks"] = Map(report.marks(), [](const v1::BanditReports::Mark& mark) {
    return Json{{"time", Timestamp(mark.at())},
                {"pulls", mark.pulls()},
                {"reward", mark.reward()},
                {"devices", mark.devices()}};
  });
  return json;
}

}  // namespace

Json OverviewJson(const Sources& sources, const Member& analyst) {
  return {{"viewer", analyst.name},
          {"version", COVEY_VERSION},
          {"owners", Map(OwnersOf(sources.hub), OwnerJson)},
          {"jobs", Map(sources.jobs.List(analyst, 100).jobs(), JobJson)},
          {"bandits", Map(sources.desk.Overview(analyst).reports(), BanditWithMarks)}};
}

Json FitPlotsJson(const v1::Fit& fit) {
  const auto term = [](const v1::Coefficient& c) {
    return Json{{"name", c.name()}, {"estimate", c.estimate()}, {"low", c.low()}, {"high", c.high()}};
  };
  return {
      {"id", fit.id()},
      {"formula", fit.query().formula()},
      {"from", fit.query().from()},
      {"rows", fit.rows()},
      {"owners", fit.owners_size()},
      {"r_squared", fit.r_squared()},
      {"notes", ToVector(fit.notes())},
      {"terms", Map(fit.coefficients(), term)},
      {"is_machine", fit.options().fm_rank() > 0},
      {"iterations", fit.iterations()},
      {"convergence", Map(fit.convergence(), [](const auto& step) { return std::pair(step.number(), step.error()); })},
      {"validation", Map(fit.validation(),
                         [](const auto& tried) { return std::pair(tried.penalty(), tried.mean_squared_error()); })}};
}

std::string Metrics(const Sources& sources) {
  prometheus::Registry registry;
  const auto gauge = [&](const char* name, const char* help, double value, const prometheus::Labels& labels = {}) {
    prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add(labels).Set(value);
  };
  const auto count = [&](const char* name, const char* help, double value, const prometheus::Labels& labels = {}) {
    prometheus::BuildCounter().Name(name).Help(help).Register(registry).Add(labels).Increment(value);
  };

  gauge("covey_build_info", "The coordinator's version", 1, {{"version", COVEY_VERSION}});
  gauge("process_resident_memory_bytes", "Resident memory", static_cast<double>(ResidentBytes()));
  const int online = Size(sources.hub.Online());
  gauge("covey_owners", "Enrolled owners", online, {{"state", "online"}});
  gauge("covey_owners", "Enrolled owners", Size(sources.store.Owners()) - online, {{"state", "offline"}});
  count("covey_links_total", "Times that an owner has come online", static_cast<double>(sources.hub.arrivals()));

  auto totals = JobStore(sources.store).Totals();
  gauge("covey_jobs_open", "Jobs that run or wait", totals["open"].jobs);
  for (const char* state : {"done", "failed", "cancelled"}) {
    count("covey_jobs_total", "Jobs that have ended", totals[state].jobs, {{"state", state}});
    count("covey_job_seconds_total", "The time that those took", totals[state].seconds, {{"state", state}});
  }

  const v1::BanditReports bandits = sources.desk.Overview({.role = std::string(role::kAdmin)});
  gauge("covey_bandits", "Bandits", bandits.reports_size());
  for (const v1::BanditReports::Report& report : bandits.reports()) {
    const v1::BanditState& state = report.state();
    count("covey_decisions_total", "Decisions of global bandits", static_cast<double>(state.decisions()));
    count("covey_syncs_total", "Syncs of local bandits", static_cast<double>(state.syncs()), {{"state", "done"}});
    count("covey_syncs_total", "Syncs of local bandits", static_cast<double>(state.failed_syncs()),
          {{"state", "failed"}});
  }
  return prometheus::TextSerializer().Serialize(registry.Collect());
}

}  // namespace covey
