#include "client/engine/bag.h"

namespace covey {

void BagJoin::Constrain(Indices places, const KeyIndex& tuples) {
  const int width = Size(places);
  std::vector<std::pair<int64_t, const int64_t*>> sorted;
  sorted.reserve(tuples.size());
  for (int id = 0; id < tuples.size(); ++id) sorted.emplace_back(tuples.key(id)[0], tuples.key(id));
  std::ranges::sort(sorted, [&](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    return std::lexicographical_compare(a.second, a.second + width, b.second, b.second + width);
  });
  Trie& trie = tries_.emplace_back(Trie{std::move(places), {}});
  for (int i = 0; i < width; ++i)
    trie.columns.push_back(Map(sorted, [&](const auto& tuple) { return tuple.second[i]; }));
}

class BagJoin::Walk {
 public:
  Walk(const BagJoin& join, const BatchSink& sink) : sink_(sink), cursors_(join.width_), tuple_(join.width_) {
    batch_.code_width = join.width_;
    for (const Trie& trie : join.tries_) {
      for (int depth = 0; depth < Size(trie.places); ++depth) {
        cursors_[trie.places[depth]].push_back({trie.columns[depth].data(), Size(ranges_)});
      }
      ranges_.push_back({0, trie.columns[0].size()});
    }
  }

  void Run() {
    Bind(0);
    if (batch_.rows > 0) sink_(batch_);
  }

 private:
  struct Range {
    size_t begin;
    size_t end;
  };
  struct Cursor {
    const int64_t* column;
    int trie;
    Range whole = {};
    size_t at = 0;
  };

  // The first place from the cursor on whose value fails `before`, found in doubling steps.
  template <class Before>
  static size_t Gallop(const Cursor& cursor, Before before) {
    size_t low = cursor.at;
    size_t step = 1;
    for (; low + step <= cursor.whole.end && before(cursor.column[low + step - 1]); step *= 2) low += step;
    const int64_t* last = cursor.column + std::min(low + step - 1, cursor.whole.end);
    return std::partition_point(cursor.column + low, last, before) - cursor.column;
  }

  // Moves all cursors on to the next value that they share.
  static bool Leapfrog(std::vector<Cursor>& cursors, int64_t& value) {
    for (size_t agreed = 0, turn = 0; agreed < cursors.size(); turn = turn + 1 < cursors.size() ? turn + 1 : 0) {
      Cursor& cursor = cursors[turn];
      cursor.at = Gallop(cursor, [&](int64_t other) { return other < value; });
      if (cursor.at == cursor.whole.end) return false;
      agreed = cursor.column[cursor.at] == value ? agreed + 1 : 1;
      value = cursor.column[cursor.at];
    }
    return true;
  }

  void Bind(int place) {
    if (place == Size(tuple_)) return Emit();
    std::vector<Cursor>& cursors = cursors_[place];
    for (Cursor& cursor : cursors) {
      cursor.whole = ranges_[cursor.trie];
      cursor.at = cursor.whole.begin;
    }
    int64_t& value = tuple_[place] = std::numeric_limits<int64_t>::min();
    while (Leapfrog(cursors, value)) {
      for (Cursor& cursor : cursors) {
        ranges_[cursor.trie] = {cursor.at, Gallop(cursor, [&](int64_t other) { return other <= value; })};
        cursor.at = ranges_[cursor.trie].end;
      }
      Bind(place + 1);
    }
    for (const Cursor& cursor : cursors) ranges_[cursor.trie] = cursor.whole;
  }

  void Emit() {
    Append(batch_.all_codes, tuple_);
    if (++batch_.rows < 1024) return;
    sink_(batch_);
    batch_.rows = 0;
    batch_.all_codes.clear();
  }

  const BatchSink& sink_;
  std::vector<std::vector<Cursor>> cursors_;  // For each key, in the tries that have it.
  std::vector<Range> ranges_;                 // For each trie, the tuples that agree with the keys bound so far.
  std::vector<int64_t> tuple_;
  Batch batch_;
};

void BagJoin::Enumerate(const BatchSink& sink) const { Walk(*this, sink).Run(); }

}  // namespace covey
