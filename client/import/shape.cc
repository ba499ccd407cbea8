#include "client/import/shape.h"

#include <map>

#include "client/import/column.h"
#include "common/base/error.h"
#include "common/base/ranges.h"

namespace covey {
namespace {

constexpr size_t kRowsExamined = 200;
constexpr char kNoDelimiter = '\x1f';

struct HeadRow {
  int Filled() const { return Size(cells) - static_cast<int>(std::ranges::count(cells, "")); }
  // Cells that are numbers or dates.
  int Values() const { return static_cast<int>(std::ranges::count_if(cells, IsValue)); }

  int64_t line;
  std::vector<std::string> cells;
};

// The start of the file, as one delimiter would have it.
struct Head {
  Head(const CsvFile& file, char delimiter_tried, int64_t skipped) : delimiter(delimiter_tried) {
    for (const bool lenient : {false, true}) {
      rows.clear();
      misquoted = file.ForEachRow({delimiter, lenient}, [&](int64_t line, Row row) {
        if (line > skipped) rows.push_back({line, {row.begin(), row.end()}});
        return rows.size() < kRowsExamined;
      });
      if (misquoted == 0) break;
    }
    std::map<int, int> rows_by_width;
    for (const HeadRow& row : rows) ++rows_by_width[Size(row.cells)];
    for (const auto& [cells, count] : rows_by_width) {
      if (count >= agreeing) std::tie(width, agreeing) = std::pair(cells, count);
    }
  }

  // A title is what stands above the header: short or sparse rows, or rows that an empty line parts from it.
  const HeadRow& Header() const {
    const int most_filled = std::ranges::max(Map(rows, &HeadRow::Filled));
    const auto is_wide = [&](const HeadRow& row) {
      return (Size(row.cells) == width || row.Filled() == most_filled) && 2 * row.Filled() > most_filled;
    };
    const auto first = std::ranges::find_if(rows, is_wide);
    if (first == rows.end()) return rows.front();
    // A full row of words, with values below it, is the header if all above it look like such a title.
    const auto words =
        std::find_if(first + 1, rows.end(), [&](const HeadRow& row) { return row.Filled() == most_filled; });
    if (words != rows.end() && words + 1 != rows.end() && words->Values() == 0 && words[1].Values() > 0) {
      const bool parted = words->line > words[-1].line + 1;
      if (parted || (first->Filled() < most_filled && !first->cells[0].empty() && first->cells.back().empty()))
        return *words;
    }
    // The first row may also be a header with few names, and the one below it data.
    const HeadRow& top = rows.front();
    if (Size(top.cells) == width && top.cells[0].empty() && !top.cells.back().empty()) return top;
    const bool is_title = Size(top.cells) < width || (width > 2 && top.Filled() == 1);
    return 2 * first->Values() < first->Filled() || (is_title && !IsValue(first->cells[0])) ? *first : top;
  }

  // How well this delimiter explains the file.
  int Score() const { return rows.empty() || width < 2 || Header().cells.size() < 2 ? 0 : agreeing; }

  char delimiter;
  std::vector<HeadRow> rows;
  int64_t misquoted = 0;
  int width = 0;  // Of most rows.
  int agreeing = 0;
};

Head ReadHead(const CsvFile& file, const ImportOptions& options) {
  int64_t skipped = options.skip.value_or(0);
  std::string delimiter = options.delimiter == "tab" || options.delimiter == "\\t" ? "\t" : options.delimiter;
  // Excel takes the delimiter from a first line such as sep=;
  file.ForEachRow({kNoDelimiter, true}, [&](int64_t line, Row row) {
    if (row[0].starts_with("sep=") && row[0].size() <= 5) {
      if (delimiter.empty()) delimiter = row[0].size() == 5 ? row[0].substr(4) : "\t";
      skipped = std::max(skipped, line);
    }
    return false;
  });
  if (delimiter.size() > 1) Fail<UsageError>("--delimiter takes one character, or the word tab");
  if (!delimiter.empty()) return {file, delimiter[0], skipped};

  // Among equals the first wins, since text is likelier to hold a comma than a tab.
  const auto heads = Map(std::string_view("\t;|,"), [&](char tried) { return Head(file, tried, skipped); });
  const Head& best = *std::ranges::max_element(heads, {}, &Head::Score);
  if (best.Score() > 0) return best;
  // A header that some delimiter splits is no single column's; the rows that do not fit it are then reported.
  const auto split = std::ranges::find_if(
      heads, [](const Head& head) { return !head.rows.empty() && head.Header().cells.size() > 1; });
  return split != heads.end() ? *split : Head(file, kNoDelimiter, skipped);
}

}  // namespace

Shape FindShape(const CsvFile& file, const ImportOptions& options) {
  const Head head = ReadHead(file, options);
  if (!options.columns.empty())
    return {{head.delimiter}, options.columns, head.rows.empty() ? 0 : head.rows[0].line - 1};
  if (head.rows.empty() && head.misquoted > 0)
    Fail("{}, line {}: a quote is never closed", file.name(), head.misquoted);
  if (head.rows.empty()) Fail("{} is empty; it needs at least a header", file.name());
  const HeadRow& header = options.skip ? head.rows.front() : head.Header();
  if (!options.skip && header.Values() == header.Filled()) {
    Fail(
        "{}, line {}: this looks like data, and not like a header; name the columns with --columns, or if it is the "
        "header, add --skip {}",
        file.name(), header.line, header.line - 1);
  }
  return {{head.delimiter}, header.cells, header.line};
}

}  // namespace covey
