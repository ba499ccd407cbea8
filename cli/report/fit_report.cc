#include "cli/report/fit_report.h"

#include "cli/report/caveats.h"
#include "common/base/csv.h"
#include "common/base/quoting.h"
#include "common/base/text.h"
#include "common/model/model.h"

namespace covey {
namespace {

std::string Figure(double number, int digits) {
  return std::isnan(number) ? "NA" : fmt::format("{:.{}g}", number + 0.0, digits);
}

std::string PValue(double p) { return p < 2.2e-16 ? "<2e-16" : Figure(p, 3); }

std::string Stars(double p) { return p < 0.001 ? "***" : p < 0.01 ? "**" : p < 0.05 ? "*" : p < 0.1 ? "." : ""; }

bool HasTests(const v1::SolveOptions& options) {
  return options.ridge() == 0 && options.lasso() == 0 && options.fm_rank() == 0;
}

std::string CoefficientTable(const v1::Fit& fit) {
  if (!HasTests(fit.options())) {
    std::vector<std::vector<std::string>> rows = {{"", "Estimate", fit.options().fm_rank() > 0 ? "Embedding" : ""}};
    for (const v1::Coefficient& term : fit.coefficients()) {
      rows.push_back({term.name(), Figure(term.estimate(), 6),
                      Join(Map(term.embedding(), [](double v) { return Figure(v, 4); }), " ")});
    }
    return Columns(rows, "lrl");
  }
  std::vector<std::vector<std::string>> rows = {
      {"", "Estimate", "Std. Error", "t value", "Pr(>|t|)", "", "2.5 %", "97.5 %"}};
  for (const v1::Coefficient& term : fit.coefficients()) {
    rows.push_back({term.name(), Figure(term.estimate(), 6), Figure(term.std_error(), 4), Figure(term.t(), 4),
                    PValue(term.p()), Stars(term.p()), Figure(term.low(), 5), Figure(term.high(), 5)});
  }
  return Columns(rows, "lrrrrlrr") + "---\nSignif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1\n";
}

std::string Method(const v1::Fit& fit) {
  const v1::SolveOptions& options = fit.options();
  std::vector<std::string> parts;
  if (options.fm_rank() > 0) parts.push_back(fmt::format("factorisation machine of rank {}", options.fm_rank()));
  if (options.lasso() > 0) parts.push_back("lasso " + Figure(options.lasso(), 6));
  if (options.ridge() > 0) parts.push_back("ridge " + Figure(options.ridge(), 6));
  if (!fit.validation().empty()) {
    const double error = std::ranges::min(Map(fit.validation(), &v1::Fit::Validation::mean_squared_error));
    parts.push_back("chosen by ten-fold cross-validation, with a mean squared error of " + Figure(error, 6));
  }
  if (options.gradient_descent())
    parts.push_back("gradient descent, converged in " + Counted(fit.iterations(), "step"));
  return Join(parts, ", ");
}

}  // namespace

std::string FitText(const v1::Fit& fit) {
  const v1::Query& query = fit.query();
  std::string text = fmt::format("Fit {}: {}\n", fit.id(), Printable(query.formula()));
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("{} {}\n", label, Printable(value));
  };
  add("From:", query.from());
  add("Where:", query.where());
  add("Weights:", query.model().weights().name());
  add("Method:", Method(fit));
  add("Rows:", fmt::format("{} at {}{}", WithCommas(fit.rows()), Counted(fit.owners_size(), "owner"),
                           fit.masked() ? ", added up under masks" : ""));
  text += "\nCoefficients:\n" + CoefficientTable(fit) + "\n";
  if (HasTests(fit.options())) {
    text += fmt::format(
        "Residual standard error: {} on {} degrees of freedom\nMultiple R-squared: {}, Adjusted R-squared: {}\n",
        Figure(fit.residual_std_error(), 4), WithCommas(fit.residual_df()), Figure(fit.r_squared(), 4),
        Figure(fit.adjusted_r_squared(), 4));
    if (fit.model_df() > 0) {
      text += fmt::format("F-statistic: {} on {} and {} DF, p-value: {}\n", Figure(fit.f(), 4),
                          WithCommas(fit.model_df()), WithCommas(fit.residual_df()), PValue(fit.f_p()));
    }
  } else {
    text += fmt::format("Mean squared error: {}, R-squared: {}\n", Figure(fit.mean_squared_error(), 6),
                        Figure(fit.r_squared(), 4));
  }
  const std::vector<std::string> caveats = Caveats(fit);
  if (!caveats.empty()) text += "\nNotes:\n";
  for (const std::string& caveat : caveats) add("-", caveat);
  return text;
}

