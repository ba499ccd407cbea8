#include "client/import/import.h"

#include "client/data/schema.h"
#include "client/import/column.h"
#include "client/import/shape.h"
#include "common/base/assignments.h"
#include "common/base/limits.h"
#include "common/base/names.h"
#include "common/base/quoting.h"
#include "common/model/catalog.h"

namespace covey {
namespace {

std::optional<bool> Unanimous(const std::array<int, 2>& votes) {
  return (votes[0] > 0) == (votes[1] > 0) ? std::nullopt : std::optional(votes[1] > 0);
}

// A whole label that means totals.
bool IsBareTotalLabel(Cell cell) {
  constexpr std::array<Cell, 11> kLabels = {"total",  "totals",         "totale",      "grand total",
                                            "gesamt", "gesamtergebnis", "gesamtsumme", "sum",
                                            "summa",  "summe",          "somme"};
  const Cell words = cell.substr(0, cell.find_last_not_of(" :.") + 1);
  return std::ranges::any_of(kLabels, [&](Cell label) { return SameName(words, label); });
}

// One that starts so, as a company's or a school's may too. Summer and Sommer do not count.
bool IsTotalLabel(Cell cell) {
  constexpr std::array<Cell, 3> kStarts = {"total", "grand total", "gesamt"};
  return std::ranges::any_of(kStarts, [&](Cell start) { return SameName(cell.substr(0, start.size()), start); }) ||
         IsBareTotalLabel(cell.substr(0, cell.find_first_of(" :(.-")));
}

Cell LabelOf(Row row) { return *std::ranges::find_if_not(row, &Cell::empty); }

class Importer {
 public:
  Importer(const Path& file, const ImportOptions& options)
      : options_(options), file_(file, options.encoding), shape_(FindShape(file_, options)) {
    result_.table = options.table.empty() ? file.stem().string() : options.table;
    if (shape_.header.size() > limits::kTableColumns) {
      Fail("{} has {} columns, and a SQLite table may have {}; split it", file_.name(), shape_.header.size(),
           limits::kTableColumns);
    }
    const int64_t above = shape_.header_line - 1;
    if (above > 0 && !options.skip)
      result_.notes.push_back(fmt::format("The header is in line {}; what is above it is left out.", above + 1));
  }

  void Survey() {
    int64_t misquoted = 0;
    for (const bool lenient : {false, true}) {
      shape_.dialect.lenient = lenient;
      NameColumns();
      surveyed_rows_ = 0;
      totals_line_ = doubtful_line_ = 0;
      left_out_.clear();
      units_.clear();
      misquoted = ForEachRow([&](int64_t line, Row row) { SurveyRow(line, row); });
      SurveyUnits();
      if (misquoted != 0) continue;
      if (doubtful_line_ != 0) DoubtTotals(doubtful_line_, "only one number adds up");
      return Settle();
    }
    Fail("{}, line {}: a quote is never closed, or stands inside a cell; close it, or write it twice in a quoted cell",
         file_.name(), misquoted);
  }

  Imported Write(Database& database) && {
    Transaction transaction(database);
    PrepareTable(database);
    InsertRows(database);
    transaction.Commit();
    for (const int c : kept_) result_.columns.push_back(columns_[c].Report());
    return std::move(result_);
  }

 private:
  void Observe(int64_t line, Row row) {
    ++surveyed_rows_;
    for (size_t c = 0; c < row.size(); ++c) columns_[c].Observe(line, row[c]);
  }

  void SurveyRow(int64_t line, Row row) {
    const auto has_digits = [](Cell cell) { return cell.find_first_of("0123456789") != Cell::npos; };
    if (line == shape_.header_line + 1 && row.size() > 1 && std::ranges::none_of(row, has_digits)) {
      units_.assign(row.begin(), row.end());
    } else if (IsTotals(row)) {
      left_out_[line] = "totals";
      if (!options_.totals.empty()) return;
      totals_line_ = line;
      if (ColumnsAddedUp(row) == 1 && !IsBareTotalLabel(LabelOf(row))) doubtful_line_ = line;
    } else if (totals_line_ != 0) {
      // It may have been data that adds up by chance, or the first of several subtotals.
      DoubtTotals(totals_line_, "more rows follow");
    } else {
      Observe(line, row);
    }
  }

