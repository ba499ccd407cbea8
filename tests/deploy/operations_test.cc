// Running the services: settings, logs, metrics, health, backup, the dashboard and installing.
#include <csignal>
#include <sstream>

#include "common/base/quoting.h"
#include "tests/support/fleet.h"

namespace covey {
namespace {

TEST_F(FederationTest, SettingsComeFromFlagsThenVariablesThenTheFile) {
  Stop("hub", SIGTERM);
  const std::array ports = {FreePort(), FreePort(), FreePort()};
  Write("hub/settings.toml", fmt::format("listen = '127.0.0.1:{}'\nlog_format = 'json'\n", ports[0]));
  const std::string variable = fmt::format("env COVEY_LISTEN=127.0.0.1:{} ", ports[1]);
  const std::string run = "covey-server run --dir hub";
  for (int i = 0; const std::string& command :
                  {run, variable + run, fmt::format("{}{} --listen 127.0.0.1:{}", variable, run, ports[2])}) {
    const auto server = Start("set", command);
    AwaitLog("set", fmt::format("listening on 127.0.0.1:{}", ports[i++]));
  }
  std::istringstream log(Log("set"));
  for (std::string line; std::getline(log, line);) EXPECT_EQ(Json::parse(line)["level"], "info");
}

TEST_F(FederationTest, ABadSettingIsNamed) {
  Enrol("a");
  EXPECT_THAT(Refusal("covey-client run --dir a --ping 0.1s", 2), HasSubstr("--ping"));
  EXPECT_THAT(Refusal("COVEY_THREADS=many covey-client run --dir a"), HasSubstr("COVEY_THREADS"));
  Write("a/settings.toml", "memory = '1MB'\n");
  EXPECT_THAT(Refusal("covey-client run --dir a"), HasSubstr("memory in a/settings.toml"));
  Write("a/settings.toml", "threads = 2\nthread = 2\n");
  EXPECT_THAT(Refusal("covey-client run --dir a"), HasSubstr("unknown key thread; did you mean threads?"));
}

TEST_F(TwoOwners, MetricsCountAndNameNothing) {
  Ok(kFit);
  Refusal("covey fit 'y ~ x' --from t --where 'k > 1'");
  const std::string metrics = Ok("url=$(covey dashboard); curl -sf --noproxy '*' ${url%#*}metrics");
  EXPECT_THAT(metrics,
              AllOf(HasSubstr("covey_owners{state=\"online\"} 2\n"), HasSubstr("covey_jobs_total{state=\"done\"} 1\n"),
                    HasSubstr("covey_jobs_total{state=\"failed\"} 1\n"), Not(HasSubstr("admin"))));
}

TEST_F(FederationTest, HealthAndReflectionAnswer) {
  Write("ask.py", R"(
import grpc, tomllib
profile = tomllib.load(open("hub/admin.toml", "rb"))
channel = grpc.secure_channel(profile["address"], grpc.ssl_channel_credentials(profile["authority"].encode()))
print(channel.unary_unary("/grpc.health.v1.Health/Check")(b"").hex())
reflect = channel.stream_stream("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo")
print(*reflect(iter([b"\x3a\x00", b"\x22\x10covey.v1.Bandits"])))
)");
  EXPECT_THAT(Ok("/usr/bin/python3 ask.py"),
              AllOf(testing::StartsWith("0801\n"), HasSubstr("covey.v1.Analyst"), HasSubstr("ChooseRequest")));
}

TEST_F(Fleet, ABackupOfARunningCoordinatorRestores) {
  OpenEverySync();
  Ok(kCreateLocal);
  const double backed_up = PlayAt("a", 5);
  ExpectSynced(5, backed_up);
  const Json fit = OkJson(kFit);
  Ok("covey-server backup --dir hub copy/");
  EXPECT_EQ(Ok("find copy -perm /077"), "");
  EXPECT_THAT(Refusal("covey-server backup --dir hub copy"), HasSubstr("exists"));

  // What is synced after the backup goes with the disk. What is not yet synced counts once.
  Stop("a", SIGTERM);
  StartOwner("a");
  ExpectSynced(8, backed_up + PlayAt("a", 3));
  Stop("a", SIGTERM);
  StartOwner("a");
  Stop("hub", SIGKILL);
  const double unsent = PlayAt("b", 2);
  Ok("rm -r hub; mv copy hub");
  StartCoordinator();
  AwaitLog("hub", "this folder was restored from a backup");
  AwaitLog("hub", "a: it remembers a link that the coordinator does not");
  EXPECT_EQ(OkJson("covey show " + fit["id"].get<std::string>()), fit);
  EXPECT_EQ(OkJson(kFit)["terms"], fit["terms"]);
  ExpectSynced(8, backed_up + unsent + PlayAt("a", 1));
}

TEST_F(Fleet, TheDashboardShowsAllAsText) {
  OpenEverySync();
  const std::string column = "<img src=x onerror=document.title=1>";
  for (const std::string owner : {"a", "b", "c"}) {
    Sql(owner + ".db", "ALTER TABLE t RENAME x TO " + SqlName(column));
    Ok("covey-client share t --add-columns " + ShellWord(column) + " --dir " + owner);
  }
  // No invitation can give such a name.
  Sql("hub/state.db",
      "INSERT INTO members (key, name, role, last_seen) VALUES (x'01', '<script>alert(1)</script>', 'owner', 0)");
  Ok(
      fmt::format("covey fit 'y ~ `{0}` + g' --from t --solver gd; covey bandit create shop '~ `{0}`' --arms t --id k "
                  "--reward value --mode local --sync-every 0.2s",
                  column));
  ExpectSynced(20, PlayAt("a", 20));
  SetPolicy("approval=manual");
  Ok("covey fit 'y ~ g' --from t --detach; covey login $(covey invite ana --analyst) --profile ana.toml");
  Ok("/usr/bin/python3 " COVEY_SOURCE "/tests/deploy/dashboard_test.py");
}

TEST_F(WorkbenchTest, WhatIsInstalledRunsAnywhere) {
  Ok("cmake --install " COVEY_BUILD " --prefix $PWD/usr");
  EXPECT_THAT(Ok("PATH=$PWD/usr/bin:/usr/bin:/bin covey demo"), HasSubstr("600,000 rows"));
  EXPECT_THAT(Ok("zcat usr/share/man/man1/covey-client.1.gz"),
              AllOf(HasSubstr("covey\\-client bandit create"), HasSubstr("\\-\\-encoding")));
  EXPECT_EQ(Ok("source usr/share/bash-completion/completions/covey; COMP_WORDS=(covey bandit create --half); "
               "COMP_CWORD=3; _covey covey; echo ${COMPREPLY[*]}"),
            "--half-life\n");
  EXPECT_THAT(ReadFile(At("usr/lib/systemd/system/covey-server.service")), HasSubstr("ProtectSystem=strict"));
}

}  // namespace
}  // namespace covey
