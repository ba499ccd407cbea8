// covey, the analyst's command.
#include <malloc.h>

#include "cli/program/commands.h"
#include "common/base/interruption.h"
#include "common/base/large_vector.h"

int main(int argc, char** argv) {
  // This process is brief, so memory that it frees is kept, and need not be faulted in again. It also asks for more at
  // a time.
  mallopt(M_TOP_PAD, 16 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  // Under those limits this block comes from the heap and stays in it, which leaves the heap with huge pages.
  covey::LargeVector<char>().reserve(24 << 20);
  // What follows `sim ... --` is another program's command line.
  const std::string_view first = argc > 1 ? argv[1] : "";
  const int command = first == "--profile" ? 3 : first.starts_with("--profile=") ? 2 : 1;
  const std::string_view name = argc > command ? argv[command] : "";
  const bool is_sim = name == "sim";
  if (!is_sim) covey::CleanUpIfInterrupted();
  char** end = is_sim ? std::find(argv, argv + argc, std::string_view("--")) : argv + argc;
  return covey::RunProgram("covey", "Regressions and bandits over databases that stay with their owners",
                           static_cast<int>(end - argv), argv, [&](CLI::App& app) {
                             app.add_option_function<std::string>(
                                    "--profile",
                                    [](const std::string& file) { setenv("COVEY_PROFILE", file.c_str(), 1); },
                                    "Your profile for the federation")
                                 ->trigger_on_parse();
                             covey::DefineQueryCommands(app);
                             // Defining the others would take a thirtieth of a small fit.
                             if (name == "fit") return;
                             covey::DefineResultCommands(app);
                             covey::DefineJobCommands(app);
                             covey::DefineBanditCommands(app);
                             covey::DefineMemberCommands(app);
                             covey::DefineTrialCommands(app, {std::min(end + 1, argv + argc), argv + argc});
                           });
}