  [[noreturn]] void DoubtTotals(int64_t line, const char* reason) const {
    Fail(
        "{}, line {}: this row looks like totals, but {}; add --totals keep if it is data, --totals drop to leave out "
        "every row with such a label, or --totals sums for only those that add up",
        file_.name(), line, reason);
  }

  int64_t ColumnsAddedUp(Row row) const {
    return std::ranges::count_if(Iota(Size(row)), [&](int c) { return columns_[c].IsTotal(row[c]); });
  }

  bool IsTotals(Row row) const {
    return options_.totals != "keep" && IsTotalLabel(LabelOf(row)) &&
           (options_.totals == "drop" || ColumnsAddedUp(row) > 0);
  }

  // A first row of words is one of units if it has them only above numbers and dates.
  void SurveyUnits() {
    if (units_.empty()) return;
    if (std::ranges::all_of(Iota(Size(units_)), [&](int c) {
          return units_[c].empty() || units_[c] == "-" || columns_[c].IsUnit(units_[c]);
        })) {
      left_out_[shape_.header_line + 1] = "units";
    } else {
      Observe(shape_.header_line + 1, std::vector<Cell>(units_.begin(), units_.end()));
    }
  }

  void NameColumns() {
    columns_.clear();
    std::vector<std::string> names;
    for (const std::string& written : shape_.header) {
      const std::string stem =
          written.empty() ? fmt::format("column_{}", names.size() + 1) : std::string(Trimmed(written));
      std::string name = stem;
      for (int copy = 2; HasName(names, name) || (name != written && HasName(shape_.header, name)); ++copy)
        name = fmt::format("{}_{}", stem, copy);
      columns_.emplace_back(file_.name(), names.emplace_back(name));
    }
    const auto named = [&](std::string_view name) -> ImportColumn& {
      const auto found =
          std::ranges::find_if(columns_, [&](const ImportColumn& column) { return SameName(column.name(), name); });
      if (found == columns_.end()) Fail("{} has no column {}{}", file_.name(), name, Suggestion(name, names));
      return *found;
    };
    for (const std::string& name : options_.text) named(name).KeepAsText();
    for (ImportColumn& column : columns_) {
      if (options_.typed && !HasName(*options_.typed, column.name())) column.KeepAsText();
    }
    for (const std::string& rule : options_.missing) {
      const auto [name, value] = ParseAssignment(rule, "--missing COLUMN=VALUE, such as age=-999");
      named(name).AddMissing(value);
    }
  }

  // Visits the rows below the header, cut to its width. A row may be short only of columns that have no name.
  template <class Visit>
  int64_t ForEachRow(Visit visit) {
    const std::vector<std::string>& header = shape_.header;
    const size_t named = header.rend() - std::ranges::find_if_not(header.rbegin(), header.rend(), &std::string::empty);
    return file_.ForEachRow(shape_.dialect, [&](int64_t line, Row row) {
      if (line <= shape_.header_line || left_out_.contains(line)) return true;
      while (row.size() > header.size() && row.back().empty()) row = row.first(row.size() - 1);
      if (row.size() > header.size() || row.size() < named) {
        Fail(
            "{}, line {}: this row has {}, and the header has {}; correct or remove it, or if the header or the "
            "delimiter was mistaken, use --skip or --delimiter",
            file_.name(), line, Counted(Size(row), "cell"), header.size());
      }
      if (row.size() > 1 && std::ranges::equal(row, header)) {
        left_out_[line] = "the header again";
      } else {
        visit(line, row);
      }
      return true;
    });
  }

  void Settle() {
    if (!options_.decimal.empty() && options_.decimal != "point" && options_.decimal != "comma")
      Fail<UsageError>("--decimal takes point or comma");
    std::array<int, 2> points{};
    std::array<int, 2> days_first{};
    for (const ImportColumn& column : columns_) column.Vote(points, days_first);
    const ImportColumn::Conventions conventions{
        options_.decimal.empty() ? Unanimous(points) : options_.decimal == "point",
        options_.dates.empty() ? Unanimous(days_first) : options_.dates == "dmy", !options_.decimal.empty(),
        !options_.dates.empty(), shape_.dialect.delimiter == ','};
    kept_ = Filter(Iota(Size(columns_)), [&](int c) { return !shape_.header[c].empty() || !columns_[c].is_blank(); });
    for (const int c : kept_) columns_[c].Settle(conventions);
    const auto lines =
        Map(left_out_, [](const auto& entry) { return fmt::format("line {} ({})", entry.first, entry.second); });
    if (!lines.empty()) result_.notes.push_back("Left out: " + Listing(lines) + ".");
  }

