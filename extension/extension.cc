// Covey's functions for any SQLite: those of common/bandit/functions.h, and
//
//     covey_vector(x1, x2, ...)      a vector
//     covey_json(vector)             its numbers, as a JSON array
//     covey_cofactors(z1, z2, ...)   an aggregate: Σ zz' for z = (1, z1, z2, ...), as a JSON array of rows
//
// The aggregate sums in double-double, and passes over a row that has a NULL.
#include <fmt/format.h>

#include <vector>

#include "common/bandit/functions.h"
#include "common/numeric/kernels.h"
#include "common/sqlite/function.h"

SQLITE_EXTENSION_INIT1

namespace covey {
namespace {

void ResultText(sqlite3_context* context, const std::string& text) {
  sqlite3_result_text64(context, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

void Vector(sqlite3_context* context, Arguments arguments) {
  ResultArray(context, {}, arguments.size(),
              [&](std::span<double> x) { std::ranges::transform(arguments, x.begin(), NumberArgument); });
}

void ToJson(sqlite3_context* context, Arguments arguments) {
  ResultText(context, fmt::format("[{}]", fmt::join(ArrayArgument<double>(arguments[0]), ",")));
}

class Cofactors {
 public:
  explicit Cofactors(size_t size) : z_(size, 1.0), sums_(size * size, 0.0) {}

  void Add(Arguments values) {
    std::ranges::transform(values, z_.begin() + 1, NumberArgument);
    for (size_t i = 0; i < z_.size(); ++i)
      kernels::For<Precise>().add_scaled(&sums_[i * z_.size()], z_[i], z_.data(), static_cast<int>(i) + 1);
  }

  std::string Json() const {
    std::string json;
    for (size_t i = 0; i < z_.size(); ++i) {
      for (size_t j = 0; j < z_.size(); ++j) {
        const double sum = Rounded(sums_[std::max(i, j) * z_.size() + std::min(i, j)]);
        if (!std::isfinite(sum)) Fail("a sum is too large; rescale the largest column");
        json += fmt::format("{}{}", j > 0 ? "," : i > 0 ? "],[" : "[[", sum);
      }
    }
    return json + "]]";
  }

 private:
  std::vector<Precise> z_;
  std::vector<Precise> sums_;
};

// SQLite keeps the pointer between rows, and always calls the last function.
Cofactors*& CofactorsOf(sqlite3_context* context) {
  auto** kept = static_cast<Cofactors**>(sqlite3_aggregate_context(context, sizeof(void*)));
  if (kept == nullptr) throw std::bad_alloc();
  return *kept;
}

void AddRow(sqlite3_context* context, Arguments arguments) {
  if (std::ranges::any_of(arguments, [](sqlite3_value* value) { return sqlite3_value_type(value) == SQLITE_NULL; }))
    return;
  Cofactors*& cofactors = CofactorsOf(context);
  if (cofactors == nullptr) cofactors = new Cofactors(arguments.size() + 1);
  cofactors->Add(arguments);
}

void FinishRows(sqlite3_context* context, Arguments /*none*/) {
  if (const std::unique_ptr<Cofactors> cofactors{CofactorsOf(context)}) ResultText(context, cofactors->Json());
}

}  // namespace
}  // namespace covey

extern "C" [[gnu::visibility("default")]] int sqlite3_covey_init(sqlite3* connection, char** /*error*/,
                                                                 const sqlite3_api_routines* api) {
  using covey::SqlFunction;
  SQLITE_EXTENSION_INIT2(api);
  constexpr int kFlags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  const auto finish = [](sqlite3_context* context) { SqlFunction<covey::FinishRows>(context, 0, nullptr); };
  return std::max({covey::RegisterBanditFunctions(connection),
                   sqlite3_create_function(connection, "covey_vector", -1, kFlags, nullptr, SqlFunction<covey::Vector>,
                                           nullptr, nullptr),
                   sqlite3_create_function(connection, "covey_json", 1, kFlags, nullptr, SqlFunction<covey::ToJson>,
                                           nullptr, nullptr),
                   sqlite3_create_function(connection, "covey_cofactors", -1, kFlags, nullptr, nullptr,
                                           SqlFunction<covey::AddRow>, finish)});
}
