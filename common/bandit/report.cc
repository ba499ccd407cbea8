#include "common/bandit/report.h"

#include "common/bandit/features.h"
#include "common/base/clock.h"
#include "common/base/json.h"
#include "common/base/process.h"
#include "common/base/quoting.h"
#include "common/base/text.h"

namespace covey {
namespace {

std::string DayName(const v1::BanditReports::Day& day) { return Timestamp(day.day() * 86400).substr(0, 10); }

std::pair<double, double> PullsAndReward(const v1::BanditReports::Report& report) {
  std::pair<double, double> total;
  for (const v1::BanditReports::Day& day : report.days())
    total = {total.first + day.pulls(), total.second + day.reward()};
  return total;
}

}  // namespace

Json BanditJson(const v1::BanditReports::Report& report) {
  const v1::BanditSpec& spec = report.spec();
  const auto [pulls, reward] = PullsAndReward(report);
  Json json = {{"name", spec.name()},
               {"mode", ModeName(spec)},
               {"paused", spec.paused()},
               {"features", spec.formula()},
               {"arms", spec.model().tables(kArmSide).name()},
               {"pulls", JsonCount(std::round(pulls))},
               {"reward", reward},
               {"syncs", report.state().syncs()},
               {"failed_syncs", report.state().failed_syncs()},
               {"last_failure", report.state().last_failure()},
               {"offset", report.state().offset()},
               {"theta", Json::object()},
               {"days", Json::array()},
               {"notes", ToVector(report.notes())}};
  const Features features(spec);
  for (int place = 0; place < report.theta_size(); ++place) json["theta"][features.Name(place)] = report.theta(place);
  for (const v1::BanditReports::Day& day : report.days()) {
    json["days"].push_back(
        {{"day", DayName(day)}, {"pulls", JsonCount(std::round(day.pulls()))}, {"reward", day.reward()}});
  }
  return json;
}

void PrintBandit(const v1::BanditReports::Report& report, bool json) {
  if (json) return PrintJson(BanditJson(report));
  const v1::BanditSpec& spec = report.spec();
  const auto [pulls, reward] = PullsAndReward(report);
  fmt::print("Bandit {}: {} over {}, in {} mode{}\n{} recorded here, with a total reward of {:.6g}\n", spec.name(),
             Printable(spec.formula()), Printable(spec.model().tables(kArmSide).name()), ModeName(spec),
             spec.paused() ? ", paused" : "", Counted(pulls, "pull"), reward);
  if (report.state().syncs() > 0) fmt::print("{}\n", Counted(static_cast<double>(report.state().syncs()), "sync"));
  if (!report.state().last_failure().empty())
    fmt::print("The last sync did not go through, so its rewards wait for a later one: {}\n",
               Printable(report.state().last_failure(), true));
  for (const std::string& note : report.notes()) fmt::print("{}\n", Printable(note, /*keep_line_breaks=*/true));
  if (report.days().empty()) return;

  std::vector<std::vector<std::string>> rows = {{"day (UTC)", "pulls", "mean reward"}};
  for (int d = std::max(0, report.days_size() - 14); d < report.days_size(); ++d) {
    const v1::BanditReports::Day& day = report.days(d);
    rows.push_back({DayName(day), WithCommas(day.pulls()),
                    day.pulls() > 0 ? fmt::format("{:.4g}", day.reward() / day.pulls()) : ""});
  }
  fmt::print("\n{}", Columns(rows, "lrr"));
  rows = {{"feature", spec.per_arm() ? "θ, over all arms" : "θ"}};
  const Features features(spec);
  for (int place = 0; place < report.theta_size(); ++place)
    rows.push_back({features.Name(place), fmt::format("{:.4g}", report.theta(place))});
  fmt::print("\n{}", Columns(rows, "lr"));
  if (spec.centre_rewards())
    fmt::print("θ is for standardised numbers, and rewards above {:.4g}.\n", report.state().offset());
}

void PrintBandits(const v1::BanditReports& reports, bool json) {
  if (json) return PrintJson({{"bandits", Map(reports.reports(), BanditJson)}});
  std::vector<std::vector<std::string>> rows = {{"name", "mode", "state", "pulls", "features"}};
  for (const v1::BanditReports::Report& report : reports.reports()) {
    const v1::BanditSpec& spec = report.spec();
    rows.push_back({spec.name(), ModeName(spec), spec.paused() ? "paused" : "running",
                    WithCommas(PullsAndReward(report).first), spec.formula()});
  }
  fmt::print("{}", Columns(rows, "lllrl"));
}

void PrintChoices(const v1::ChooseReply& reply, bool json) {
  Json choices = Json::array();
  std::vector<std::vector<std::string>> rows = {{"arm", "score", "decision"}};
  for (const v1::ChooseReply::Choice& choice : reply.choices()) {
    const v1::Arm& arm = choice.arm();
    choices.push_back(
        {{"arm", arm.id()}, {"owner", arm.owner()}, {"score", choice.score()}, {"decision", choice.decision()}});
    rows.push_back({arm.id() + (arm.owner().empty() ? "" : " at " + arm.owner()), fmt::format("{:.6g}", choice.score()),
                    choice.decision()});
  }
  if (json) return PrintJson({{"choices", choices}, {"left_out", ToVector(reply.left_out())}});
  fmt::print("{}", Columns(rows, "lrl"));
  if (!reply.left_out().empty()) LogWarning("left out: " + Listing(ToVector(reply.left_out())));
}

}  // namespace covey
