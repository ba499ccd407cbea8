#include "client/import/options.h"
#include "client/program/commands.h"
#include "common/base/json.h"
#include "common/base/quoting.h"
#include "common/base/ranges.h"

namespace covey {
namespace {

struct ImportCommand {
  Path file;
  Path database;
  ImportOptions options;
  bool json = false;
};

void RunImport(const ImportCommand& command) {
  const Imported made = Import(command.file, command.database, command.options);
  if (command.json) {
    const auto columns = Map(made.columns, [](const Imported::Column& column) {
      return Json{{"name", column.name}, {"type", column.type}, {"gaps", column.gaps}, {"remark", column.remark}};
    });
    return PrintJson({{"table", made.table}, {"rows", made.rows}, {"columns", columns}, {"notes", made.notes}});
  }
  std::vector<std::vector<std::string>> rows = {{"column", "type", "gaps"}};
  for (const auto& [name, type, gaps, remark] : made.columns)
    rows.push_back({name, type, WithCommas(static_cast<double>(gaps)), remark});
  fmt::print("Imported {} into {}.\n{}", Counted(static_cast<double>(made.rows), "row"), Printable(made.table),
             Columns(rows, "llrl"));
  for (const std::string& note : made.notes) fmt::print("{}\n", Printable(note));
}

}  // namespace

void DefineImportCommand(CLI::App& app) {
  const auto [command, given] =
      AddCommand<ImportCommand>(app, "import", "Load a CSV or TSV file into a SQLite file", RunImport);
  command->add_option("file", given->file, "The file, or - for standard input")->required();
  command->add_option("--db", given->database, "The SQLite file, which is made if it is not there")->required();
  command->add_option("--table", given->options.table, "The table's name; by default, the file's");
  CLI::Option* append =
      command->add_flag("--append", given->options.append, "Add the rows to the table, matching columns by name");
  command->add_flag("--replace", given->options.replace, "Swap the table for the new one, in one step")
      ->excludes(append);
  command->add_flag("--json", given->json, "Print JSON");
  AddReadingOptions(*command, given->options);
}

}  // namespace covey
