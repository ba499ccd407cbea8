#include "client/import/csv_file.h"

#include <csv.h>
#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "common/base/error.h"
#include "common/base/limits.h"

namespace covey {
namespace {

constexpr size_t kChunk = 1 << 16;

// Gathers libcsv's cells into rows.
class RowBuilder {
 public:
  RowBuilder(bool lenient, const std::function<bool(int64_t, Row)>& visit) : lenient_(lenient), visit_(visit) {}

  static void OnCell(void* text, size_t size, void* self) {
    auto& builder = *static_cast<RowBuilder*>(self);
    builder.text_.append(static_cast<const char*>(text), size);
    builder.ends_.push_back(builder.text_.size());
  }

  static void OnRow(int terminator, void* self) {
    auto& builder = *static_cast<RowBuilder*>(self);
    try {
      if (builder.wanted()) builder.EndRow(terminator);
    } catch (...) {
      builder.thrown_ = std::current_exception();
      builder.stopped_ = true;
    }
    builder.text_.clear();
    builder.ends_.clear();
  }

  bool wanted() const { return !stopped_ && !misquoted_; }
  bool misquoted() const { return misquoted_; }
  int64_t line() const { return line_; }
  size_t row_bytes() const { return text_.size() + ends_.size(); }
  void Rethrow() const {
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  void EndRow(int terminator) {
    if (std::exchange(after_return_, terminator == '\r') && terminator == '\n' && ends_.empty()) return;
    const auto breaks = text_.find('\n') == std::string::npos ? 0 : std::ranges::count(text_, '\n');
    misquoted_ = lenient_ && breaks > 0;
    if (misquoted_) return;
    cells_.clear();
    for (size_t begin = 0; const size_t end : ends_) {
      cells_.push_back(Trimmed({text_.data() + begin, end - begin}));
      begin = end;
    }
    if (!std::ranges::all_of(cells_, &Cell::empty)) stopped_ = !visit_(line_, cells_);
    line_ += 1 + breaks;
  }

  bool lenient_;
  const std::function<bool(int64_t, Row)>& visit_;
  std::string text_;
  std::vector<size_t> ends_;
  std::vector<Cell> cells_;
  int64_t line_ = 1;
  bool after_return_ = false;
  bool stopped_ = false;
  bool misquoted_ = false;
  std::exception_ptr thrown_;
};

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
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL | (dialect.lenient ? 0 : CSV_STRICT));
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> closer(&parser, csv_free);
  csv_set_delim(&parser, dialect.delimiter);
  csv_set_blk_size(&parser, kChunk);

  RowBuilder rows(dialect.lenient, visit);
  std::vector<char> chunk(kChunk);
  bool parsed = true;
  std::rewind(copy_.get());
  while (parsed && rows.wanted()) {
    const size_t size = std::fread(chunk.data(), 1, chunk.size(), copy_.get());
    if (std::ferror(copy_.get()) != 0) FailOn("read the temporary copy of", name_);
    if (size == 0) {
      csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
      parsed = csv_fini(&parser, RowBuilder::OnCell, RowBuilder::OnRow, &rows) == 0;
      break;
    }
    parsed = csv_parse(&parser, chunk.data(), size, RowBuilder::OnCell, RowBuilder::OnRow, &rows) == size;
    if (std::max(csv_get_buffer_size(&parser), rows.row_bytes()) > limits::kRowBytes) {
      Fail("{}, line {}: this row is longer than {} MiB; look for a quote that is never closed", name_, rows.line(),
           limits::kRowBytes >> 20);
    }
  }
  rows.Rethrow();
  return rows.misquoted() || (!parsed && rows.wanted()) ? rows.line() : 0;
}

}  // namespace covey
