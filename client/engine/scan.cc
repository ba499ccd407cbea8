#include "client/engine/scan.h"

#include <sqlite3.h>

#include <cmath>

#include "common/base/text.h"
#include "common/model/model.h"
#include "common/tls/secrets.h"

namespace covey {
namespace {

// A function takes at most 127 arguments, so a wide row arrives through nested calls of covey_pack with this many.
constexpr int kPack = 64;

// One argument of the aggregate.
struct Argument {
  enum Kind { kKey, kNumber, kLevel, kPresence, kSeed };

  Kind kind;
  int target = -1;  // Its place in the row.
  int column = -1;  // The stored column that it is, in which a gap is no error.
  const std::string* complaint = nullptr;
  int key = -1;  // For a number that is a key too, its place as that.

  // Where an integer goes, as a code and as a number. Where it is not wanted, it goes just past the row.
  int code_place = 0;
  int number_place = 0;
};

// As many as stay in the cache, and no more than the table has.
int BatchRows(const Selection& selection) {
  const RowShape shape(selection);
  const int rows = std::clamp(32768 / (shape.codes + shape.numbers + 1), 64, 1024);
  return selection.rowids ? static_cast<int>(std::clamp<double>(selection.rowids->Span(), 1, rows)) : rows;
}

class TableScan {
 public:
  TableScan(Database& database, const Selection& selection, Coding& coding, const BatchSink& sink);
  // Reads most of a range of ascending rowids, with no filter. Returns the first rowid that is left to read.
  int64_t Sprint(int64_t first, int64_t end);
  void Run(const std::vector<std::string>& conditions);

 private:
  void Add(const std::string& sql, Argument argument);
  void AddComputed(const Selected& selected, Argument::Kind kind, int target);
  void Arrange();
  void Register();
  [[gnu::always_inline]] void Take(int first, int count, sqlite3_value** values);
  [[gnu::noinline]] void TakeUnusual(const Argument& argument, sqlite3_value* value);
  [[gnu::always_inline]] void TakeTextKey(sqlite3_value* value, int64_t& code);
  int64_t LevelCode(sqlite3_value* value);
  [[gnu::always_inline]] bool TakeRow(sqlite3_value** values);
  bool Keep();
  void Deal();
  void Flush();
  void Clear();

  template <void (*kCall)(TableScan&, sqlite3_context*, int, sqlite3_value**)>
  static void Callback(sqlite3_context* context, int count, sqlite3_value** values) {
    auto& scan = *static_cast<TableScan*>(sqlite3_user_data(context));
    try {
      kCall(scan, context, count, values);
    } catch (...) {
      scan.database_.KeepCurrentException();
      sqlite3_result_error(context, "", 0);
    }
  }
  static void Pack(TableScan& scan, sqlite3_context* /*context*/, int count, sqlite3_value** values) {
    scan.Take(sqlite3_value_int(values[0]), count - 1, values + 1);
  }
  static void Step(TableScan& scan, sqlite3_context* /*context*/, int /*count*/, sqlite3_value** values) {
    if (scan.TakeRow(values)) scan.Flush();
  }
  static void Fills(TableScan& scan, sqlite3_context* context, int /*count*/, sqlite3_value** values) {
    if (scan.TakeRow(values)) sqlite3_result_int(context, 1);
  }

  Database& database_;
  const Selection& selection_;
  Coding& coding_;
  const BatchSink& sink_;
  RowShape shape_;
  std::vector<Argument> arguments_;
  std::vector<std::string> sql_;
  absl::flat_hash_map<std::string, int> stored_;  // The argument that each stored column is.
  int unpacked_ = 0;
  std::string call_;  // The arguments, as SQL.

