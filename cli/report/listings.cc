#include "cli/report/listings.h"

#include <absl/strings/ascii.h>

#include "common/base/clock.h"
#include "common/base/json.h"
#include "common/base/names.h"
#include "common/base/process.h"
#include "common/base/quoting.h"
#include "common/base/ranges.h"
#include "common/base/text.h"
#include "common/tls/certificates.h"
#include "server/web/listings.h"

namespace covey {

void PrintTables(const Catalogs& catalogs, bool json) {
  struct Shared {
    std::string name;
    std::string type;
    std::vector<std::string> owners;
  };
  const auto note = [](std::vector<Shared>& list, const std::string& name, const std::string& type,
                       const std::string& owner) {
    auto same = std::ranges::find_if(list, [&](const Shared& other) { return SameName(other.name, name); });
    if (same == list.end()) same = list.insert(same, {name, type, {}});
    same->owners.push_back(owner);
    return same - list.begin();
  };
  std::vector<Shared> tables;
  std::map<ptrdiff_t, std::vector<Shared>> columns;
  for (const auto& [owner, catalog] : catalogs) {
    if (!catalog.unreadable().empty()) LogWarning(fmt::format("at {}: {}", owner, catalog.unreadable()));
    for (const v1::Catalog::Entry& table : catalog.tables()) {
      std::vector<Shared>& of_table = columns[note(tables, table.name(), "", owner)];
      for (int c = 0; c < std::min(table.columns_size(), table.types_size()); ++c)
        note(of_table, table.columns(c), table.types(c), owner);
    }
  }

  Json listed = Json::array();
  std::vector<std::vector<std::string>> rows;
  for (int t = 0; t < Size(tables); ++t) {
    listed.push_back({{"name", tables[t].name}, {"owners", tables[t].owners}, {"columns", Json::array()}});
    rows.push_back({tables[t].name, "", "at " + Listing(tables[t].owners)});
    for (const auto& [name, type, owners] : columns[t]) {
      listed.back()["columns"].push_back({{"name", name}, {"type", type}, {"owners", owners}});
      rows.push_back({"  " + name, type, owners == tables[t].owners ? "" : "only at " + Listing(owners)});
    }
  }
  json ? PrintJson({{"tables", listed}})
       : fmt::print("{}", rows.empty() ? "No table is shared.\n" : Columns(rows, "lll"));
}

void PrintSummary(const v1::Event::Summary& summary, bool json) {
  const std::string& by = summary.by();
  const auto figure = [](double number) { return std::isnan(number) ? "" : fmt::format("{:.7g}", number); };
  Json listed = Json::array();
  std::vector<std::vector<std::string>> rows = {{"column", by, "count", "missing", "sum", "mean", "std. dev."}};
  for (const v1::SummaryRow& row : summary.rows()) {
    listed.push_back({{"column", row.column()},
                      {"level", row.level().empty() ? Json() : Json(row.level())},
                      {"group", by.empty() ? Json() : Json(row.group())},
                      {"count", JsonCount(row.count())},
                      {"missing", JsonCount(row.missing())},
                      {"sum", row.sum()},
                      {"mean", row.mean()},
                      {"std_dev", row.std_dev()}});
    rows.push_back({row.column() + (row.level().empty() ? "" : "[" + row.level() + "]"), row.group(),
                    WithCommas(row.count()), std::isnan(row.missing()) ? "" : WithCommas(row.missing()),
                    figure(row.sum()), figure(row.mean()), figure(row.std_dev())});
  }
  if (json) return PrintJson({{"columns", listed}, {"notes", ToVector(summary.notes())}});
  fmt::print("{}", Columns(rows, "llrrrrr"));
  for (const std::string& note : summary.notes()) fmt::print("{}\n", Printable(note));
}

void PrintExplanation(const v1::Explanation& explanation, bool json) {
  if (json)
    return PrintJson({{"plan", explanation.plan()}, {"width", explanation.width()}, {"sql", explanation.sql()}});
  fmt::print("{}\nWidth {:.3g}: {}.\n", Printable(explanation.plan(), /*keep_line_breaks=*/true), explanation.width(),
             explanation.width() == 1
                 ? "time is linear in the size of the tables"
                 : fmt::format("tables of N rows take time N^{:.3g} at worst", explanation.width()));
}

void PrintJobs(const v1::Jobs& jobs, bool json) {
  if (json) return PrintJson({{"jobs", Map(jobs.jobs(), JobJson)}});
  std::vector<std::vector<std::string>> rows = {{"id", "state", "began (UTC)", "seconds", "analyst", "what"}};
  for (const v1::Jobs::Job& job : jobs.jobs()) {
    rows.push_back({job.id(), job.state(), Timestamp(job.began()), fmt::format("{:.1f}", job.seconds()), job.analyst(),
                    job.what()});
    if (!job.detail().empty()) rows.push_back({"", "", "", "", "", job.detail().substr(0, job.detail().find('\n'))});
  }
  fmt::print("{}", jobs.jobs().empty() ? "No jobs.\n" : Columns(rows, "rllrll"));
}

void PrintMembers(const v1::Members& members, bool owners, bool json) {
  Json listed = Json::array();
  std::vector<std::vector<std::string>> rows = {{"name", "state", "last contact (UTC)", "version", "policy"}};
  if (!owners) rows = {{"name", "role"}};
  for (const v1::Members::Member& member : members.members()) {
    if ((member.role() == role::kOwner) != owners) continue;
    if (owners) {
      listed.push_back(OwnerJson(member));
      rows.push_back({member.name(), member.online() ? "online" : "offline", Timestamp(member.last_seen()),
                      member.version(), member.policy(), member.warning()});
    } else {
      listed.push_back({{"name", member.name()}, {"role", member.role()}});
      rows.push_back({member.name(), member.role()});
    }
  }
  json ? PrintJson({{owners ? "owners" : "analysts", listed}}) : fmt::print("{}", Columns(rows, "llllll"));
}

}  // namespace covey
