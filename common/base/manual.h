// A program's manual page and shell completions, both from the definition of its commands.
#pragma once

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <span>

#include "common/base/ranges.h"

namespace covey {

inline std::string Roff(const std::string& text) {
  return "\\&" + absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"~", "\\(ti"}, {"`", "\\(ga"}});
}

// CLI11 keeps a group of options as a subcommand with no name.
inline std::vector<const CLI::App*> Subcommands(const CLI::App& command, bool groups = false) {
  return command.get_subcommands([&](const CLI::App* inner) { return inner->get_name().empty() == groups; });
}

inline std::vector<const CLI::Option*> OptionsOf(const CLI::App& command) {
  auto options = command.get_options([&](const CLI::Option* option) { return option != command.get_help_ptr(); });
  for (const CLI::App* group : Subcommands(command, /*groups=*/true)) Append(options, OptionsOf(*group));
  return options;
}

inline std::string CommandsInRoff(const CLI::App& parent, const std::string& path) {
  std::string text;
  for (const CLI::App* command : Subcommands(parent)) {
    const std::string name = path + " " + command->get_name();
    text += fmt::format(".SS {}\n{}.\n", Roff(name), Roff(command->get_description()));
    for (const CLI::Option* option : OptionsOf(*command)) {
      const std::string flag = option->get_positional()
                                   ? absl::AsciiStrToUpper(option->get_name())
                                   : "--" + fmt::format("{}", fmt::join(option->get_lnames(), ", --"));
      text += fmt::format(".TP\n\\fB{}\\fR{}\n{}.", Roff(flag),
                          option->get_positional() || option->get_items_expected_max() == 0 ? "" : " \\fIVALUE\\fR",
                          Roff(option->get_description()));
      if (option->get_required()) text += " Required.";
      if (!option->get_default_str().empty()) text += " Default: " + Roff(option->get_default_str()) + ".";
      if (!option->get_envname().empty()) text += " Also read from " + option->get_envname() + ".";
      text += "\n";
    }
    text += CommandsInRoff(*command, name);
  }
  return text;
}

inline std::string ManualPage(const CLI::App& app) {
  return fmt::format(R"(.TH {0} 1 "" "Covey {1}"
.SH NAME
{2} \- {3}
.SH SYNOPSIS
.B {2}
.I COMMAND
.RI [ OPTION ...]
.SH COMMANDS
{4}.SH EXIT STATUS
0 for success, 1 for a failure, and 2 for wrong usage.
.SH SEE ALSO
.BR covey (1),
.BR covey\-client (1),
.BR covey\-server (1),
and the manual in /usr/share/doc/covey.
)",
                     absl::AsciiStrToUpper(app.get_name()), COVEY_VERSION, app.get_name(), app.get_description(),
                     CommandsInRoff(app, app.get_name()));
}

// The subcommands and options that may follow these words, one on each line.
inline std::string Completions(const CLI::App& app, std::span<char*> words) {
  const CLI::App* command = &app;
  for (const std::string word : words) {
    const auto named = command->get_subcommands([&](const CLI::App* inner) { return inner->get_name() == word; });
    if (!named.empty()) command = named[0];
  }
  std::string lines;
  for (const CLI::App* inner : Subcommands(*command)) lines += inner->get_name() + "\n";
  for (const CLI::Option* option : OptionsOf(*command)) {
    for (const std::string& name : option->get_lnames()) lines += "--" + name + "\n";
  }
  return lines;
}

}  // namespace covey
