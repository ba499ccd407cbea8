#include "client/plan/cover.h"

#include <array>
#include <vector>

#include "common/base/limits.h"
#include "common/base/ranges.h"

namespace covey {

// Solves the dual by the simplex method with Bland's rule: maximise Σ y over the keys, with Σ y <= 1 in each table.
double FractionalCover(KeySet keys, std::span<const KeySet> tables) {
  constexpr int kKeys = limits::kJoinVariables;
  constexpr int kBound = kKeys + limits::kTables;
  constexpr double kNearZero = 1e-9;
  const int goal = Size(tables);
  std::vector<std::array<double, kBound + 1>> tableau(goal + 1);
  Indices basic(goal);
  for (int row = 0; row < goal; ++row) {
    for (int key = 0; key < kKeys; ++key) tableau[row][key] = static_cast<double>((tables[row] & keys) >> key & 1);
    basic[row] = kKeys + row;
    tableau[row][basic[row]] = tableau[row][kBound] = 1;
  }
  for (int key = 0; key < kKeys; ++key) tableau[goal][key] = -static_cast<double>(keys >> key & 1);

  for (;;) {
    int entering = 0;
    while (entering < kBound && tableau[goal][entering] > -kNearZero) ++entering;
    if (entering == kBound) return tableau[goal][kBound];
    const int leaving =
        std::ranges::min(Filter(Iota(goal), [&](int row) { return tableau[row][entering] > kNearZero; }), {},
                         [&](int row) { return std::pair(tableau[row][kBound] / tableau[row][entering], basic[row]); });
    basic[leaving] = entering;
    const double pivot = tableau[leaving][entering];
    for (double& entry : tableau[leaving]) entry /= pivot;
    for (int row = 0; row <= goal; ++row) {
      const double multiple = row == leaving ? 0 : tableau[row][entering];
      for (int column = 0; column <= kBound; ++column) tableau[row][column] -= multiple * tableau[leaving][column];
    }
  }
}

}  // namespace covey
