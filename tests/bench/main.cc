// The timings that docs/performance.md quotes.
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "client/bandit/sockets.h"
#include "common/base/parallel.h"
#include "common/base/process.h"
#include "tests/support/crowd.h"
#include "tests/support/workbench.h"

namespace covey {
namespace {

// Runs the two in turn, so that drift hits both alike. Returns their medians in milliseconds.
std::pair<double, double> Medians(int runs, const std::function<void()>& first, const std::function<void()>& second) {
  std::array<std::vector<double>, 2> times;
  for (int run = 0; run < 2 * runs; ++run) {
    const auto start = Clock::now();
    (run % 2 == 0 ? first : second)();
    times[run % 2].push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  }
  for (auto& list : times) std::ranges::sort(list);
  return {times[0][runs / 2], times[1][runs / 2]};
}

std::string RandomColumns(int count) {
  return Join(Map(Iota(count), [](int j) { return fmt::format("noise(random()) AS x{}", j); }), ", ");
}

std::string RandomArms(int arms, int features) {
  return fmt::format("CREATE TABLE arms AS SELECT i AS id, {} FROM n LIMIT {}", RandomColumns(features), arms);
}

// The coordinator logs the time from the sharing of secrets to the solution. The keys are made in the step before.
void CostOfMasking(const Workbench& bench) {
  const auto files = Map(Iota(10), [&](int o) {
    return bench.Sql(fmt::format("o{}.db", o), "CREATE TABLE t AS SELECT " + RandomColumns(30) + " FROM n LIMIT 200");
  });
  const Simulation federation(files, {.programs = BuiltPrograms()});
  Session session({federation.profile()});
  v1::Task fit;
  *fit.mutable_fit()->mutable_query() = ParseQuery({"x0 ~ .", "t"}, session.ListTables());
  std::vector<double> sums;
  const auto read_log = [&] {
    const std::string log = ReadFile(federation.profile().parent_path() / "log");
    sums.push_back(std::stod(log.substr(log.rfind(" took ") + 6)));
  };
  const double whole = Medians(
                           41, [&] { session.Run(fit); }, read_log)
                           .first;
  std::ranges::sort(sums);
  fmt::print("A 30-term fit over 10 owners: {:.1f} ms, of which the masked sum and the solve: {:.1f} ms\n", whole,
             sums[sums.size() / 2]);
}

void CostOfACrowd(int owners) {
  Crowd crowd(owners);
  for (const char* which : {"first", "second"}) {
    crowd.Gather();
    const auto start = Clock::now();
    const v1::Fit fit = crowd.Fit();
    const std::chrono::duration<double> took = Clock::now() - start;
    ExpectSameFit(fit, crowd.PooledFit());
    if (testing::Test::HasFailure()) Fail("the crowd's fit is wrong");
    fmt::print("The {} 30-term fit over {} owners, of which {} stay: {:.2f} s, with the coordinator in {:.0f} MB\n",
               which, owners, fit.owners_size(), took.count(), crowd.PeakMegabytes());
  }
  for (const char* page : {"overview.json", "fit.json?id=1", "metrics"})
    fmt::print("The dashboard's {} then takes {:.1f} ms\n", page, 1000 * crowd.SecondsToFetch(page));
}

// A daemon with the bandit b, whose arms are random.
struct LoneDevice {
  LoneDevice(int arms, int features) {
    bench.Sql("arms.db", RandomArms(arms, features));
    bench.Ok("covey-client bandit create b '~ . - 1' --arms arms --reward click --dir device --db arms.db");
    daemon = bench.Start("device", "covey-client run --dir device");
    Eventually([&] { return std::filesystem::exists(bench / "device/command.sock"); });
    request.set_bandit("b");
  }
  Path socket() const { return bench / "device/app.sock"; }

