#include "tests/support/crowd.h"

#include "client/daemon/join.h"
#include "client/policy/sharing.h"
#include "common/base/parallel.h"
#include "common/base/process.h"
#include "common/base/quoting.h"

namespace covey {
namespace {

bool Leaves(int owner) { return owner % 10 == 9; }

}  // namespace

Crowd::Crowd(int owners) : owners_(owners), files_(owners) {
  AllowManyFiles();
  SetLogLevel("warning");
  const int port = FreePort();
  bench_.Ok(fmt::format("covey-server init --dir hub --address 127.0.0.1:{}", port));
  coordinator_ = bench_.Start("hub", "covey-server run --dir hub");
  Eventually([&] { return IsListening(port); });
  const std::string token = bench_.Ok(fmt::format("covey invite crowd --uses {}", owners));
  InParallel(owners, 2 * Cores(), [&](int owner, int /*thread*/) {
    const auto columns =
        Map(Iota(30), [&](int j) { return fmt::format("noise(i + {}) AS x{}", 100 * (30 * owner + j), j); });
    files_[owner] =
        bench_.Sql(fmt::format("{}.db", owner), "CREATE TABLE t AS SELECT " + Join(columns, ", ") + " FROM n LIMIT 20");
    JoinFederation({token, HomeOf(owner), files_[owner]});
    Policy::Edit(Home(HomeOf(owner)).policy(), [&](Policy& policy) { Share(policy, files_[owner], {"t"}, {}); });
  });
  constexpr int kInAProcess = 50;
  for (int first = 0; first < owners; first += kInAProcess) {
    std::vector<std::string> command = {COVEY_BUILD "/tests/covey_crowd"};
    for (int owner = first; owner < std::min(owners, first + kInAProcess); ++owner) {
      if (!Leaves(owner)) command.push_back(HomeOf(owner));
    }
    daemons_.emplace_back(command, Child::Options{bench_ / "crowd.log"});
  }
}

void Crowd::Gather() {
  leavers_.clear();
  for (const int owner : Filter(Iota(owners_), Leaves)) {
    leavers_.emplace_back(HomeOf(owner),
                          [](const v1::Request& request, auto&&...) { return !request.sum().has_upload(); });
  }
  const Remote remote(bench_ / "hub/admin.toml");
  if (!Eventually(
          [&] { return std::ranges::count_if(remote.Members().members(), &v1::Members::Member::online) == owners_; }))
    Fail("not all owners came online");
}

v1::Fit Crowd::Fit() const {
  Session session({bench_ / "hub/admin.toml"});
  v1::Task task;
  *task.mutable_fit()->mutable_query() =
      ParseQuery({.formula = "x0 ~ .", .from = "t", .quorum = "80%"}, session.ListTables());
  return session.Run(task).fit();
}

double Crowd::SecondsToFetch(const std::string& dashboard_page) const {
  return std::stod(
      bench_.Ok("url=$(covey dashboard); curl -sf --noproxy '*' -o /dev/null -w '%{time_total}' "
                "-H \"Authorization: Bearer ${url#*key=}\" ${url%#*}" +
                ShellWord(dashboard_page)));
}

v1::Fit Crowd::PooledFit() const {
  return FitFiles(Map(Filter(Iota(owners_), std::not_fn(Leaves)), [&](int owner) { return files_[owner]; }),
                  {"x0 ~ .", "t"});
}

}  // namespace covey
