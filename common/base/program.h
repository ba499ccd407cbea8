// What the three programs do alike: parsing, exit status, logs and stopping.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

#include "common/base/error.h"
#include "common/base/manual.h"
#include "common/base/process.h"
#include "common/base/quoting.h"
#include "common/base/text.h"

namespace covey {

// Thrown to end a program with a status that it has no more to say about.
struct Exit {
  int status;
};

// Runs the command line against the subcommands that `define` adds. Returns 0, 1 for a failure, or 2 for wrong usage.
inline int RunProgram(const std::string& name, const std::string& description, int argc, char** argv,
                      const std::function<void(CLI::App&)>& define) {
  const auto report = [&](const std::string& message, int status) {
    fmt::print(stderr, "{}: {}\n", name, Printable(message, /*keep_line_breaks=*/true));
    return status;
  };
  try {
    PrepareProcess(name);
    CLI::App app(description, name);
    app.set_version_flag("--version", COVEY_VERSION);
    app.require_subcommand(1);
    define(app);
    // The packages' manual pages and shell completion come from these two.
    const std::string_view first = argc > 1 ? argv[1] : "";
    if (first == "--manual" || first == "--completions") {
      fmt::print("{}", first == "--manual" ? ManualPage(app) : Completions(app, {argv + 2, argv + argc}));
      return 0;
    }
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success& help) {
      return app.exit(help);
    }
    if (std::fflush(stdout) != 0) FailOn("write", "the result");
    return 0;
  } catch (const Exit& exit) {
    return exit.status;
  } catch (const CLI::ParseError& error) {
    return report(std::string(error.what()) + "; add --help to see the usage", 2);
  } catch (const UsageError& error) {
    return report(error.what(), 2);
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
}

// Adds a subcommand whose options are parsed into an Options, which `run` then gets.
template <class Options>
std::pair<CLI::App*, Options*> AddCommand(CLI::App& parent, const std::string& name, const std::string& description,
                                          std::function<void(const Options&)> run) {
  auto options = std::make_shared<Options>();
  CLI::App* command = parent.add_subcommand(name, description);
  command->callback([options, run = std::move(run)] { run(*options); });
  return {command, options.get()};
}

}  // namespace covey
