#include "cli/demo/demo.h"

#include "cli/bandit/arena.h"
#include "cli/session/session.h"
#include "client/data/home.h"
#include "client/policy/policy.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/language/query.h"
#include "sql/demo.h"

namespace covey {
namespace {

constexpr int kItems = 200;  // At each shop.
constexpr int kDays = 365;
constexpr int kSales = 200'000;
constexpr int kRounds = 400;

const std::map<std::string, double>& Truth() {
  static const std::map<std::string, double> kTruth = {{"(Intercept)", 20},  {"price", -0.8},
                                                       {"rating", 2},        {"temperature", 0.3},
                                                       {"floor_area", 0.01}, {"section[garden]", 4}};
  return kTruth;
}

// Returns how well each of the shop's items sells, by its id.
std::map<std::string, double> MakeShop(const Path& file, int shop) {
  std::mt19937_64 random(shop);
  const auto between = [&](double low, double high) {
    return std::round(100 * std::uniform_real_distribution(low, high)(random)) / 100;
  };
  Database database(file, Database::Access::kWrite);
  Transaction transaction(database);
  database.Execute(std::string(sql::demo::kSchema.text));
  std::vector<double> of_item;
  std::vector<double> of_day;
  std::vector<double> of_branch;
  std::map<std::string, double> appeal;
  for (int item = 0; item < kItems; ++item) {
    const double price = between(1, 20);
    const double rating = between(1, 5);
    database.Run(sql::demo::kAddItem, shop * kItems + item, price, rating, item % 2 == 0 ? "food" : "garden");
    of_item.push_back(Truth().at("(Intercept)") + Truth().at("price") * price + Truth().at("rating") * rating +
                      Truth().at("section[garden]") * (item % 2));
    appeal[std::to_string(shop * kItems + item)] = of_item.back();
  }
  for (int day = 0; day < kDays; ++day) {
    const double temperature = between(-5, 30);
    database.Run(sql::demo::kAddDay, day, temperature);
    of_day.push_back(Truth().at("temperature") * temperature);
  }
  for (int branch = 0; branch < 12; ++branch) {
    const double area = between(100, 900);
    database.Run(sql::demo::kAddBranch, branch, area);
    of_branch.push_back(Truth().at("floor_area") * area);
  }
  for (int sale = 0; sale < kSales; ++sale) {
    const size_t item = random() % of_item.size();
    const size_t day = random() % of_day.size();
    const size_t branch = random() % of_branch.size();
    database.Run(sql::demo::kAddSale, shop * size_t{kItems} + item, day, branch,
                 of_item[item] + of_day[day] + of_branch[branch] + between(-5, 5));
  }
  transaction.Commit();
  return appeal;
}

void ShowFit(const Simulation& shops) {
  const QueryText text{.formula = "units ~ price + rating + temperature + floor_area + section",
                       .from = "sales JOIN items USING (item) JOIN days USING (day) JOIN branches USING (branch)"};
  fmt::print("\n$ covey fit \"{}\" \\\n    --from \"{}\"\n\n", text.formula, text.from);
  const auto start = Clock::now();
  Session session({shops.profile()});
  v1::Task task;
  *task.mutable_fit()->mutable_query() = ParseQuery(text, session.ListTables());
  const v1::Fit fit = session.Run(task).fit();
  const std::chrono::duration<double> took = Clock::now() - start;

  std::vector<std::vector<std::string>> rows = {{"", "estimate", "std. error", "truth"}};
  for (const v1::Coefficient& term : fit.coefficients()) {
    rows.push_back({"  " + term.name(), fmt::format("{:.4f}", term.estimate()), fmt::format("{:.4f}", term.std_error()),
                    fmt::format("{:.4f}", Truth().at(term.name()))});
  }
  const auto sent = Map(fit.owners(), [](const auto& owner) {
    return fmt::format("{} from {}", WithCommas(static_cast<double>(owner.bytes_sent())), owner.name());
  });
  fmt::print(
      "{}\nThe join would have had {}, or {:.0f} MB of numbers. Nobody built it, and the fit took {:.2f} s.\nBytes "
      "that left, with every sum masked: {}.\n",
      Columns(rows, "lrrr"), Counted(fit.rows(), "row"), fit.rows() * fit.coefficients_size() * sizeof(double) / 1e6,
      took.count(), Join(sent, ", "));
}

void ShowBandit(const Simulation& shops, const Path& file, const std::map<std::string, double>& appeal) {
  for (int shop = 0; shop < Size(shops.owners()); ++shop) {
    Policy::Edit(Home(shops.home(shop)).policy(), [](Policy& policy) { policy.bandits = "global"; });
  }
  const BanditText text{.name = "window",
                        .formula = "~ price + rating + section",
                        .arms = "items",
                        .id = "item",
                        .mode = "global",
                        .seed = 1};
  fmt::print("\n$ covey bandit create {} \"{}\" --arms items --id item --mode global --reward value\n\n", text.name,
             text.formula);
  std::mt19937_64 random(1);
  double late = 0;
  PlayAcross(DefineOnFile(text, file), shops, kRounds, [&](int round, const std::string& item) {
    if (round >= kRounds - 100) late += appeal.at(item) / 100;
    return appeal.at(item) + std::normal_distribution(0.0, 3.0)(random);
  });
  const auto means = Map(appeal, [](const auto& item) { return item.second; });
  fmt::print(
      "The bandit chose {} times among the {} items of all shops. Its last 100 choices sell {:.1f} units on "
      "average;\nthe best "
      "item sells {:.1f}, and one picked at random {:.1f}.\n",
      kRounds, means.size(), late, std::ranges::max(means), std::reduce(means.begin(), means.end()) / Size(means));
}

std::vector<Path> ShopFiles(const Path& folder) {
  return {folder / "north.db", folder / "south.db", folder / "west.db"};
}

std::map<std::string, double> MakeShops(const std::vector<Path>& files) {
  std::map<std::string, double> appeal;
  for (int shop = 0; shop < Size(files); ++shop) appeal.merge(MakeShop(files[shop], shop));
  return appeal;
}

}  // namespace

void WriteShops(const Path& folder) {
  for (const Path& file : ShopFiles(folder)) {
    if (std::filesystem::exists(file)) Fail("{} exists; choose another folder", file.string());
  }
  MakePrivateFolder(folder);
  MakeShops(ShopFiles(folder));
}

void WriteShop(const Path& file, int shop) {
  if (std::filesystem::exists(file)) Fail("{} exists; choose another file", file.string());
  MakeShop(file, shop);
}

void RunDemo() {
  const TemporaryFolder folder;
  const std::vector<Path> files = ShopFiles(folder.path());
  const std::map<std::string, double> appeal = MakeShops(files);
  const Simulation shops(files, {});
  fmt::print("Three made-up shops each keep {} in a SQLite file, and run a daemon that dials one coordinator.\n",
             Counted(kSales, "sale"));
  ShowFit(shops);
  ShowBandit(shops, files[0], appeal);
}

}  // namespace covey
