#include "tests/support/flat_fit.h"

#include <Eigen/QR>

#include "common/model/value.h"
#include "tests/support/workbench.h"

namespace covey {

FlatJoin::FlatJoin(const v1::Fit& fit, const std::vector<Path>& files, const std::map<std::string, std::string>& sql_of)
    : fit_(fit) {
  const v1::Model& model = fit.query().model();
  auto columns = Map(model.factors(),
                     [&](const v1::Factor& f) { return sql_of.contains(f.name()) ? sql_of.at(f.name()) : f.name(); });
  const std::string weights = model.has_weights() ? model.weights().name() : "1";
  columns.push_back(weights);
  const std::string select =
      fmt::format("SELECT {} FROM {} WHERE {} IS NOT 0 AND ({})", Join(columns, ", "), fit.query().from(), weights,
                  fit.query().where().empty() ? "1" : fit.query().where());
  std::vector<long double> entries;
  for (const Path& file : files) {
    Database database(file, Database::Access::kRead);
    // Plain nested loops, so that only SQLite's comparison decides what matches.
    database.Execute("PRAGMA automatic_index = OFF");
    for (Statement row = database.Query(select); row.Step();) {
      const auto values = Map(Iota(Size(columns)), [&](int c) { return ValueOf(row, c); });
      if (std::ranges::any_of(values,
                              [](const v1::Value& v) { return IsNull(v) || (v.has_text() && v.text().empty()); })) {
        ++rows_with_gaps_;
        continue;
      }
      const long double root = std::sqrt(static_cast<long double>(row.Real(Size(columns) - 1)));
      for (const v1::Coefficient& term : fit.coefficients()) {
        long double entry = root;
        for (const auto& part : term.feature().parts()) {
          const int f = static_cast<int>(part.factor());
          entry *= model.factors(f).category() ? static_cast<double>(ValueName(values[f]) == ValueName(part.level()))
                                               : row.Real(f);
        }
        entries.push_back(entry);
      }
      entries.push_back(root * row.Real(static_cast<int>(model.label())));
    }
  }
  const int width = fit.coefficients_size() + 1;
  design_ = Matrix::Map(entries.data(), width, Size(entries) / width).transpose();
}

void FlatJoin::ExpectLeastSquares(double tolerance) const {
  ASSERT_EQ(fit_.rows(), design_.rows());
  EXPECT_EQ(fit_.rows_with_gaps(), rows_with_gaps_);
  const auto residual = [&](const Indices& on, int column) -> long double {
    const Matrix x = design_(Eigen::all, on);
    return on.empty() ? design_.col(column).norm()
                      : (design_.col(column) - x * x.householderQr().solve(design_.col(column))).norm();
  };
  Indices kept;
  for (int j = 0; j < fit_.coefficients_size(); ++j) {
    const bool aliased = Size(kept) == design_.rows() || residual(kept, j) <= 1e-11 * design_.col(j).norm();
    ASSERT_EQ(std::isnan(fit_.coefficients(j).estimate()), aliased) << fit_.coefficients(j).name();
    if (!aliased) kept.push_back(j);
  }
  if (kept.empty()) return;
  const int label = fit_.coefficients_size();
  const Eigen::HouseholderQR<Matrix> qr(design_(Eigen::all, kept));
  const Matrix theta = qr.solve(design_.col(label));
  const Matrix r_inverse =
      qr.matrixQR().topRows(Size(kept)).triangularView<Eigen::Upper>().solve(Matrix::Identity(Size(kept), Size(kept)));
  const long double sigma = residual(kept, label) / std::sqrt(static_cast<long double>(design_.rows() - Size(kept)));
  for (int place = 0; place < Size(kept); ++place) {
    const v1::Coefficient& term = fit_.coefficients(kept[place]);
    const long double size =
        std::abs(theta(place)) + design_.col(label).norm() * r_inverse.row(place).norm() / std::sqrt(fit_.rows());
    EXPECT_NEAR(term.estimate(), theta(place), tolerance * size) << term.name();
    if (fit_.residual_df() > 0) {
      EXPECT_NEAR(term.std_error(), sigma * r_inverse.row(place).norm(), tolerance * size) << term.name();
    }
  }
}

}  // namespace covey
