// Each way of finding a key, against a map.
#include "client/engine/key_index.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace covey {
namespace {

using Codes = std::vector<int64_t>;

// Keys of a small grid, all or some of them, close together or far apart, and in order up to some point.
std::vector<Codes> DrawKeys(std::mt19937_64& random, int width) {
  const int64_t step = random() % 3 == 0 ? 1'000'003 : 1;
  const bool has_holes = random() % 2 == 0;
  std::vector<Codes> keys;
  for (int cell = 0; cell < 1 << 2 * width; ++cell) {
    const Codes key = Map(Iota(width), [&](int i) { return step * ((cell >> 2 * (width - 1 - i)) % 4 - 2); });
    keys.insert(keys.end(), has_holes ? random() % 3 : 1 + random() % 2, key);
  }
  if (random() % 2 == 0)
    std::shuffle(keys.begin() + static_cast<int>(random() % (keys.size() + 1)), keys.end(), random);
  return keys;
}

TEST(KeyIndex, NumbersAndFindsKeysAsAMapDoes) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const int width = trial % 4;
    KeyIndex index(width, random() % 4 == 0 ? KeyIndex::Searched::kAnyTime : KeyIndex::Searched::kOnceSealed);
    std::map<Codes, int> ids;
    std::vector<Codes> keys = DrawKeys(random, width);
    for (const Codes& key : keys) {
      if (random() % 16 == 0) index.Reserve(random() % 100);
      Indices passed_over = {KeyIndex::kAbsent};
      index.InsertAll({Codes(width, 77).data(), width, Iota(width)}, passed_over);
      Indices id = {0};
      random() % 2 == 0 ? void(id[0] = index.Insert(key.data()))
                        : index.InsertAll({key.data(), width, Iota(width)}, id);
      ASSERT_EQ(id[0], ids.try_emplace(key, Size(ids)).first->second) << trial;
    }
    index.Seal();
    Append(keys, DrawKeys(random, width));
    for (const Codes& key : keys) {
      Indices found(1);
      ASSERT_EQ(index.FindAll({key.data(), width, Iota(width)}, found), ids.contains(key)) << trial;
      ASSERT_EQ(found[0], ids.contains(key) ? ids[key] : KeyIndex::kAbsent) << trial;
    }
  }
}

}  // namespace
}  // namespace covey
