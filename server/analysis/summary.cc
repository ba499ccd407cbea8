#include "server/analysis/summary.h"

#include "common/model/counts.h"

namespace covey {
namespace {

constexpr int kColumn = 1;  // The factor after the label.
constexpr int kNoLevel = -1;

class Opened {
 public:
  explicit Opened(const v1::Totals& totals)
      : layout_(totals.query().model(), totals.levels()),
        counts_(layout_, totals.counts()),
        sums_(counts_.rows > 0 ? FixedFromBytes(totals.sums(), layout_.size()) : std::vector<Fixed>(layout_.size())) {}

  const Layout& layout() const { return layout_; }
  const Counts& counts() const { return counts_; }

  Indices Levels(int factor) const {
    return layout_.model().factors(factor).category() ? counts_.LevelsWithRows(layout_, factor) : Indices{kNoLevel};
  }

  // The product of these factors, which ascend, each at its level if it is a category.
  Regressor Column(const std::map<int, int>& levels) const {
    const std::optional<int> block =
        layout_.basis().Find(layout_.model(), Map(levels, [](const auto& entry) { return entry.first; }));
    ExpectOfPeer(block.has_value(), "a summary of the wrong shape");
    return {*block, Filter(Map(levels, [](const auto& entry) { return entry.second; }),
                           [](int level) { return level != kNoLevel; })};
  }
  const Fixed& Sum(const Regressor& a, const Regressor& b) const { return layout_.Entry(sums_, a, b); }

 private:
  Layout layout_;
  Counts counts_;
  std::vector<Fixed> sums_;
};

v1::SummaryRow Describe(const Opened& opened, std::map<int, int> group, int level, double rows) {
  const Regressor within = opened.Column(group);
  group[kColumn] = level;
  const Regressor column = opened.Column(group);
  const Fixed& count = opened.Sum(within, within);
  const Fixed& sum = opened.Sum(within, column);
  const double n = std::round(count.ToDouble());

  v1::SummaryRow row;
  row.set_column(opened.layout().model().factors(kColumn).name());
  row.set_missing(rows - n);
  row.set_count(level == kNoLevel ? n : std::round(sum.ToDouble()));
  row.set_sum(level == kNoLevel ? sum.ToDouble() : NAN);
  row.set_mean(row.sum() / n);
  row.set_std_dev(NAN);
  if (level != kNoLevel) row.set_level(opened.layout().LevelName(kColumn, level));
  if (level != kNoLevel || n < 2) return row;
  // Σ(x − m) and Σ(x − m)², exactly.
  Fixed deviations = sum;
  deviations -= count * row.mean();
  Fixed squares = opened.Sum(column, column);
  (squares -= sum * row.mean()) -= deviations * row.mean();
  row.set_std_dev(std::sqrt(std::max(0.0, squares.ToDouble() - std::pow(deviations.ToDouble(), 2) / n) / (n - 1)));
  return row;
}

}  // namespace

std::vector<v1::SummaryRow> Summarise(const v1::Totals& column, const std::optional<v1::Totals>& groups) {
  const Opened opened(column);
  const int by = opened.layout().model().factors_size() - 1;
  ExpectOfPeer(by == kColumn + groups.has_value(), "a summary of the wrong shape");
  std::vector<v1::SummaryRow> rows;
  if (!groups) {
    for (const int level : opened.Levels(kColumn)) {
      rows.push_back(Describe(opened, {}, level, opened.counts().rows + opened.counts().rows_with_gaps));
    }
    return rows;
  }
  // A group's rows, with or without a gap in the column.
  const Opened all(*groups);
  std::map<std::string, double> sizes;
  for (const int group : all.Levels(kColumn)) {
    const Regressor within = all.Column({{kColumn, group}});
    sizes[all.layout().LevelName(kColumn, group)] = std::round(all.Sum(within, within).ToDouble());
  }
  // Under --lump the two jobs may merge different levels, and then a group's size is not known.
  const bool same_groups = Size(opened.Levels(by)) == Size(sizes) || !column.query().lump();
  // Nor is it under --quorum, if they had different owners.
  const bool same_owners =
      Map(column.owners(), &v1::Totals::Owner::name) == Map(groups->owners(), &v1::Totals::Owner::name);
  for (const int group : opened.Levels(by)) {
    const std::string name = opened.layout().LevelName(by, group);
    for (const int level : opened.Levels(kColumn)) {
      const bool known = same_owners && sizes.contains(name) && (same_groups || group != opened.layout().Other(by));
      v1::SummaryRow row = Describe(opened, {{by, group}}, level, known ? sizes[name] : NAN);
      row.set_group(name);
      if (row.count() > 0) rows.push_back(std::move(row));
    }
  }
  if (all.counts().rows_with_gaps > 0) {
    v1::SummaryRow& ungrouped = rows.emplace_back();
    ungrouped.set_column(opened.layout().model().factors(kColumn).name());
    ungrouped.set_group("(missing)");
    ungrouped.set_missing(all.counts().rows_with_gaps);
    ungrouped.set_mean(NAN);
    ungrouped.set_std_dev(NAN);
  }
  return rows;
}

}  // namespace covey