  Workbench bench;
  std::unique_ptr<Child> daemon;
  v1::ChooseRequest request;
};

// Decisions that have expired are dropped, and others are on the disk.
void MemoryOverDecisions() {
  const LoneDevice device(1000, 10);
  const SocketClient client(device.socket());
  for (int decisions = 1; decisions <= 1'000'000; ++decisions) {
    v1::RewardRequest click;
    click.set_decision(client.Choose(device.request).choices(0).decision());
    click.set_reward(1);
    if (decisions % 50 == 0) client.Reward(click);
    if (decisions % 250'000 == 0)
      fmt::print("The daemon after {} decisions: {:.1f} MB\n", decisions,
                 StatusKilobytes(device.daemon->pid(), "VmRSS") / 1024);
  }
}

void CostOfACategory(const Workbench& bench) {
  const Path file = bench.Sql(
      "star.db",
      "CREATE TABLE item AS SELECT i AS k, 'g' || (i % 1000) AS g, " + RandomColumns(10) +
          " FROM n LIMIT 5000; CREATE TABLE sale AS SELECT 1 + abs(random()) % 5000 AS k, noise(random()) AS y, "
          "noise(random()) AS z FROM n, (SELECT 1 FROM n LIMIT 30)");
  const auto fit = [&](const char* formula) {
    return [&file, formula] { FitFiles({file}, {formula, "sale JOIN item USING (k)"}); };
  };
  const auto [with, without] = Medians(7, fit("y ~ . - k"), fit("y ~ . - k - g"));
  fmt::print("3,000,000 rows, with a category of 1,000 levels: {:.0f} ms; without: {:.0f} ms; {:.2f} times\n", with,
             without, with / without);
}

void CostOfChoosing() {
  const LoneDevice device(1682, 30);
  const SocketClient client(device.socket());
  // gRPC itself answers a call that nobody serves.
  const auto empty_call = [&] {
    const grpc::internal::RpcMethod method("/no.Such/Call", grpc::internal::RpcMethod::NORMAL_RPC);
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(2));
    v1::Request::Empty answer;
    const grpc::Status status =
        grpc::internal::BlockingUnaryCall(client.channel().get(), method, &context, v1::Request::Empty(), &answer);
    if (status.error_code() != grpc::StatusCode::UNIMPLEMENTED) Fail("the empty call did not reach the daemon");
  };
  const auto [choose, empty] = Medians(
      5001, [&] { client.Choose(device.request); }, empty_call);
  fmt::print("Choose among 1,682 arms of dimension 30: {:.0f} µs; an empty call: {:.0f} µs; {:.2f} times\n",
             1000 * choose, 1000 * empty, choose / empty);
}

// Each caller has a connection of its own, and rewards every decision or none.
void CostOfManyCallers(const std::string& where, const std::function<std::unique_ptr<BanditClient>()>& connect) {
  constexpr std::chrono::seconds kTime{2};
  for (const bool rewards : {false, true}) {
    for (const int callers : {1, 32}) {
      std::vector<std::vector<double>> waits(callers);
      const auto clients = Map(Iota(callers), [&](int) { return connect(); });
      InParallel(callers, callers, [&, end = Clock::now() + kTime](int caller, int /*thread*/) {
        v1::ChooseRequest request;
        request.set_bandit("b");
        for (auto start = Clock::now(); start < end; start = Clock::now()) {
          v1::RewardRequest click;
          click.set_decision(clients[caller]->Choose(request).choices(0).decision());
          waits[caller].push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
          click.set_reward(1);
          if (rewards) clients[caller]->Reward(click);
        }
      });
      std::vector<double> all;
      for (const std::vector<double>& some : waits) Append(all, some);
      std::ranges::sort(all);
      fmt::print("{} {}, {} rewards: {} decisions a second, 99% of them within {:.1f} ms\n", Counted(callers, "caller"),
                 where, rewards ? "with" : "without", all.size() / kTime.count(), all[all.size() * 99 / 100]);
    }
  }
}

void CostOfManyCallers(const Workbench& bench) {
  const LoneDevice device(1682, 30);
  CostOfManyCallers("on a socket", [&] { return std::make_unique<SocketClient>(device.socket()); });
  const auto files =
      Map(Iota(3), [&](int owner) { return bench.Sql(fmt::format("arms{}.db", owner), RandomArms(1682, 30)); });
  const Simulation federation(files, {.open = true, .programs = BuiltPrograms()});
  bench.Ok("covey bandit create b '~ . - 1' --arms arms --reward click --mode global --like arms0.db --profile " +
           federation.profile().string());
  CostOfManyCallers("at a coordinator of 3 owners", [&] { return std::make_unique<Remote>(federation.profile()); });
}

}  // namespace
}  // namespace covey

// Takes the names of the parts to run; by default, all.
int main(int argc, char** argv) try {
  covey::PrepareProcess("covey_bench");
  const covey::Workbench bench;
  const std::vector<std::string> names(argv + 1, argv + argc);
  const auto wanted = [&](const char* name) { return names.empty() || covey::Contains(names, name); };
  if (wanted("masking")) covey::CostOfMasking(bench);
  if (wanted("category")) covey::CostOfACategory(bench);
  if (wanted("choose")) covey::CostOfChoosing();
  if (wanted("callers")) covey::CostOfManyCallers(bench);
  if (wanted("decisions")) covey::MemoryOverDecisions();
  if (wanted("100-owners")) covey::CostOfACrowd(100);
  if (wanted("1000-owners")) covey::CostOfACrowd(1000);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
