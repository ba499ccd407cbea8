// status and doctor.
#include "client/daemon/doctor.h"
#include "client/job/audit.h"
#include "client/policy/policy.h"
#include "client/program/commands.h"
#include "common/base/clock.h"
#include "common/base/json.h"
#include "common/link/profile.h"

namespace covey {
namespace {

struct HealthOptions : HomeOptions {
  bool json = false;
};

// Its name, and what there is to add.
std::pair<std::string, std::string> LinkInWords(const Home& home) {
  if (!std::filesystem::exists(home.profile())) return {"none", "this folder has joined no federation"};
  const FileLock turn(home.turn_lock());
  if (!FileLock::IsHeld(home.daemon_lock())) return {"stopped", "no daemon runs; start it with `covey-client run`"};
  const std::optional<LinkState> link = ReadLinkState(home.state());
  if (!link)
    return {"unknown", "the daemon is starting; if that lasts, it began before `join` or an upgrade, so restart it"};
  const std::string since = "since " + Timestamp(link->since) + " UTC";
  return {link->trouble.empty() ? "up" : "down", link->trouble.empty() ? since : since + ": " + link->trouble};
}

void ShowStatus(const HealthOptions& options) {
  const Home home(options.folder);
  const Profile profile = std::filesystem::exists(home.profile()) ? Profile::Read(home.profile()) : Profile();
  const Policy policy = Policy::Read(home.policy());
  const auto [link, detail] = LinkInWords(home);
  Json status = {{"name", profile.name},     {"coordinator", profile.address}, {"link", link},
                 {"detail", detail},         {"db", home.data().string()},     {"policy", policy.Hash()},
                 {"shares", Json::object()}, {"jobs", Json::array()}};
  std::vector<std::vector<std::string>> rows = {
      {"owner", profile.name},
      {"coordinator", profile.address + (profile.proxy.empty() ? "" : ", through a proxy")},
      {"link", link + ", " + detail},
      {"data", home.data().string()},
      {"policy", policy.Hash()}};
  if (policy.tables.names.empty()) rows.push_back({"shares", "nothing"});
  for (const std::string& table : policy.tables.names) {
    const std::vector<std::string> columns = policy.columns.ColumnsOf(table);
    status["shares"][table] = columns;
    rows.push_back({"shares", table + "(" + Listing(columns) + ")"});
  }
  for (const AuditEntry& job : ReadAudit(home.state(), /*only_waiting=*/false, 5)) {
    const std::string last = job.events.empty() ? "nothing sent" : job.events.back().what;
    status["jobs"].push_back({{"number", job.number},
                              {"time", Timestamp(job.at)},
                              {"analyst", job.analyst},
                              {"request", job.request},
                              {"last", last}});
    rows.push_back({fmt::format("job {}", job.number),
                    fmt::format("{} UTC, {}: {}", Timestamp(job.at), job.analyst, job.request)});
    rows.push_back({"", last.substr(0, last.find('\n'))});
  }
  options.json ? PrintJson(status) : fmt::print("{}", Columns(rows, "ll"));
}

void ShowFindings(const HealthOptions& options) {
  const std::vector<Finding> findings = Examine(Home(options.folder));
  if (options.json) {
    PrintJson({{"checks", Map(findings, [](const Finding& f) {
                  return Json{{"check", f.subject}, {"ok", f.ok}, {"text", f.text}};
                })}});
  } else {
    fmt::print("{}", Columns(Map(findings,
                                 [](const Finding& f) {
                                   return std::vector<std::string>{f.ok ? "ok" : "FAULT", f.subject, f.text};
                                 }),
                             "lll"));
  }
  if (!std::ranges::all_of(findings, &Finding::ok)) throw Exit{1};
}

}  // namespace

void DefineHealthCommands(CLI::App& app) {
  for (const auto& [command, options] :
       {AddHomeCommand<HealthOptions>(app, "status", "Show the link, the shares and the last jobs", ShowStatus),
        AddHomeCommand<HealthOptions>(app, "doctor", "Find out why this owner cannot take part", ShowFindings)}) {
    command->add_flag("--json", options->json, "Print JSON");
  }
}

}  // namespace covey
