// The command-line options that say how a CSV file is written.
#pragma once

#include <CLI/CLI.hpp>

#include "client/import/import.h"

namespace covey {

inline void AddReadingOptions(CLI::App& command, ImportOptions& options) {
  CLI::App& group = *command.add_option_group("Reading CSV");
  group.add_option("--encoding", options.encoding, "The file's encoding, as iconv names it")->capture_default_str();
  group.add_option("--delimiter", options.delimiter, "The character between cells, or tab");
  group.add_option("--skip", options.skip, "How many lines stand above the header")->check(CLI::Range(0, INT_MAX));
  group.add_option("--columns", options.columns, "The names of the columns, for a file with no header")
      ->delimiter(',')
      ->allow_extra_args(false);
  group.add_option("--decimal", options.decimal, "The decimal mark: point or comma")
      ->transform(CLI::Transformer(std::map<std::string, std::string>{{".", "point"}, {",", "comma"}}).description(""));
  group.add_option("--dates", options.dates, "The order in 03/04/2025")->check(CLI::IsMember({"dmy", "mdy"}));
  group
      .add_option("--totals", options.totals,
                  "For rows with a label such as Total: keep, drop, or sums to drop those that add up")
      ->check(CLI::IsMember({"keep", "drop", "sums"}));
  group.add_option("--missing", options.missing, "COLUMN=VALUE: a value that stands for a gap")
      ->allow_extra_args(false);
  group.add_option("--text", options.text, "Columns to keep as they are written")
      ->delimiter(',')
      ->allow_extra_args(false);
}

}  // namespace covey
