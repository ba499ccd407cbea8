#include "client/data/schema.h"
#include "client/job/approval.h"
#include "client/job/preview.h"
#include "client/program/commands.h"
#include "common/base/clock.h"
#include "common/base/json.h"
#include "common/base/quoting.h"
#include "common/language/options.h"

namespace covey {
namespace {

struct ListingOptions : HomeOptions {
  bool json = false;
  int last = -1;
};

int64_t BytesSent(const AuditEntry& entry) {
  const auto bytes = Map(entry.events, &AuditEntry::Event::bytes);
  return std::reduce(bytes.begin(), bytes.end());
}

void PrintEntries(const std::vector<AuditEntry>& entries, bool json) {
  Json jobs = Json::array();
  for (const AuditEntry& entry : entries) {
    if (json) {
      const auto events = Map(entry.events, [](const AuditEntry::Event& event) {
        return Json{{"what", event.what}, {"bytes", event.bytes}, {"times", event.times}};
      });
      jobs.push_back({{"number", entry.number},
                      {"job", entry.id},
                      {"time", Timestamp(entry.at)},
                      {"analyst", entry.analyst},
                      {"request", entry.request},
                      {"reads", entry.reads},
                      {"bytes", BytesSent(entry)},
                      {"events", events}});
      continue;
    }
    fmt::print("{}  {} UTC  {} asked for {}\n", entry.number, Timestamp(entry.at), Printable(entry.analyst),
               Printable(entry.request));
    fmt::print("    as the coordinator's job {}\n", Printable(entry.id));
    if (!entry.reads.empty()) fmt::print("    reads {}\n", Printable(entry.reads));
    for (const AuditEntry::Event& event : entry.events) {
      fmt::print("    {}{}{}\n", Printable(event.what),
                 event.times > 1 ? ", " + Counted(static_cast<double>(event.times), "time") : "",
                 event.bytes > 0 ? " (" + Counted(static_cast<double>(event.bytes), "byte") + ")" : "");
    }
    if (!entry.events.empty()) fmt::print("    {} in all\n", Counted(static_cast<double>(BytesSent(entry)), "byte"));
  }
  if (json) PrintJson({{"jobs", jobs}});
  if (!json && entries.empty()) fmt::print("No jobs.\n");
}

void AddListing(CLI::App& app, const std::string& name, const std::string& description, bool only_waiting) {
  const auto [command, options] =
      AddHomeCommand<ListingOptions>(app, name, description, [only_waiting](const ListingOptions& given) {
        const Home home(given.folder);
        PrintEntries(only_waiting ? Pending(home) : ReadAudit(home.state(), /*only_waiting=*/false, given.last),
                     given.json);
      });
  command->add_flag("--json", options->json, "Print JSON");
  if (!only_waiting)
    command->add_option("--last", options->last, "Only this many of the latest")->check(CLI::Range(1, INT_MAX));
}

void AddDecision(CLI::App& app, const std::string& decision, const std::string& description) {
  struct Decision : HomeOptions {
    int64_t job = 0;
  };
  const auto [command, options] = AddHomeCommand<Decision>(
      app, decision, description,
      [decision](const Decision& given) { Decide(Home(given.folder), given.job, decision == "approve"); });
  command->add_option("job", options->job, "Its number in `pending` or `audit`")->required();
}

}  // namespace

void DefineAuditCommands(CLI::App& app) {
  AddListing(app, "audit", "List every job, and what left or why it was refused", /*only_waiting=*/false);
  AddListing(app, "pending", "List the jobs that wait for approval", /*only_waiting=*/true);
  AddDecision(app, "approve", "Let a waiting job run, or a bandit that was denied");
  AddDecision(app, "deny", "Refuse a waiting job, or a bandit that was approved");

  struct Trial : HomeOptions {
    QueryText text;
  };
  const auto [preview, options] =
      AddHomeCommand<Trial>(app, "preview", "Show what a fit would send, and send nothing", [](const Trial& given) {
        const Home home(given.folder);
        const v1::Query query = ParseQuery(given.text, {ReadCatalog(home.data())});
        fmt::print("{}", Printable(Preview(home, query), /*keep_line_breaks=*/true));
      });
  AddModelOptions(*preview, options->text);
}

}  // namespace covey
