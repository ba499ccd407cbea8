#include "cli/bandit/plot.h"

#include <fmt/core.h>

#include <cmath>
#include <fstream>

namespace covey {
namespace {

// 1, 2 or 5 times a power of ten, such that about five of them reach `high`.
double TickStep(double high) {
  const double power = std::pow(10, std::floor(std::log10(high / 5)));
  return power * (high / power > 25 ? 10 : high / power > 12 ? 5 : high / power > 6 ? 2 : 1);
}

}  // namespace

void WriteRegretPlot(const Path& file, std::span<const double> regret) {
  const auto rounds = static_cast<double>(regret.size() - 1);
  const double highest = regret.back() > 0 ? regret.back() : 1;
  const auto x = [&](double round) { return 70 + 540 * round / rounds; };
  const auto y = [&](double value) { return 350 - 320 * value / highest; };
  std::string svg =
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 400" font-family="sans-serif" font-size="12">
<rect width="640" height="400" fill="white"/>
<text x="340" y="390" text-anchor="middle">round</text>
<text transform="translate(16 190) rotate(-90)" text-anchor="middle">cumulative regret</text>
)svg";
  for (int tick = 0; tick * TickStep(highest) <= highest; ++tick) {
    const double value = tick * TickStep(highest);
    svg += fmt::format(
        R"(<path d="M70 {0:.1f}H610" stroke="#ddd"/><text x="64" y="{0:.1f}" dy="4" text-anchor="end">{1:g}</text>)"
        "\n",
        y(value), value);
  }
  const double step = std::max(1.0, TickStep(rounds));
  for (int tick = 0; tick * step <= rounds; ++tick) {
    svg += fmt::format(R"(<text x="{:.1f}" y="368" text-anchor="middle">{:.0f}</text>)"
                       "\n",
                       x(tick * step), tick * step);
  }
  svg += R"(<polyline fill="none" stroke="#1f6fb2" stroke-width="2" points=")";
  for (int point = 0; point <= 540; ++point) {
    const double round = std::round(rounds * point / 540);
    svg += fmt::format("{:.1f},{:.1f} ", x(round), y(regret[static_cast<size_t>(round)]));
  }
  if (!(std::ofstream(file) << svg << "\"/>\n</svg>\n" << std::flush)) FailOn("write", file);
}

}  // namespace covey
