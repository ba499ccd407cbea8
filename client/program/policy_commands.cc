#include "client/data/schema.h"
#include "client/policy/sharing.h"
#include "client/program/commands.h"
#include "common/base/quoting.h"
#include "common/model/catalog.h"

namespace covey {
namespace {

struct ShareCommand : HomeOptions {
  Settings::Names tables;
  ShareOptions what;
  bool all = false;
};

void AddShareCommand(CLI::App& app, const std::string& name, const std::string& description,
                     const std::function<std::string(Policy&, const Home&, const ShareCommand&)>& change) {
  const auto [command, options] =
      AddHomeCommand<ShareCommand>(app, name, description, [change](const ShareCommand& given) {
        const Home home(given.folder);
        std::string report;
        Policy::Edit(home.policy(), [&](Policy& policy) { report = change(policy, home, given); });
        fmt::print("{}", Printable(report, /*keep_line_breaks=*/true));
      });
  const auto add_list = [command = command](const char* option, Settings::Names& names, const char* help) {
    command->add_option(option, names, help)->delimiter(',')->allow_extra_args(false);
  };
  CLI::Option* tables = command->add_option("tables", options->tables, "Tables or views");
  name == "share"
      ? command->add_flag("--all", options->all, "Every table and view that the file now has")->excludes(tables)
      : tables->required();
  add_list("--columns", options->what.columns, "Only these columns");
  if (name == "share") add_list("--add-columns", options->what.add_columns, "These columns too");
  add_list("--categories", options->what.categories, "Columns as categories, whose values are then named");
  add_list("--filter-on", options->what.filter_on, "Columns for picking rows");
  command->add_flag("--public", options->what.is_public, "For pooling, in which keys and per-key sums leave unmasked");
}

}  // namespace

void DefinePolicyCommands(CLI::App& app) {
  AddShareCommand(
      app, "share", "Let jobs read tables", [](Policy& policy, const Home& home, const ShareCommand& given) {
        if (!given.all && given.tables.empty()) Fail<UsageError>("name the tables to share, or give --all");
        return Share(policy, home.data(), given.all ? TableNames(ReadCatalog(home.data())) : given.tables, given.what);
      });
  AddShareCommand(app, "unshare", "Withdraw tables, or only what the options name",
                  [](Policy& policy, const Home&, const ShareCommand& given) {
                    for (const std::string& table : given.tables) Unshare(policy, table, given.what);
                    return "Still shared: " + (policy.tables.names.empty() ? "nothing" : Listing(policy.tables.names)) +
                           "\n";
                  });

  struct Change : HomeOptions {
    Settings::Names assignments;
  };
  const auto [command, options] =
      AddHomeCommand<Change>(app, "policy", "Show the policy, or change it", [](const Change& given) {
        const Path file = Home(given.folder).policy();
        Policy::Edit(file, [&](Policy& policy) {
          for (const std::string& assignment : given.assignments) policy.Set(assignment);
        });
        if (given.assignments.empty()) fmt::print("# {}\n{}", file.string(), ReadFile(file));
      });
  command->add_option("changes", options->assignments, "KEY=VALUE, or KEY+=NAME for a list");
}

}  // namespace covey
