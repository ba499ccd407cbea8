// Searching, mapping and filtering whole ranges, with int for an index.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

namespace covey {

using Indices = std::vector<int>;

template <class Range, class Item>
bool Contains(const Range& range, const Item& item) {
  return std::find(range.begin(), range.end(), item) != range.end();
}

// The place of `item`, or the size of the range if it is not there.
template <class Range, class Item>
int IndexOf(const Range& range, const Item& item) {
  return static_cast<int>(std::find(range.begin(), range.end(), item) - range.begin());
}

// The place of `item`, which is appended if it is new.
template <class Item>
int AddOnce(std::vector<Item>& items, const Item& item) {
  const int index = IndexOf(items, item);
  if (index == std::ssize(items)) items.push_back(item);
  return index;
}

template <class Range>
auto ToVector(const Range& range) {
  return std::vector(range.begin(), range.end());
}

template <class Item>
void SortDistinct(std::vector<Item>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

template <class Item, class Range>
void Append(std::vector<Item>& items, const Range& more) {
  items.insert(items.end(), more.begin(), more.end());
}

template <class Range, class Function>
auto Map(const Range& range, Function function) {
  std::vector<std::decay_t<std::invoke_result_t<Function, decltype(*range.begin())>>> results;
  results.reserve(range.size());
  for (const auto& item : range) results.push_back(std::invoke(function, item));
  return results;
}

template <class Range, class Predicate>
auto Filter(const Range& range, Predicate keep) {
  std::vector<std::decay_t<decltype(*range.begin())>> kept;
  std::copy_if(range.begin(), range.end(), std::back_inserter(kept), keep);
  return kept;
}

// 0, 1, ... size - 1.
inline Indices Iota(int size) {
  Indices indices(size);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// size(), as the int that Covey indexes with.
template <class Range>
int Size(const Range& range) {
  return static_cast<int>(range.size());
}

}  // namespace covey