  int capacity_;
  Batch batch_;
  int64_t* codes_;
  double* numbers_;
  bool plain_;  // Rows have no weight and no fold to work out.
  PendingTexts texts_;
  std::vector<Batch::Flaw> gaps_;
  const std::string* bad_column_ = nullptr;
  const std::string* bad_result_ = nullptr;
  bool flawed_ = false;
  absl::flat_hash_map<std::string, int64_t> known_levels_;  // Saves taking the dictionary's lock.
  // A row's fold is first its rowid, or else the hash of its seeds, and is dealt from that when the batch is full.
  std::optional<KeyedHash> fold_hash_;
  std::optional<Scrambler> dealer_;
  std::string seed_;
};

TableScan::TableScan(Database& database, const Selection& selection, Coding& coding, const BatchSink& sink)
    : database_(database),
      selection_(selection),
      coding_(coding),
      sink_(sink),
      shape_(selection),
      capacity_(BatchRows(selection)),
      batch_{.code_width = shape_.codes,
             .number_width = shape_.numbers,
             .all_codes = std::vector<int64_t>(static_cast<size_t>(capacity_) * shape_.codes + 1),
             .all_numbers = std::vector<double>(static_cast<size_t>(capacity_) * shape_.numbers + 1)},
      codes_(batch_.all_codes.data()),
      numbers_(batch_.all_numbers.data()) {
  for (const auto* columns : {&selection.numbers, &selection.other_columns}) {
    for (const Selected& column : *columns) {
      stored_[column.sql] = Size(arguments_);
      Add(column.sql,
          {columns == &selection.numbers ? Argument::kNumber : Argument::kPresence, -1, column.id, &column.complaint});
    }
  }
  for (int k = 0; k < Size(selection.keys); ++k) {
    const auto found = stored_.find(selection.keys[k]);
    if (found != stored_.end() && arguments_[found->second].kind == Argument::kNumber &&
        arguments_[found->second].key < 0) {
      arguments_[found->second].key = k;
    } else {
      Add(selection.keys[k], {Argument::kKey, k});
    }
  }
  for (int v = 0; v < Size(selection.variables); ++v) AddComputed(selection.variables[v], Argument::kNumber, v);
  for (int c = 0; c < Size(selection.categories); ++c) {
    AddComputed(selection.categories[c], Argument::kLevel, shape_.first_category + c);
  }
  if (selection.weight) AddComputed(*selection.weight, Argument::kNumber, shape_.weight);
  if (!selection.multiplicity.empty()) Add(selection.multiplicity, {Argument::kNumber, shape_.multiplicity});
  if (!selection.fold.empty()) Add(selection.fold, {Argument::kKey, shape_.fold});
  if (!selection.seeds.empty()) {
    dealer_.emplace(coding.fold_secret);
    if (!selection.rowids) fold_hash_.emplace(coding.fold_secret);
  }
  for (const std::string& seed : selection.seeds)
    Add(seed, fold_hash_ ? Argument{Argument::kSeed} : Argument{Argument::kKey, shape_.fold});
  plain_ = !selection.weight && !fold_hash_;
  Arrange();
  Register();
}

void TableScan::Arrange() {
  for (Argument& argument : arguments_) {
    const bool is_code = argument.kind == Argument::kKey || argument.kind == Argument::kLevel;
    argument.code_place = is_code ? argument.target : argument.key >= 0 ? argument.key : shape_.codes;
    argument.number_place =
        argument.kind == Argument::kNumber && argument.target >= 0 ? argument.target : shape_.numbers;
  }
  // SQLite decodes a row's header only as far as the column that it is asked for, and resuming is slow. So the last
  // column goes first.
  if (!selection_.rowids) return;
  const std::vector<std::string>& columns = selection_.rowids->columns;
  const auto last = std::find_first_of(columns.rbegin(), columns.rend(), sql_.begin(), sql_.end());
  if (last == columns.rend()) return;
  const int place = IndexOf(sql_, *last);
  std::swap(sql_[0], sql_[place]);
  std::swap(arguments_[0], arguments_[place]);
}

void TableScan::Add(const std::string& sql, Argument argument) {
  sql_.push_back(sql);
  arguments_.push_back(argument);
}

// A value that is just a stored column shares that column's argument.
void TableScan::AddComputed(const Selected& selected, Argument::Kind kind, int target) {
  if (const auto found = stored_.find(selected.sql); found != stored_.end()) {
    Argument& stored = arguments_[found->second];
    if (stored.target < 0 && (stored.kind == Argument::kNumber) == (kind == Argument::kNumber)) {
      stored.kind = kind;
      stored.target = target;
      return;
    }
  }
  Add(selected.sql, {kind, target, -1, &selected.complaint});
}

void TableScan::Register() {
  unpacked_ = std::min(Size(sql_), kPack / 2);
  std::vector<std::string> call(sql_.begin(), sql_.begin() + unpacked_);
  for (int first = unpacked_; first < Size(sql_); first += kPack) {
    const auto packed = std::span(sql_).subspan(first, std::min(kPack, Size(sql_) - first));
    call.push_back(fmt::format("covey_pack({}, {})", first, Join(packed, ", ")));
  }
  call_ = Join(call, ", ");
  constexpr int kFlags = SQLITE_UTF8 | SQLITE_DIRECTONLY;
  sqlite3* handle = database_.handle();
  database_.Check(sqlite3_create_function(handle, "covey_pack", -1, kFlags, this, Callback<Pack>, nullptr, nullptr));
  database_.Check(sqlite3_create_function(handle, "covey_fills", -1, kFlags, this, Callback<Fills>, nullptr, nullptr));
  database_.Check(sqlite3_create_function(handle, "covey_scan", -1, kFlags, this, nullptr, Callback<Step>,
                                          [](sqlite3_context*) {}));
  // A scan visits each page once, so a small cache, which stays in the processor's, is the fastest.
  database_.Execute("PRAGMA cache_size = -256");
}

// Comparing each rowid with the end would take an eighth of the time. So SQLite gives only that of the row that fills a
// batch, and a batch that has run past the end is dropped.
int64_t TableScan::Sprint(int64_t first, int64_t end) {
  const std::string& rowid = selection_.rowids->sql;
  Statement filled = database_.Query(fmt::format("SELECT {0} FROM {1} NOT INDEXED WHERE {0} >= ?1 AND covey_fills({2})",
                                                 rowid, selection_.from, call_),
                                     first);
  while (__int128_t{first} + capacity_ <= end && filled.Step() && filled.Integer(0) < end) {
    Flush();
    first = filled.Integer(0) + 1;
  }
  Clear();
  return first;
}

void TableScan::Run(const std::vector<std::string>& conditions) {
  database_.Run(fmt::format("SELECT covey_scan({}) FROM {}{}", call_, selection_.from, WhereSql(conditions)));
  Flush();
}

inline void TableScan::TakeTextKey(sqlite3_value* value, int64_t& code) {
  const std::string_view text{reinterpret_cast<const char*>(sqlite3_value_text(value)),
                              static_cast<size_t>(sqlite3_value_bytes(value))};
  PendingTexts::IsShort(text) ? texts_.Add(text, &code) : void(code = coding_.keys.Code(value));
}

inline void TableScan::Take(int first, int count, sqlite3_value** values) {
  const Argument* argument = arguments_.data() + first;
  int64_t* const codes = codes_;
  double* const numbers = numbers_;
  for (sqlite3_value** const end = values + count; values != end; ++values, ++argument) {
    const int type = sqlite3_value_type(*values);
    if (type == SQLITE_INTEGER && argument->kind != Argument::kSeed) [[likely]] {
      const int64_t integer = sqlite3_value_int64(*values);
      codes[argument->code_place] = integer;
      numbers[argument->number_place] = static_cast<double>(integer);
      if (Dictionary::IsOwnCode(integer)) [[likely]]
        continue;
    } else if (type == SQLITE_FLOAT && argument->kind == Argument::kNumber && argument->key < 0) [[likely]] {
      const double number = sqlite3_value_double(*values);
      numbers[argument->number_place] = number;
      if (std::isfinite(number)) [[likely]]
        continue;
    } else if (type == SQLITE_TEXT && argument->kind == Argument::kKey) {
      TakeTextKey(*values, codes[argument->code_place]);
      continue;
    }
    TakeUnusual(*argument, *values);
  }
}

void TableScan::TakeUnusual(const Argument& argument, sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (argument.kind == Argument::kKey || argument.key >= 0) {
    int64_t& code = codes_[argument.code_place];
    type == SQLITE_TEXT ? TakeTextKey(value, code) : void(code = coding_.keys.Code(value));
  }
  if (argument.kind == Argument::kKey) return;
  if (argument.kind == Argument::kSeed) {
    ValueOf(value).AppendToString(&seed_);
    seed_ += ',';
    return;
  }
  const bool is_stored = argument.column >= 0;
  bool usable = type != SQLITE_NULL;
  if (is_stored && (!usable || (type == SQLITE_TEXT && sqlite3_value_bytes(value) == 0))) {
    gaps_.push_back({batch_.rows, argument.column, nullptr});
    flawed_ = true;
    // A missing weight must not pass for zero.
    if (argument.kind == Argument::kNumber && argument.target >= 0) numbers_[argument.target] = 1;
    return;
  }
  if (argument.kind == Argument::kLevel) codes_[argument.target] = LevelCode(value);
  if (argument.kind == Argument::kNumber) {
    usable = sqlite3_value_numeric_type(value) <= SQLITE_FLOAT && std::isfinite(sqlite3_value_double(value));
    if (argument.target >= 0) numbers_[argument.target] = usable ? sqlite3_value_double(value) : 1;
  }
  if (usable) return;
  (is_stored ? bad_column_ : bad_result_) = argument.complaint;
  flawed_ = true;
}

int64_t TableScan::LevelCode(sqlite3_value* value) {
  if (sqlite3_value_type(value) != SQLITE_TEXT) return coding_.levels->Code(value);
  const std::string_view text = BytesOf(value);
  const auto [known, is_new] = known_levels_.try_emplace(absl::string_view(text.data(), text.size()), 0);
  if (is_new) known->second = coding_.levels->Code(value);
  return known->second;
}

// Returns whether the batch is full.
inline bool TableScan::TakeRow(sqlite3_value** values) {
  Take(0, unpacked_, values);
  if ((flawed_ || !plain_) && !Keep()) return false;
  codes_ += shape_.codes;
  numbers_ += shape_.numbers;
  return ++batch_.rows == capacity_;
}

// Finishes a row that has a weight, a fold or a flaw.
bool TableScan::Keep() {
  if (fold_hash_) codes_[shape_.fold] = static_cast<int64_t>((*fold_hash_)(std::exchange(seed_, {})));
  const double weight = selection_.weight ? numbers_[shape_.weight] : 1;
  if (weight < 0) bad_result_ = &selection_.weight->complaint;
  // A gap explains why something could not be computed, but does not excuse text among numbers.
  const std::string* complaint = bad_column_ != nullptr || !gaps_.empty() ? bad_column_ : bad_result_;
  const bool kept = weight != 0 || bad_column_ != nullptr;
  if (!kept) texts_.DropFrom(codes_);
  if (kept) Append(batch_.flaws, gaps_);
  if (kept && complaint != nullptr) batch_.flaws.push_back({batch_.rows, -1, complaint});
  gaps_.clear();
  bad_column_ = bad_result_ = nullptr;
  flawed_ = false;
  return kept;
}

void TableScan::Deal() {
  const auto fold = [&](size_t row) -> int64_t& { return batch_.all_codes[row * shape_.codes + shape_.fold]; };
  std::vector<__uint128_t> lots(batch_.rows);
  for (size_t row = 0; row < lots.size(); ++row) lots[row] = fold(row);
  dealer_.value()(lots);
  for (size_t row = 0; row < lots.size(); ++row)
    fold(row) = static_cast<int64_t>(static_cast<uint64_t>(lots[row]) % kFolds);
}

void TableScan::Flush() {
  if (dealer_) Deal();
  coding_.keys.CodeAll(texts_);
  if (batch_.rows < capacity_) {
    batch_.all_codes.resize(static_cast<size_t>(batch_.rows) * shape_.codes);
    batch_.all_numbers.resize(static_cast<size_t>(batch_.rows) * shape_.numbers);
  }
  if (batch_.rows > 0) sink_(batch_);
  Clear();
}

void TableScan::Clear() {
  texts_.DropFrom(batch_.all_codes.data());
  batch_.rows = 0;
  batch_.flaws.clear();
  codes_ = batch_.all_codes.data();
  numbers_ = batch_.all_numbers.data();
}

}  // namespace

RowShape::RowShape(const Selection& selection)
    : first_category(Size(selection.keys)),
      codes(first_category + Size(selection.categories)),
      numbers(Size(selection.variables)) {
  if (!selection.fold.empty() || !selection.seeds.empty()) fold = codes++;
  if (selection.weight) weight = numbers++;
  if (!selection.multiplicity.empty()) multiplicity = numbers++;
}

void ScanTable(Database& database, const Selection& selection, int part, int parts, Coding& coding,
               const BatchSink& sink) {
  TableScan scan(database, selection, coding, sink);
  std::vector<std::string> conditions = selection.conditions;
  if (parts > 1) {
    const Rowids& rowids = *selection.rowids;
    const auto start = [&](int of) {
      return static_cast<int64_t>(rowids.first + (__int128_t{rowids.last} - rowids.first) * of / parts);
    };
    const bool is_last = part + 1 == parts;
    const int64_t first =
        conditions.empty() && rowids.ascend && !is_last ? scan.Sprint(start(part), start(part + 1)) : start(part);
    conditions.push_back(fmt::format("{} >= {}", rowids.sql, first));
    if (!is_last) conditions.push_back(fmt::format("{} < {}", rowids.sql, start(part + 1)));
  }
  scan.Run(conditions);
}

}  // namespace covey
