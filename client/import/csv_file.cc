#include "client/import/csv_file.h"

#include <csv.h>
#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/ranges.h"
#include "common/base/tandem.h"

namespace covey {
namespace {

constexpr size_t kChunk = 1 << 16;

// The rows that end in one chunk of a file.
struct RowBlock {
  struct End {
    size_t cells;  // In this row and those before.
    int64_t line;
  };

  std::string text;
  std::vector<size_t> cell_ends;
  std::vector<End> rows;
};

// Gathers libcsv's cells into blocks.
class RowParser {
 public:
  explicit RowParser(CsvDialect dialect) : lenient_(dialect.lenient) {
    csv_init(&parser_, CSV_REPALL_NL | (dialect.lenient ? 0 : CSV_STRICT));
    csv_set_delim(&parser_, dialect.delimiter);
    csv_set_blk_size(&parser_, kChunk);
  }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  ~RowParser() { csv_free(&parser_); }

  // Takes the file's next bytes, or none at its end.
  void Parse(std::string_view bytes, RowBlock& block) {
    if (bytes.empty()) csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    const bool parsed = bytes.empty()
                            ? csv_fini(&parser_, OnCell, OnRow, this) == 0
                            : csv_parse(&parser_, bytes.data(), bytes.size(), OnCell, OnRow, this) == bytes.size();
    misquoted_ |= !parsed;
    block.rows.clear();
    if (open_.rows.empty()) return;
    // A row that has not ended stays.
    const auto [cell, byte] = RowStart();
    std::swap(block, open_);
    open_.text.assign(block.text, byte);
    open_.cell_ends = Map(std::span(block.cell_ends).subspan(cell), [&byte = byte](size_t end) { return end - byte; });
  }

  bool misquoted() const { return misquoted_; }
  int64_t line() const { return line_; }
  size_t row_bytes() { return std::max(csv_get_buffer_size(&parser_), open_.text.size() + open_.cell_ends.size()); }

 private:
  static void OnCell(void* text, size_t size, void* self) {
    RowBlock& block = static_cast<RowParser*>(self)->open_;
    block.text.append(static_cast<const char*>(text), size);
    block.cell_ends.push_back(block.text.size());
  }
  static void OnRow(int terminator, void* self) { static_cast<RowParser*>(self)->EndRow(terminator); }

  // Its first cell, and its first byte.
  std::pair<size_t, size_t> RowStart() const {
    const size_t cell = open_.rows.empty() ? 0 : open_.rows.back().cells;
    return {cell, cell == 0 ? 0 : open_.cell_ends[cell - 1]};
  }

  void EndRow(int terminator) {
    const auto [cell, byte] = RowStart();
    if (std::exchange(after_return_, terminator == '\r') && terminator == '\n' && cell == open_.cell_ends.size())
      return;
    const Cell text = Cell(open_.text).substr(byte);
    const auto breaks = text.find('\n') == Cell::npos ? 0 : std::ranges::count(text, '\n');
    misquoted_ |= lenient_ && breaks > 0;
    if (misquoted_) return;
    open_.rows.push_back({open_.cell_ends.size(), line_});
    line_ += 1 + breaks;
  }

  bool lenient_;
  csv_parser parser_{};
  RowBlock open_;
  int64_t line_ = 1;
  bool after_return_ = false;
  bool misquoted_ = false;
};

bool VisitRows(const RowBlock& block, const std::function<bool(int64_t, Row)>& visit) {
  std::vector<Cell> cells;
  size_t cell = 0;
  size_t byte = 0;
  for (const auto [end, line] : block.rows) {
    cells.clear();
    for (; cell < end; byte = block.cell_ends[cell++])
      cells.push_back(Trimmed({block.text.data() + byte, block.cell_ends[cell] - byte}));
    if (!std::ranges::all_of(cells, &Cell::empty) && !visit(line, cells)) return false;
  }
  return true;
}

}  // namespace

Cell Trimmed(Cell cell) {
  const auto is_plain = [](char c) { return static_cast<signed char>(c) > ' '; };
  while (!cell.empty() && !(is_plain(cell.front()) && is_plain(cell.back()))) {
    const size_t before = cell.size();
    for (const Cell space : {" ", "\t", "\u00A0", "\u202F", "\uFEFF"}) {
      if (cell.starts_with(space)) cell.remove_prefix(space.size());
      if (cell.ends_with(space)) cell.remove_suffix(space.size());
    }
    if (cell.size() == before) break;
  }
  return cell;
}

CsvFile::CsvFile(const Path& path, const std::string& encoding)
    : name_(path == "-" ? "standard input" : path.string()), copy_(std::tmpfile(), std::fclose) {
  if (!copy_) FailOn("make a temporary copy of", name_);
  const Descriptor file(path == "-" ? "/dev/stdin" : path, O_RDONLY);
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1)
    Fail<UsageError>("there is no encoding {}; `iconv -l` lists them", encoding);
  const std::shared_ptr<void> closer(converter, iconv_close);

  std::vector<char> raw(kChunk);
  std::vector<char> converted(4 * kChunk);
  int64_t line = 1;
  bool at_start = true;
  for (size_t held = 0;;) {
    const ssize_t got = read(file.get(), raw.data() + held, raw.size() - held);
    if (got < 0) FailOn("read", name_);
    held += got;
    char* from = raw.data();
    char* to = converted.data();
    size_t room = converted.size();
    const bool malformed =
        iconv(converter, &from, &held, &to, &room) == static_cast<size_t>(-1) && (errno != EINVAL || got == 0);
    Cell text(converted.data(), to);
    if (!text.empty() && std::exchange(at_start, false) && text.starts_with("\uFEFF")) text.remove_prefix(3);
    line += std::ranges::count(text.substr(0, text.find('\0')), '\n');
    if (malformed || text.find('\0') != Cell::npos) {
      if (text.starts_with("SQLite format 3")) Fail("{} is a SQLite database, and not CSV; give it with --db", name_);
      Fail(
          "{}, line {}: this is not {} text; save the file as CSV in UTF-8, or name its encoding, such as --encoding "
          "windows-1252 or --encoding utf-16",
          name_, line, encoding);
    }
    if (std::fwrite(text.data(), 1, text.size(), copy_.get()) != text.size() || std::fflush(copy_.get()) != 0) {
      FailOn("make a temporary copy of", name_);
    }
    if (got == 0) return;
    std::copy_n(from, held, raw.data());
  }
}

int64_t CsvFile::ForEachRow(CsvDialect dialect, const std::function<bool(int64_t, Row)>& visit) const {
  RowParser parser(dialect);
  std::string chunk;
  bool wanted = true;
  std::rewind(copy_.get());
  const auto parse = [&](RowBlock& block) {
    // Small at first, since only a few rows may be wanted.
    chunk.resize(std::min(4 * kChunk, 2 * chunk.size() + 4096));
    const size_t size = std::fread(chunk.data(), 1, chunk.size(), copy_.get());
    if (std::ferror(copy_.get()) != 0) FailOn("read the temporary copy of", name_);
    parser.Parse({chunk.data(), size}, block);
    if (!parser.misquoted() && parser.row_bytes() > limits::kRowBytes) {
      Fail("{}, line {}: this row is longer than {} MiB; look for a quote that is never closed", name_, parser.line(),
           limits::kRowBytes >> 20);
    }
    return size > 0 && !parser.misquoted();
  };
  InTandem<RowBlock>(parse, [&](const RowBlock& block) { return wanted = VisitRows(block, visit); });
  return wanted && parser.misquoted() ? parser.line() : 0;
}

}  // namespace covey
