// The applications' own record of a bandit with the one feature x, to hold Covey's A and b against.
#pragma once

#include <array>

#include "common/bandit/ledger.h"
#include "tests/support/workbench.h"

namespace covey {

// In the table `t`, the arm k has x = k / 4.
inline std::string ArmsAndRows(int seed) {
  return fmt::format("CREATE TABLE t AS SELECT i AS k, i / 4.0 AS x, i + noise(i + {}) AS y FROM n LIMIT 12",
                     100 * seed);
}

struct RewardSums {
  // The lower triangle of Σ weight·zz', for z = (1, reward, x).
  void Add(const std::string& arm, double reward, double weight = 1) {
    const std::array z = {1.0, reward, std::stod(arm) / 4};
    for (size_t i = 0, entry = 0; i < z.size(); ++i) {
      for (size_t j = 0; j <= i; ++j) sums[entry++] += weight * z[i] * z[j];
    }
  }

  void ExpectIn(Ledger& ledger, const std::string& name) const {
    ledger.With(name, Durability::kCrash, [&](Bandit& bandit) {
      EXPECT_THAT(bandit.learner().Sums(Learner::kAll),
                  testing::Pointwise(testing::DoubleNear(1e-11 * (1 + sums.back())), sums));
    });
  }

  std::array<double, 6> sums{};
};

// A number from the environment, with which a test runs its long form.
inline int Amount(const char* variable, int otherwise) {
  const char* given = std::getenv(variable);
  return given != nullptr ? std::stoi(given) : otherwise;
}

}  // namespace covey
