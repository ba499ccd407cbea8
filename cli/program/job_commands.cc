// jobs, cancel and dashboard.
#include "cli/program/commands.h"
#include "cli/report/listings.h"
#include "common/base/json.h"
#include "common/base/quoting.h"

namespace covey {

void DefineJobCommands(CLI::App& app) {
  struct Options : CommonOptions {
    std::string id;
    uint32_t last = 20;
  };
  const auto [jobs, of_jobs] = AddAnalystCommand<Options>(
      app, "jobs", "List the open jobs, and the latest",
      [](const Options& options) { PrintJobs(Remote(options.target.profile).Jobs(options.last), options.json); });
  jobs->add_option("--last", of_jobs->last, "How many of the latest")->capture_default_str();

  const auto [cancel, of_cancel] =
      AddAnalystCommand<Options>(app, "cancel", "Stop a job, at the owners too", [](const Options& options) {
        Remote(options.target.profile).Cancel(options.id);
        options.json ? PrintJson({{"cancelled", options.id}}) : fmt::print("Job {} is cancelled.\n", options.id);
      });
  cancel->add_option("id", of_cancel->id, "The job's id")->required();

  AddAnalystCommand<CommonOptions>(app, "dashboard", "Print a link that logs you in to the dashboard",
                                   [](const CommonOptions& options) {
                                     const std::string url = Remote(options.target.profile).DashboardLink();
                                     options.json ? PrintJson({{"url", url}}) : fmt::print("{}\n", Printable(url));
                                   });
}

}  // namespace covey