Json FitJson(const v1::Fit& fit) {
  const v1::Model& model = fit.query().model();
  Json json = {{"id", fit.id()},
               {"formula", fit.query().formula()},
               {"from", fit.query().from()},
               {"where", fit.query().where()},
               {"rows", JsonCount(fit.rows())},
               {"owners", fit.owners_size()},
               {"masked", fit.masked()},
               {"r_squared", fit.r_squared()},
               {"adjusted_r_squared", fit.adjusted_r_squared()},
               {"residual_std_error", fit.residual_std_error()},
               {"residual_df", JsonCount(fit.residual_df())},
               {"model_df", JsonCount(fit.model_df())},
               {"f", fit.f()},
               {"f_p", fit.f_p()},
               {"mean_squared_error", fit.mean_squared_error()},
               {"ridge", fit.options().ridge()},
               {"lasso", fit.options().lasso()},
               {"iterations", fit.iterations()},
               {"terms", Json::array()},
               {"rows_with_gaps", JsonCount(fit.rows_with_gaps())},
               {"gaps", Json::object()},
               {"tables", Json::array()},
               {"bytes_sent", Json::object()},
               {"notes", Caveats(fit)}};
  for (const v1::Coefficient& term : fit.coefficients()) {
    json["terms"].push_back({{"name", term.name()},
                             {"estimate", term.estimate()},
                             {"std_error", term.std_error()},
                             {"t", term.t()},
                             {"p", term.p()},
                             {"low", term.low()},
                             {"high", term.high()}});
    if (!term.embedding().empty()) json["terms"].back()["embedding"] = ToVector(term.embedding());
  }
  for (int c = 0; c < fit.lost_to_column_size(); ++c) {
    if (fit.lost_to_column(c) > 0) json["gaps"][ColumnName(model, c)] = JsonCount(fit.lost_to_column(c));
  }
  for (int t = 0; t < fit.tables_size(); ++t) {
    if (model.tables(t).pooled()) continue;
    json["tables"].push_back({{"name", model.tables(t).alias()},
                              {"rows", JsonCount(fit.tables(t).rows())},
                              {"used", JsonCount(fit.tables(t).used())},
                              {"unmatched", JsonCount(fit.tables(t).unmatched())}});
  }
  for (const v1::Totals::Owner& owner : fit.owners()) json["bytes_sent"][owner.name()] = owner.bytes_sent();
  for (const v1::Fit::Validation& tried : fit.validation()) {
    json["validation"].push_back({{"penalty", tried.penalty()}, {"mean_squared_error", tried.mean_squared_error()}});
  }
  return json;
}

std::string FitCsv(const v1::Fit& fit) {
  std::string text = "term,estimate,std_error,t,p,low,high";
  for (uint32_t k = 1; k <= fit.options().fm_rank(); ++k) text += fmt::format(",v{}", k);
  for (const v1::Coefficient& term : fit.coefficients()) {
    std::vector numbers = {term.estimate(), term.std_error(), term.t(), term.p(), term.low(), term.high()};
    const size_t width = numbers.size() + fit.options().fm_rank();
    Append(numbers, term.embedding());
    numbers.resize(width, NAN);
    text += "\n" + CsvText(term.name()) + "," + Join(Map(numbers, CsvNumber), ",");
  }
  return text + "\n";
}

}  // namespace covey
