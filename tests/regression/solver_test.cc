// Each solver against its own definition, on the flat rows.
#include <Eigen/QR>
#include <random>

#include "common/model/value.h"
#include "common/tls/secrets.h"
#include "tests/support/flat_fit.h"
#include "tests/support/workbench.h"

namespace covey {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

v1::SolveOptions Penalised(double ridge, double lasso, bool descent = false) {
  v1::SolveOptions options;
  options.set_ridge(ridge);
  options.set_lasso(lasso);
  options.set_gradient_descent(descent);
  return options;
}

VectorXd EstimatesOf(const v1::Fit& fit) {
  const auto estimates = Map(fit.coefficients(), &v1::Coefficient::estimate);
  return VectorXd::Map(estimates.data(), Size(estimates));
}

class Solvers : public WorkbenchTest {
 protected:
  v1::Fit Fit(const v1::SolveOptions& options, const std::string& formula = "y ~ a + b + c + e") const {
    return FitFiles({file_}, {formula, "t JOIN d USING (k)"}, options);
  }
  MatrixXd Rows(const v1::Fit& fit) const { return FlatJoin(fit, {file_}).design().cast<double>(); }

  Path file_ =
      Sql("shop.db",
          "CREATE TABLE d AS SELECT i AS k, noise(i) AS c, 50 + 10 * noise(-i) AS e FROM n LIMIT 20;"
          "CREATE TABLE t AS SELECT k, a, b, 3 + 2 * a - c + a * b + 0.5 * b * c - 0.8 * a * c + 0.3 * noise(7 * i) AS "
          "y FROM (SELECT i, 1 + i % 20 AS k, "
          "noise(1000 + i) AS a, noise(1000 + i) / 2 + noise(2000 + i) AS b FROM n LIMIT 300) JOIN d USING (k)");
};

TEST_F(Solvers, GradientDescentReachesTheDirectSolution) {
  const v1::Fit descended = Fit(Penalised(0, 0, true));
  EXPECT_GT(descended.iterations(), 0);
  ExpectSameFit(descended, Fit({}), 1e-8);
}

TEST_F(Solvers, FailureToConvergeIsAnError) {
  EXPECT_THAT(ErrorOf([&] { Fit(Penalised(0, 0, true), "y ~ a + I(a + b / 1e8)"); }), HasSubstr("did not converge"));
  EXPECT_THAT(ErrorOf([&] { FitFiles({file_}, {.formula = "y ~ a + I(a + b / 1e8)", .from = "t", .engine = "sql"}); }),
              HasSubstr("ill-conditioned"));
}

TEST_F(Solvers, PenalisedFitsMeetTheirOptimalityConditions) {
  for (const auto& options :
       {Penalised(40, 0), Penalised(0, 0.1), Penalised(40, 0.05), Penalised(40, 0, true), Penalised(40, 0.05, true)}) {
    const v1::Fit fit = Fit(options);
    const MatrixXd rows = Rows(fit);
    const VectorXd theta = EstimatesOf(fit);
    const VectorXd pull = rows.leftCols(5).transpose() * (rows.col(5) - rows.leftCols(5) * theta) / fit.rows();
    EXPECT_NEAR(pull[0], 0, 1e-9);
    for (int j = 1; j < 5; ++j) {
      const double excess = pull[j] - options.ridge() * theta[j] / fit.rows();
      EXPECT_NEAR(excess, theta[j] == 0 ? 0 : std::copysign(options.lasso(), theta[j]),
                  theta[j] == 0 ? options.lasso() : 1e-8);
    }
  }
}

TEST_F(Solvers, CrossValidationEqualsRefittingWithoutEachFold) {
  v1::SolveOptions options;
  options.set_cross_validate(v1::SolveOptions::PENALTY_RIDGE);
  const v1::Fit fit = Fit(options);
  const MatrixXd rows = FlatJoin(fit, {file_}).design().cast<double>();
  Database database(file_, Database::Access::kRead);
  database.Execute("PRAGMA automatic_index = OFF");
  Scrambler scramble("");
  Indices folds;
  for (Statement row = database.Query("SELECT t.rowid, y, a, b, c, e FROM t JOIN d USING (k)"); row.Step();) {
    __uint128_t lot = row.Integer(0);
    scramble({&lot, 1});
    folds.push_back(static_cast<int>(static_cast<uint64_t>(lot) % 10));
    ASSERT_EQ(rows(Size(folds) - 1, 5), row.Real(1));
  }
  for (const v1::Fit::Validation& tried : fit.validation()) {
    double squares = 0;
    for (int fold = 0; fold < 10; ++fold) {
      const MatrixXd training = rows(Filter(Iota(Size(folds)), [&](int r) { return folds[r] != fold; }), Eigen::all);
      const MatrixXd held_out = rows(Filter(Iota(Size(folds)), [&](int r) { return folds[r] == fold; }), Eigen::all);
      MatrixXd gram = training.leftCols(5).transpose() * training.leftCols(5);
      gram.diagonal().tail(4).array() += tried.penalty();
      const VectorXd theta = gram.householderQr().solve(training.leftCols(5).transpose() * training.col(5));
      squares += (held_out.col(5) - held_out.leftCols(5) * theta).squaredNorm();
    }
    EXPECT_NEAR(tried.mean_squared_error(), squares / fit.rows(), 1e-6);
  }
  EXPECT_EQ(fit.options().ridge(),
            std::ranges::min(fit.validation(), {}, &v1::Fit::Validation::mean_squared_error).penalty());
}

// Alternating least squares over the rows: a prediction is linear in each parameter alone.
double MachineLossOnRows(const MatrixXd& x, const VectorXd& y, int rank, unsigned seed) {
  std::mt19937 random(seed);
  VectorXd theta = VectorXd::Zero(x.cols());
  MatrixXd v = MatrixXd::NullaryExpr(x.cols() - 1, rank, [&] { return std::normal_distribution(0.0, 0.3)(random); });
  const MatrixXd features = x.rightCols(x.cols() - 1);
  const auto errors = [&]() -> VectorXd {
    return y - x * theta - ((features * v).cwiseAbs2() - features.cwiseAbs2() * v.cwiseAbs2()).rowwise().sum() / 2;
  };
  for (int sweep = 0; sweep < 300; ++sweep) {
    theta += x.householderQr().solve(errors());
    for (int i = 0; i < v.rows(); ++i) {
      for (int k = 0; k < rank; ++k) {
        const VectorXd slope = features.col(i).cwiseProduct(features * v.col(k) - features.col(i) * v(i, k));
        v(i, k) += slope.dot(errors()) / slope.squaredNorm();
      }
    }
  }
  return errors().squaredNorm() / static_cast<double>(y.size());
}

TEST_F(Solvers, AFactorisationMachineHasTheLossOfOneTrainedOnTheRows) {
  Sql("shop.db",
      "UPDATE d SET e = (e - 50) / 10; UPDATE t SET y = y + (SELECT (1.6 * a + 0.4 * e) * c + (0.9 * a + 0.5 * b) * e "
      "FROM d WHERE d.k = t.k)");
  v1::SolveOptions options;
  options.set_fm_rank(1);
  const v1::Fit fit = Fit(options);
  const MatrixXd rows = Rows(fit);
  const double flat = std::ranges::min(
      Map(Iota(4), [&](int seed) { return MachineLossOnRows(rows.leftCols(5), rows.col(5), 1, seed); }));
  EXPECT_NEAR(fit.mean_squared_error(), flat, 1e-6 * flat);

  // The reported parameters have that loss too.
  VectorXd errors = rows.col(5) - rows.leftCols(5) * EstimatesOf(fit);
  for (int i = 1; i < 5; ++i) {
    for (int j = 1; j < i; ++j)
      errors -=
          fit.coefficients(i).embedding(0) * fit.coefficients(j).embedding(0) * rows.col(i).cwiseProduct(rows.col(j));
  }
  EXPECT_NEAR(errors.squaredNorm() / fit.rows(), flat, 1e-6 * flat);
}

}  // namespace
}  // namespace covey
