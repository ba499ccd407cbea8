#include "client/cofactor/centring.h"

#include "client/cofactor/assemble.h"
#include "common/base/limits.h"
#include "common/base/resources.h"

namespace covey {
namespace {

// Past this variance inflation, fewer than eleven of a double's digits are sure.
constexpr double kMostInflation = 1e5;

// For each block i, the entry (0, i) or (i, i), summed over its cells and folds.
std::vector<Precise> BlockTotals(const Basis& basis, const LocalSums& local, bool squares) {
  std::vector<Precise> totals(basis.size(), 0.0);
  for (const Slab& slab : local.slabs) {
    for (size_t p = 0; p < slab.pairs.size(); ++p) {
      const auto [i, j] = slab.pairs[p];
      if (i != (squares ? j : Basis::kIntercept)) continue;
      for (size_t cell = 0; cell < slab.cells; ++cell) totals[j] += slab.sums[cell * slab.pairs.size() + p];
    }
  }
  return totals;
}

// Turns each block's centred sums of squares into the size of the terms that the shift adds to them.
void AddCentres(const Basis& basis, const std::vector<double>& centres, std::vector<std::vector<double>>& squares) {
  for (int variable = 0; variable < Size(centres); ++variable) {
    for (int i = 0; i < basis.size(); ++i) {
      const int lower = basis.Without(i, variable);
      for (size_t cell = 0; lower != i && cell < squares[i].size(); ++cell) {
        squares[i][cell] += centres[variable] * centres[variable] * squares[lower][cell];
      }
    }
  }
}

void ShiftVariable(const Layout& layout, int variable, double centre, Fixed* fold) {
  const Basis& basis = layout.basis();
  const Indices lower = Map(Iota(basis.size()), [&](int i) { return basis.Without(i, variable); });
  const Indices having = Filter(Iota(basis.size()), [&](int i) { return lower[i] != i; });
  const auto at = [&](int i, int j) { return fold + layout.Offset(i, j); };
  // Pairs that have the variable twice go first, while the others are still centred.
  for (const int i : having) {
    for (const int j : having) {
      for (int cell = 0; i <= j && cell < layout.CellsOf(i, j).size(); ++cell) {
        Fixed linear = at(lower[i], lower[j])[cell] * centre;
        linear += at(lower[i], j)[cell];
        linear += at(i, lower[j])[cell];
        at(i, j)[cell] += linear * centre;
      }
    }
  }
  for (const int i : having) {
    for (int j = 0; j < basis.size(); ++j) {
      const int cells = lower[j] == j ? layout.CellsOf(i, j).size() : 0;
      for (int cell = 0; cell < cells; ++cell) at(i, j)[cell] += at(lower[i], j)[cell] * centre;
    }
  }
}

// Every block's columns that are not all zero.
std::vector<Regressor> SpanningColumns(const Layout& layout, std::span<const Fixed> sums) {
  std::vector<Regressor> columns;
  for (int i = 0; i < layout.basis().size(); ++i) {
    for (int cell = 0; cell < layout.CellsOf(i, i).size(); ++cell) {
      if (!sums[layout.Offset(i, i) + cell].IsZero()) columns.push_back({i, layout.CellsOf(i, i).LevelsOf(cell)});
    }
  }
  return columns;
}

}  // namespace

std::vector<double> GuessCentres(Database& database, const Plan& plan) {
  std::vector<double> centres(plan.basis().variables().size());
  for (int table = 0; table < plan.model().tables_size(); ++table) {
    const Selection& selection = plan.selection(table);
    auto samples = SampleNumbers(database, selection.from, Map(selection.variables, &Selected::sql));
    for (int place = 0; place < Size(samples); ++place) {
      std::vector<double>& sample = samples[place];
      std::ranges::sort(sample);
      if (!sample.empty()) centres[selection.variables[place].id] = sample[sample.size() / 2];
    }
  }
  return centres;
}

std::vector<double> MeansOverJoin(const Basis& basis, const LocalSums& local) {
  const std::vector<Precise> totals = BlockTotals(basis, local, /*squares=*/false);
  std::vector<double> means = local.centres;
  for (int i = 0; i < basis.size(); ++i) {
    if (basis.blocks()[i].variables.size() != 1) continue;
    const int variable = basis.blocks()[i].variables[0];
    const double mean = Rounded(local.centres[variable] + totals[i] / totals[Basis::kIntercept]);
    means[variable] = std::abs(mean) > 1e-13 * std::abs(local.centres[variable]) && std::isfinite(mean) ? mean : 0;
  }
  return means;
}

void CheckRange(const v1::Model& model, const Basis& basis, const LocalSums& local) {
  auto squares =
      Map(BlockTotals(basis, local, /*squares=*/true), [](const Precise& sum) { return std::vector{Rounded(sum)}; });
  AddCentres(basis, local.centres, squares);
  const double largest = std::ldexp(1, Fixed::kIntegerBits - limits::kFactorsInTerm - 1);
  for (int i = 0; i < basis.size(); ++i) {
    const double square = squares[i][0];
    if (square == 0 || (square >= Fixed::kSmallest && square < largest)) continue;
    const Indices& variables = basis.blocks()[i].variables;
    Fail("the values of {} are too {} to add up exactly; rescale them, as in I(x {} 1e20)",
         variables.empty() ? "the weights" : basis.Name(model, variables), square < 1 ? "small" : "large",
         square < 1 ? "*" : "/");
  }
}

void ShiftToZero(const Layout& layout, const LocalSums& local, std::span<Fixed> sums) {
  const std::vector<double>& centres = local.centres;
  const Basis& basis = layout.basis();
  for (Fixed* fold = sums.data(); fold != sums.data() + sums.size(); fold += layout.fold_size()) {
    const auto diagonal = [&](int i) { return std::span(fold + layout.Offset(i, i), layout.CellsOf(i, i).size()); };
    auto sizes = Map(Iota(basis.size()), [&](int i) { return Map(diagonal(i), &Fixed::ToDouble); });
    AddCentres(basis, centres, sizes);
    for (int variable = 0; variable < Size(centres); ++variable) {
      if (centres[variable] != 0) ShiftVariable(layout, variable, centres[variable], fold);
    }
    // A column that is all zero comes back as rounding error, which must not pass for data.
    for (int i = 0; i < basis.size(); ++i) {
      for (size_t cell = 0; cell < sizes[i].size(); ++cell) {
        if (local.is_coarse && diagonal(i)[cell].ToDouble() < 1e-9 * sizes[i][cell]) {
          Fail(
              "the model is too ill-conditioned for --engine sql, since {} is all but zero in some rows; leave that "
              "option out",
              basis.Name(layout.model(), basis.blocks()[i].variables));
        }
        if (diagonal(i)[cell].ToDouble() < 1e-26 * sizes[i][cell]) diagonal(i)[cell] = Fixed();
      }
    }
  }
}

// A number's columns for each level add up to the number's own. In doubles they would miss it by a rounding error,
// which could pass for data in a level that only other owners have.
bool NeedsDoubleDouble(const Basis& basis) {
  return std::ranges::any_of(basis.blocks(),
                             [](const Block& block) { return !block.variables.empty() && !block.categories.empty(); });
}

bool IsIllConditioned(const v1::Model& model, const Basis& basis, const LocalSums& local, bool exact_counts) {
  if (local.rows < basis.size()) return local.rows > 0;
  const bool has_categories = std::ranges::any_of(model.factors(), &v1::Factor::category);
  if (has_categories && (!exact_counts || local.rows > 0x1p53)) return true;

  if (NeedsDoubleDouble(basis)) return true;

  // What is too large to examine counts as ill-conditioned.
  const v1::Levels levels = NameLevels(model, local, 0);
  if (CountCells(model, levels) > limits::kTerms) return true;
  std::optional<Layout> layout;
  std::vector<Fixed> sums;
  try {
    CheckMemory(2.0 * sizeof(Fixed) * static_cast<double>(layout.emplace(model, levels).size()));
    sums = layout->Unfolded(Scatter(*layout, local));
  } catch (const Error&) {
    return true;
  }

  const std::vector<Regressor> spanning = SpanningColumns(*layout, sums);
  const auto is_count = [&](const Regressor& column) { return basis.blocks()[column.block].variables.empty(); };
  const std::vector<Regressor> counts = Filter(spanning, is_count);
  std::vector<Regressor> columns = Map(Layout::SparseOrder(counts), [&](int place) { return counts[place]; });
  Append(columns, Filter(spanning, std::not_fn(is_count)));

  const auto squares =
      Map(columns, [&](const Regressor& column) { return layout->Entry(sums, column, column).ToDouble(); });
  const Cholesky factors(layout->Gram<double>(sums, columns, std::vector<double>(columns.size())),
                         Map(squares, [](double square) { return 1e-11 * square; }));
  for (int j = Size(counts); j < Size(columns); ++j) {
    if (factors.Aliased(j) || !(factors.InverseDiagonal(j, Size(columns)) * squares[j] < kMostInflation)) return true;
  }
  return false;
}

}  // namespace covey
