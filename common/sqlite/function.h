// For SQL functions that are built both into the programs and into the loadable extension.
#pragma once

#ifdef COVEY_EXTENSION
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3
#else
#include <sqlite3.h>
#endif

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>

#include "common/base/error.h"

namespace covey {

using Arguments = std::span<sqlite3_value*>;

// Adapts a function that throws to one that SQLite can call.
template <void (*kFunction)(sqlite3_context*, Arguments)>
void SqlFunction(sqlite3_context* context, int count, sqlite3_value** values) {
  try {
    kFunction(context, Arguments(values, count));
  } catch (const std::exception& error) {
    sqlite3_result_error(context, error.what(), -1);
  }
}

inline double NumberArgument(sqlite3_value* value) {
  if (sqlite3_value_numeric_type(value) > SQLITE_FLOAT || !std::isfinite(sqlite3_value_double(value))) {
    Fail("an argument is NULL, text or infinite, where a number is needed");
  }
  return sqlite3_value_double(value);
}

// Empty for NULL.
template <class T>
std::span<const T> ArrayArgument(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  const void* bytes = sqlite3_value_blob(value);
  const size_t size = sqlite3_value_bytes(value);
  if (type == SQLITE_NULL || (type == SQLITE_BLOB && size == 0)) return {};
  if (type != SQLITE_BLOB || size % sizeof(T) != 0 || reinterpret_cast<uintptr_t>(bytes) % alignof(T) != 0) {
    Fail("an argument is not a vector; make one with covey_vector");
  }
  return {static_cast<const T*>(bytes), size / sizeof(T)};
}

// Makes the result a blob of `size` doubles, which start as `initial` and then zeros, and which `change` then sets.
template <class Change>
void ResultArray(sqlite3_context* context, std::span<const double> initial, size_t size, Change change) {
  std::unique_ptr<double, void (*)(void*)> numbers(static_cast<double*>(sqlite3_malloc64(size * sizeof(double) + 1)),
                                                   sqlite3_free);
  if (!numbers) throw std::bad_alloc();
  std::fill(std::copy(initial.begin(), initial.end(), numbers.get()), numbers.get() + size, 0);
  change(std::span(numbers.get(), size));
  sqlite3_result_blob64(context, numbers.release(), size * sizeof(double), sqlite3_free);
}

}  // namespace covey
