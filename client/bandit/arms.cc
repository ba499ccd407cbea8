#include "client/bandit/arms.h"

#include <absl/strings/numbers.h>

#include "client/data/snapshot.h"
#include "common/bandit/define.h"
#include "common/base/clock.h"
#include "common/base/limits.h"
#include "common/base/names.h"
#include "common/base/text.h"
#include "common/model/functions.h"
#include "common/model/value.h"

namespace covey {
namespace {

v1::Value FieldValue(const v1::BanditSpec::Field& field, const v1::ChooseRequest& request) {
  const auto given = request.context().find(field.name());
  if (given == request.context().end() || given->second.value_case() == v1::ChooseRequest::Field::VALUE_NOT_SET) {
    Fail<UsageError>("the context lacks the field {}; give every field in each request", field.name());
  }
  double number = given->second.number();
  if (field.text() && given->second.has_text()) return TextValue(given->second.text());
  if (field.text() && std::isfinite(number)) return TextValue(ValueName(NumberValue(number)));
  if (field.text() || (given->second.has_text() && !absl::SimpleAtod(given->second.text(), &number)) ||
      !(number >= field.low() && number <= field.high())) {
    Fail<UsageError>("the context field {} must be {}", field.name(),
                     field.text() ? "text" : fmt::format("a number from {} to {}", field.low(), field.high()));
  }
  return NumberValue(number);
}

}  // namespace

Arms::Arms(const v1::BanditSpec& spec, const Path& file)
    : spec_(spec),
      features_(spec),
      file_(file),
      log_(std::filesystem::weakly_canonical(file).string() + "-wal"),
      stamp_(StampNow()),
      read_at_(UnixTime()) {
  Snapshot::Read({file}, {.brief = true}, [&](const Snapshot& snapshot) { ReadFrom(snapshot.connection()); });
  reading_took_ = UnixTime() - read_at_;
  PrepareContext();
}

void Arms::ReadFrom(Database& database) {
  ids_ = {};
  by_id_ = {};
  values_ = {};
  cells_ = {};
  longest_ = 0;
  const std::string& table = spec_.model().tables(kArmSide).name();
  Indices selected = features_.FactorsOf(kArmSide);
  const int id = AddOnce(selected, 0);
  for (Statement row = database.Query(FactorsSql(spec_.model(), selected)); row.Step();) {
    ids_.push_back(ValueName(ValueOf(row, id)));
    if (row.IsNull(id) || ids_.back().empty() || !by_id_.emplace(ids_.back(), size() - 1).second) {
      Fail("an arm in {} has no id, or another's; give each its own {}", table, spec_.model().factors(0).name());
    }
    if (size() > limits::kArms)
      Fail("{} has more than {} arms; narrow it with --where", table, WithCommas(limits::kArms));
    features_.Encode(kArmSide, row, values_, cells_);
    const auto values = std::span(values_).last(features_.terms().size());
    longest_ = std::max(longest_, std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0)));
  }
}

void Arms::PrepareContext() {
  context_values_.assign(features_.terms().size(), 1);
  context_cells_.assign(features_.terms().size(), 0);
  if (features_.FactorsOf(kContextSide).empty()) return;
  const auto fields = Map(spec_.context(), &v1::BanditSpec::Field::name);
  auto columns = Map(features_.FactorsOf(kContextSide), [&](int factor) {
    return ExpressionSql(spec_.model().factors(factor).value(), [&](int column) {
      return fmt::format("?{}", IndexOf(fields, spec_.model().columns(column).name()) + 1);
    });
  });
  columns.push_back(fmt::format("?{}", std::max(1, Size(fields))));
  context_sql_.emplace(
      calculator_.emplace(":memory:", Database::Access::kWrite).Prepare("SELECT " + Join(columns, ", ")));
}

Arms::Stamp Arms::StampNow() const { return {FileStamp(file_.c_str()), FileStamp(log_.c_str())}; }

bool Arms::IsStale() const {
  const double now = UnixTime();
  if (now >= read_at_ && now < read_at_ + 10 * reading_took_) return false;
  // Files' times are coarse, and a log is written before its commit shows. So a read just after a write may have
  // missed part of it.
  const bool was_fresh = std::abs(read_at_ - std::max(stamp_.first.modified, stamp_.second.modified)) < 1;
  return StampNow() != stamp_ || (was_fresh && now > read_at_ + 1);
}

std::optional<int> Arms::Find(const std::string& id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? std::nullopt : std::optional(found->second);
}

void Arms::SetContext(const v1::ChooseRequest& request) {
  for (const auto& [name, value] : request.context()) {
    if (std::ranges::find(spec_.context(), name, &v1::BanditSpec::Field::name) != spec_.context().end()) continue;
    Fail<UsageError>("{} has no context field {}{}", spec_.name(), name.substr(0, 100),
                     Suggestion(name, Map(spec_.context(), &v1::BanditSpec::Field::name)));
  }
  const auto values = Map(spec_.context(), [&](const auto& field) { return FieldValue(field, request); });
  if (!context_sql_) return;
  context_sql_->Reset();
  for (int field = 0; field < Size(values); ++field) BindValue(*context_sql_, field + 1, values[field]);
  context_sql_->Step();
  context_values_.clear();
  context_cells_.clear();
  features_.Encode(kContextSide, *context_sql_, context_values_, context_cells_);
}

algebra::Vectors Arms::Vectors(std::span<const int> arms) {
  const size_t terms = features_.terms().size();
  vector_values_.resize(arms.size() * terms);
  vector_indices_.resize(features_.is_dense() ? 0 : vector_values_.size());
  for (const size_t arm : arms) {
    for (size_t t = 0; t < terms; t += 8) __builtin_prefetch(&values_[arm * terms + t]);
  }
  for (size_t to = 0; const size_t arm : arms) {
    if (uses_context()) {
      std::transform(context_values_.begin(), context_values_.end(), &values_[arm * terms], &vector_values_[to],
                     std::multiplies());
    } else {
      std::copy_n(&values_[arm * terms], terms, &vector_values_[to]);
    }
    for (size_t t = 0; t < terms && !features_.is_dense(); ++t) {
      vector_indices_[to + t] = features_.terms()[t].places[cells_[arm * terms + t] + context_cells_[t]];
    }
    to += terms;
  }
  return {vector_values_, vector_indices_, static_cast<int>(terms)};
}

}  // namespace covey
