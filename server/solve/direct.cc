#include "server/solve/direct.h"

namespace covey {
namespace {

// Takes the design columns in this order. Gives nothing if `may_give_up` and another order might alias other columns.
std::optional<DirectSolution> SolveInOrder(const Regression& regression, double ridge, Indices order,
                                           bool may_give_up) {
  const int size = regression.size();
  order.push_back(size);
  Square<Precise> gram(size + 1);
  for (int i = 0; i <= size; ++i) {
    for (int j = i; j <= size; ++j)
      gram(i, j) = regression.gram()(std::min(order[i], order[j]), std::max(order[i], order[j]));
    if (i < size && regression.design()[order[i]].term >= 0) gram(i, i) += ridge;
  }
  const auto floors = Map(order, [&](int j) { return regression.floors()[j]; });
  const Cholesky factors(std::move(gram),
                         ridge > 0 ? Map(floors, [&](double floor) { return std::min(floor, ridge / 2); }) : floors);

  DirectSolution solution{Coefficients(size, 0.0), std::vector<bool>(size), std::vector<double>(size), 0};
  std::vector<double> intercept(size);
  for (int place = 0; place < size; ++place) {
    const int j = order[place];
    solution.aliased[j] = factors.Aliased(place);
    if (!solution.aliased[j]) {
      solution.theta[j] = factors.Coefficient(place);
      solution.variances[j] = Rounded(factors.InverseDiagonal(place, size));
    }
    // All the other columns together leave 1 / variance of this one, so no order leaves less.
    const bool doubtful = solution.aliased[j] ? floors[place] < HUGE_VAL : solution.variances[j] * floors[place] >= 1;
    if (doubtful && may_give_up && ridge == 0) return std::nullopt;
    intercept[place] = j == 0 ? 1 : -regression.centres()[j];
  }
  if (regression.has_intercept()) solution.variances[0] = Rounded(factors.InverseForm(intercept));
  solution.residual_squares =
      ridge > 0 ? ResidualSquares(regression.gram(), solution.theta) : std::max(0.0, Rounded(factors.Leftover(size)));
  return solution;
}

}  // namespace

DirectSolution SolveDirectly(const Regression& regression, double ridge) {
  const Indices as_written = Iota(regression.size());
  const Indices sparse = Layout::SparseOrder(Map(regression.design(), &DesignColumn::regressor));
  if (sparse != as_written) {
    if (auto solution = SolveInOrder(regression, ridge, sparse, /*may_give_up=*/true)) return *solution;
  }
  return *SolveInOrder(regression, ridge, as_written, /*may_give_up=*/false);
}

}  // namespace covey
