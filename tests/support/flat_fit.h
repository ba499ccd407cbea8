// The naive twin of a fit: SQLite builds each owner's join, and a QR decomposition solves the rows.
#pragma once

#include <Eigen/Core>

#include "common/base/files.h"
#include "covey/v1/fit.pb.h"

namespace covey {

class FlatJoin {
 public:
  using Matrix = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;

  // `sql_of` has the SQL of each of the fit's factors by its name, where the two differ.
  FlatJoin(const v1::Fit& fit, const std::vector<Path>& files, const std::map<std::string, std::string>& sql_of = {});

  // The columns that the fit reports, aliased ones too, and last the label. Rows are times the root of their weight.
  const Matrix& design() const { return design_; }

  // Holds the fit's estimates, errors, aliasing and counts of rows against least squares.
  void ExpectLeastSquares(double tolerance = 1e-7) const;

 private:
  const v1::Fit& fit_;
  Matrix design_;
  double rows_with_gaps_ = 0;
};

}  // namespace covey
