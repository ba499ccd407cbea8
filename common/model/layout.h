// Where each entry of a cofactor matrix stands in the vector that owners add up.
//
// Fold follows fold. Within one, the pairs of blocks i <= j are ordered by j and then i, and each has one entry for
// each cell of its categories. Two different levels of one category never meet in a row, so they have no entry.
#pragma once

#include <span>

#include "common/model/basis.h"
#include "common/numeric/cholesky.h"
#include "common/numeric/fixed.h"

namespace covey {

// The combinations of some categories' levels, numbered with the first category varying fastest.
class Cells {
 public:
  Cells(const Indices& categories, const v1::Levels& levels);

  const Indices& categories() const { return categories_; }
  int size() const { return size_; }
  // How much a cell's number grows with the level of the category at this place.
  int Stride(int place) const { return strides_[place]; }
  Indices LevelsOf(int cell) const;

 private:
  Indices categories_;
  Indices strides_;
  int size_ = 1;
};

// One column of the design matrix: a block at one of its cells.
struct Regressor {
  int block;
  Indices levels;  // For each of the block's categories.
};

class Layout {
 public:
  // Takes a resolved model.
  Layout(v1::Model model, v1::Levels levels);

  const v1::Model& model() const { return model_; }
  const v1::Levels& levels() const { return levels_; }
  const Basis& basis() const { return basis_; }

  int folds() const;
  size_t fold_size() const { return offsets_.back(); }
  size_t size() const { return fold_size() * folds(); }

  size_t Offset(int i, int j) const { return offsets_[i <= j ? j * (j + 1) / 2 + i : i * (i + 1) / 2 + j]; }
  const Cells& CellsOf(int i, int j) const { return cells_[basis_.SetOf(i, j)]; }
  // For each of basis().tallied().
  const std::vector<Cells>& tallied() const { return tallied_; }

  // The level "(other)" of a category.
  int Other(int factor) const { return levels_.factors(factor).values_size(); }
  std::string LevelName(int factor, int level) const;

  // Σ w·a·b in one fold's sums.
  const Fixed& Entry(std::span<const Fixed> fold, const Regressor& a, const Regressor& b) const;

  // The upper triangle of Σ w·(a − m)(b − m)' for these columns, where m is `centres`. The subtraction is exact.
  template <class Real>
  Square<Real> Gram(std::span<const Fixed> fold, std::span<const Regressor> columns,
                    std::span<const double> centres) const;

  // The sum of all folds.
  std::vector<Fixed> Unfolded(std::span<const Fixed> sums) const;

  // The places of `columns` in an order that is cheap to factorise: the largest diagonal block first.
  static Indices SparseOrder(std::span<const Regressor> columns);

 private:
  v1::Model model_;
  v1::Levels levels_;
  Basis basis_;
  std::vector<Cells> cells_;
  std::vector<Cells> tallied_;
  std::vector<uint32_t> offsets_;
};

// The number of cells in all terms, which bounds the number of coefficients.
double CountCells(const v1::Model& model, const v1::Levels& levels);

}  // namespace covey