  void PrepareTable(Database& database) {
    const std::string& table = result_.table;
    const v1::Catalog::Entry existing = ReadEntry(database, table);
    const bool exists = !existing.columns().empty();
    if (exists && options_.append) return MatchColumns(database, existing);
    if (exists && !options_.replace) {
      Fail("{} already has a table {}; add --append or --replace, or choose another name with --table",
           database.path().string(), table);
    }
    const auto definitions =
        Map(kept_, [&](int c) { return fmt::format("{} {}", SqlName(columns_[c].name()), columns_[c].SqlType()); });
    database.Execute(
        fmt::format("DROP TABLE IF EXISTS {0}; CREATE TABLE {0} ({1})", SqlName(table), Join(definitions, ", ")));
  }

  void MatchColumns(Database& database, const v1::Catalog::Entry& table) {
    const auto names = Map(kept_, [&](int c) { return columns_[c].name(); });
    for (const std::string& name : names) {
      if (!HasColumn(table, name))
        Fail("the table {} has no column {}{}", table.name(), name, Suggestion(name, ToVector(table.columns())));
    }
    for (const std::string& name : table.columns()) {
      if (!HasName(names, name))
        result_.notes.push_back(fmt::format("The file has no column {}, which the new rows leave empty.", name));
    }
    const std::vector<v1::Comparison> affinities = ReadAffinities(database, table.name(), names);
    for (int place = 0; place < Size(kept_); ++place) {
      const auto affinity = affinities[place].affinity();
      columns_[kept_[place]].ConformTo(affinity == v1::Comparison::AFFINITY_TEXT,
                                       affinity == v1::Comparison::AFFINITY_NUMERIC);
    }
  }

  // Many rows to a statement, which saves most of SQLite's work for each.
  void InsertRows(Database& database) {
    const auto statement_for = [&](int64_t rows) {
      const std::string row = "(" + Join(std::vector<std::string>(kept_.size(), "?"), ",") + ")";
      return database.Prepare(fmt::format("INSERT INTO {} ({}) VALUES {}", SqlName(result_.table),
                                          Join(Map(kept_, [&](int c) { return SqlName(columns_[c].name()); }), ", "),
                                          Join(std::vector(rows, row), ",")));
    };
    const int64_t batch = std::max(1, 256 / Size(kept_));
    const int64_t in_batches = surveyed_rows_ / batch * batch;
    Statement many = statement_for(batch);
    Statement one = statement_for(1);
    int index = 0;
    ForEachRow([&](int64_t /*line*/, Row row) {
      Statement& insert = result_.rows < in_batches ? many : one;
      for (const int c : kept_) columns_[c].Bind(insert, ++index, c < Size(row) ? row[c] : Cell());
      if (++result_.rows % batch != 0 && &insert == &many) return;
      insert.Step();
      insert.Reset();
      index = 0;
    });
  }

  const ImportOptions& options_;
  CsvFile file_;
  Shape shape_;
  std::vector<ImportColumn> columns_;
  Indices kept_;  // All but those with neither a name nor a cell.
  int64_t surveyed_rows_ = 0;
  int64_t totals_line_ = 0;    // The last so far that no option settles.
  int64_t doubtful_line_ = 0;  // One of those that could be data, even at the end.
  std::vector<std::string> units_;
  std::map<int64_t, const char*> left_out_;  // Lines that are not data, and what they are.
  Imported result_;
};

}  // namespace

Imported Import(const Path& file, const Path& database, const ImportOptions& options) {
  if (file == "-" && options.table.empty()) Fail<UsageError>("name the table for standard input with --table");
  Importer importer(file, options);
  importer.Survey();
  Database target(database, Database::Access::kWrite);
  // Only a new file takes this. Larger pages are faster to scan.
  target.Execute("PRAGMA page_size = 16384");
  if (options.is_scratch) target.Execute("PRAGMA synchronous = OFF");
  return std::move(importer).Write(target);
}

}  // namespace covey
