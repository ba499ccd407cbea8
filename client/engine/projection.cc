#include "client/engine/projection.h"

#include "client/engine/scan.h"

namespace covey {
namespace {

std::vector<std::string> SqlOf(const std::vector<Selected>& values) { return Map(values, &Selected::sql); }

// Appends the place of each of `wanted` among `all`, which start at `first`. Returns whether they are all there.
bool Locate(const std::vector<std::string>& wanted, const std::vector<std::string>& all, int first, Indices& places) {
  for (const std::string& sql : wanted) {
    if (!Contains(all, sql)) return false;
    places.push_back(first + IndexOf(all, sql));
  }
  return true;
}

template <class Value>
void Pick(const Value* from, size_t width, size_t rows, const Indices& places, std::vector<Value>& to) {
  const size_t picked = places.size();
  to.resize(rows * picked);
  for (size_t i = 0; i < picked; ++i) {
    for (size_t row = 0; row < rows; ++row) to[row * picked + i] = from[row * width + places[i]];
  }
}

}  // namespace

std::optional<Projection> Projection::Find(const Selection& source, const Selection& copy) {
  const RowShape shape(copy);
  // A weight of zero leaves a row out.
  if (source.from != copy.from || source.conditions != copy.conditions || source.weight) return std::nullopt;
  if (shape.weight >= 0 || shape.fold >= 0 || shape.multiplicity >= 0) return std::nullopt;
  Projection projection;
  Indices checked;
  const bool has_all =
      Locate(SqlOf(copy.numbers), SqlOf(source.numbers), 0, checked) &&
      Locate(SqlOf(copy.other_columns), SqlOf(source.other_columns), 0, checked) &&
      Locate(copy.keys, source.keys, 0, projection.codes_) &&
      Locate(SqlOf(copy.categories), SqlOf(source.categories), RowShape(source).first_category, projection.codes_) &&
      Locate(SqlOf(copy.variables), SqlOf(source.variables), 0, projection.numbers_);
  return has_all ? std::optional(projection) : std::nullopt;
}

const Batch& Projection::Apply(const Batch& source, Batch& space) const {
  if (codes_ == Iota(source.code_width) && numbers_ == Iota(source.number_width)) return source;
  space.rows = source.rows;
  space.code_width = Size(codes_);
  space.number_width = Size(numbers_);
  Pick(source.codes(0), source.code_width, source.rows, codes_, space.all_codes);
  Pick(source.numbers(0), source.number_width, source.rows, numbers_, space.all_numbers);
  return space;
}

}  // namespace covey
