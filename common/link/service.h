// The `run` command of the daemon and of the coordinator. Its settings come from flags, then from COVEY_* variables,
// and then from a TOML file.
#pragma once

#include <absl/strings/ascii.h>

#include "common/base/clock.h"
#include "common/base/program.h"
#include "common/base/settings.h"
#include "common/link/channel.h"

namespace covey {

struct ServiceOptions {
  Path folder;
  Path settings;
  Clock::duration ping = kPingInterval;
};

// Gives each option that the command line has left out its value from elsewhere.
inline void ApplySettings(CLI::App& command, const ServiceOptions& options) {
  const Path path = options.settings.empty() ? options.folder / "settings.toml" : options.settings;
  Settings file(path, options.settings.empty() && !std::filesystem::exists(path) ? "" : ReadFile(path));
  for (CLI::Option* option : command.get_options()) {
    if (!option->get_configurable()) continue;
    std::string key = option->get_single_name();
    std::ranges::replace(key, '-', '_');
    const std::string variable = "COVEY_" + absl::AsciiStrToUpper(key);
    const char* from_environment = std::getenv(variable.c_str());
    const bool is_variable = from_environment != nullptr && *from_environment != '\0';
    const std::optional<std::string> from_file = file.Word(key);
    if (!option->empty() || !(is_variable || from_file)) continue;
    try {
      option->add_result(is_variable ? from_environment : *from_file)->run_callback();
    } catch (const std::exception& error) {
      Fail("correct {}: {}", is_variable ? variable : key + " in " + path.string(), error.what());
    }
  }
  file.RefuseUnread();
}

// Adds a setting that `take` checks, and keeps.
inline CLI::Option* AddSetting(CLI::App& command, const std::string& name, const std::string& description,
                               const std::function<void(const std::string&)>& take) {
  const auto checked = [name, take](const std::string& value) {
    try {
      take(value);
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return command.add_option_function<std::string>(name, checked, description);
}

template <class Options>
std::pair<CLI::App*, Options*> AddService(CLI::App& app, const std::string& description, void (*run)(const Options&)) {
  const auto added = AddCommand<Options>(app, "run", description, [&app, run](const Options& options) {
    ApplySettings(*app.get_subcommand("run"), options);
    run(options);
  });
  CLI::App& command = *added.first;
  ServiceOptions& options = *added.second;
  command.add_option("--dir", options.folder, "The folder with its keys and state")
      ->envname("COVEY_DIR")
      ->required()
      ->configurable(false);
  command
      .add_option("--settings", options.settings,
                  "A TOML file with any of the options below; by default, DIR/settings.toml")
      ->envname("COVEY_SETTINGS")
      ->configurable(false);
  AddSetting(command, "--log", "debug, info, warning or off", SetLogLevel);
  AddSetting(command, "--log-format", "text or json", SetLogFormat);
  AddSetting(command, "--ping", "How long a link may be idle before it is tested; by default, 20s",
             [&options](const std::string& time) {
               options.ping = Seconds(ParseDuration(time));
               if (options.ping < std::chrono::seconds(1) || options.ping > std::chrono::hours(1))
                 Fail("it must be from 1s to 1h");
             });
  return added;
}

}  // namespace covey
