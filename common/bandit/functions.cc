#include "common/bandit/functions.h"

#include <array>

#include "common/bandit/algebra.h"
#include "common/base/limits.h"
#include "common/numeric/kernels.h"
#include "common/sqlite/function.h"

namespace covey {
namespace {

using algebra::Numbers;

int FeaturesOfPosterior(Numbers posterior) { return static_cast<int>(algebra::HeaderOf(posterior).features); }

algebra::Vectors OneVector(sqlite3_value* values, std::span<const int> indices, int features) {
  const Numbers numbers = ArrayArgument<double>(values);
  const algebra::Vectors x{numbers, indices, static_cast<int>(numbers.size())};
  if (numbers.empty()) Fail("a vector is empty; the bandit has {} features", features);
  algebra::CheckVectors(x, features);
  return x;
}

template <int (*kFeatures)(Numbers), void (*kUpdate)(std::span<double>, const algebra::Vectors&, double, double)>
void Updated(sqlite3_context* context, Arguments arguments) {
  const Numbers before = ArrayArgument<double>(arguments[0]);
  const algebra::Vectors x = OneVector(arguments[1], ArrayArgument<int>(arguments[2]), kFeatures(before));
  const double pulls = NumberArgument(arguments[3]);
  const double reward = NumberArgument(arguments[4]);
  if (pulls < 0 || std::max(pulls, std::abs(reward)) > limits::kReward)
    Fail("a reward or a number of pulls is out of range");
  ResultArray(context, before, before.size(), [&](std::span<double> after) { kUpdate(after, x, pulls, reward); });
}

void Downdated(sqlite3_context* context, Arguments arguments) {
  const Numbers posterior = ArrayArgument<double>(arguments[0]);
  const int features = FeaturesOfPosterior(posterior);
  const algebra::Vectors x = OneVector(arguments[1], ArrayArgument<int>(arguments[2]), features);
  ResultArray(context, {}, kernels::Padded(features),
              [&](std::span<double> u) { algebra::Downdate(posterior, x, NumberArgument(arguments[3]), u.data()); });
}

void Scaled(sqlite3_context* context, Arguments arguments) {
  const Numbers sums = ArrayArgument<double>(arguments[0]);
  const double factor = NumberArgument(arguments[1]);
  const int features = sqlite3_value_int(arguments[2]);
  if (features < (sums.empty() ? 1 : algebra::FeaturesOfSums(sums)) || features > limits::kFeatures) {
    Fail("a bandit has 1 to {} features, and cannot lose any", limits::kFeatures);
  }
  ResultArray(context, sums, algebra::SumsSize(features), [&](std::span<double> scaled) {
    for (double& sum : scaled) sum *= factor;
  });
}

void Solved(sqlite3_context* context, Arguments arguments) {
  const Numbers sums = ArrayArgument<double>(arguments[0]);
  ResultArray(context, {}, algebra::PosteriorSize(algebra::FeaturesOfSums(sums)), [&](std::span<double> posterior) {
    algebra::Solve(sums, NumberArgument(arguments[1]), NumberArgument(arguments[2]), posterior);
  });
}

void Sampled(sqlite3_context* context, Arguments arguments) {
  const Numbers posterior = ArrayArgument<double>(arguments[0]);
  ResultArray(context, posterior, posterior.size(), [&](std::span<double> drawn) {
    algebra::Sample(drawn, sqlite3_value_int64(arguments[1]), NumberArgument(arguments[2]));
  });
}

void Scored(sqlite3_context* context, Arguments arguments) {
  const Numbers posterior = ArrayArgument<double>(arguments[0]);
  const algebra::Vectors x{ArrayArgument<double>(arguments[1]), ArrayArgument<int>(arguments[2]),
                           std::max(1, sqlite3_value_int(arguments[3]))};
  algebra::CheckVectors(x, FeaturesOfPosterior(posterior));
  ResultArray(context, posterior.first(algebra::kHeaderSize), algebra::kHeaderSize + x.values.size() / x.terms * 2,
              [&](std::span<double> scores) { algebra::Score(posterior, x, scores.data() + algebra::kHeaderSize); });
}

void UpperBound(sqlite3_context* context, Arguments arguments) {
  const Numbers posterior = ArrayArgument<double>(arguments[0]);
  std::array<double, 2> score{};
  algebra::ScoreEach(posterior, OneVector(arguments[1], {}, FeaturesOfPosterior(posterior)), score.data());
  sqlite3_result_double(context, score[0] + NumberArgument(arguments[2]) * score[1]);
}

}  // namespace

int RegisterBanditFunctions(sqlite3* connection) {
  int code = SQLITE_OK;
  const auto add = [&](const char* name, int arguments, void (*function)(sqlite3_context*, int, sqlite3_value**)) {
    constexpr int kFlags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
    if (code == SQLITE_OK)
      code = sqlite3_create_function(connection, name, arguments, kFlags, nullptr, function, nullptr, nullptr);
  };
  add("covey_scale", 3, SqlFunction<Scaled>);
  add("covey_add", 5, SqlFunction<Updated<algebra::FeaturesOfSums, algebra::Add>>);
  add("covey_solve", 3, SqlFunction<Solved>);
  add("covey_learn", 5, SqlFunction<Updated<FeaturesOfPosterior, algebra::Learn>>);
  add("covey_downdate", 4, SqlFunction<Downdated>);
  add("covey_sample", 3, SqlFunction<Sampled>);
  add("covey_score", 4, SqlFunction<Scored>);
  add("covey_ucb", 3, SqlFunction<UpperBound>);
  return code;
}

}  // namespace covey
