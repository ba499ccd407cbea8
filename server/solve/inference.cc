#include "server/solve/inference.h"

#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace covey {
namespace {

namespace math = boost::math;

// Gives NaN where a statistic does not exist, as with no degrees of freedom.
using Quiet = math::policies::policy<math::policies::domain_error<math::policies::ignore_error>,
                                     math::policies::promote_double<false>>;

template <class Distribution>
double UpperTail(const Distribution& distribution, double statistic) {
  return std::isinf(statistic) ? 0 : cdf(complement(distribution, statistic));
}

}  // namespace

void Infer(const Regression& regression, const Estimates& estimates, v1::Fit& fit) {
  const bool tested = !estimates.variances.empty();
  const auto aliased = [&](int j) { return !estimates.aliased.empty() && estimates.aliased[j]; };
  const auto rank = Size(Filter(Iota(regression.size()), [&](int j) {
    return tested ? !aliased(j) : Rounded(estimates.theta[j]) != 0 || regression.design()[j].term < 0;
  }));
  const double df = std::max(0.0, fit.rows() - rank);
  const double variance = df > 0 ? estimates.residual_squares / df : NAN;
  const math::students_t_distribution<double, Quiet> student(df);
  const double margin = tested && df > 0 ? quantile(student, 0.975) : NAN;

  const Coefficients theta = regression.Uncentred(estimates.theta);
  for (int j = 0; j < regression.size(); ++j) {
    v1::Coefficient& coefficient = *fit.add_coefficients();
    const double estimate = aliased(j) ? NAN : Rounded(theta[j]);
    const double error = tested && !aliased(j) ? std::sqrt(variance * estimates.variances[j]) : NAN;
    coefficient.set_name(regression.design()[j].name);
    *coefficient.mutable_feature() = regression.design()[j].feature;
    coefficient.set_estimate(estimate);
    coefficient.set_std_error(error);
    coefficient.set_t(estimate / error);
    coefficient.set_p(2 * UpperTail(student, std::abs(estimate / error)));
    coefficient.set_low(estimate - margin * error);
    coefficient.set_high(estimate + margin * error);
  }

  const int label = regression.size();
  const double total =
      regression.has_intercept() ? regression.spreads()[label] : Rounded(regression.gram()(label, label));
  const double model_df = rank - regression.has_intercept();
  const double f =
      tested && model_df > 0 ? std::max(0.0, total - estimates.residual_squares) / model_df / variance : NAN;
  fit.set_r_squared(model_df > 0 ? 1 - estimates.residual_squares / total : 0);
  fit.set_adjusted_r_squared(df > 0 ? 1 - (1 - fit.r_squared()) * (fit.rows() - regression.has_intercept()) / df : NAN);
  fit.set_residual_std_error(std::sqrt(variance));
  fit.set_residual_df(df);
  fit.set_model_df(model_df);
  fit.set_f(f);
  fit.set_f_p(UpperTail(math::fisher_f_distribution<double, Quiet>(model_df, df), f));
  fit.set_mean_squared_error(estimates.residual_squares / regression.weight());
}

}  // namespace covey
