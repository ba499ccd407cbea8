// Faults of the state: a second process, a full disk, clones and old backups.
#include <sys/resource.h>

#include <csignal>

#include "tests/support/fleet.h"

namespace covey {
namespace {

// While this lives, the process can write to no file.
class FullDisk {
 public:
  explicit FullDisk(const Child& child) : process_(child.pid()) { Limit(0); }
  ~FullDisk() { Limit(RLIM_INFINITY); }

 private:
  void Limit(rlim_t bytes) const {
    const rlimit limit{bytes, RLIM_INFINITY};
    EXPECT_EQ(prlimit(process_, RLIMIT_FSIZE, &limit, nullptr), 0);
  }

  pid_t process_;
};

TEST_F(Fleet, TwoProcessesCannotUseOneFolder) {
  EXPECT_THAT(Refusal("covey-client run --dir a --socket other.sock"), HasSubstr("already runs in a"));
  EXPECT_THAT(Refusal(fmt::format("covey-server run --dir hub --listen 127.0.0.1:{}", FreePort())),
              HasSubstr("already runs in hub"));
  EXPECT_EQ(OkJson(kFit)["rows"], 180);
}

TEST_F(Fleet, AFullDiskFailsTheOperationAndLeavesTheStateWhole) {
  OpenEverySync();
  Ok(kCreateLocal);
  const std::string reward =
      "covey-client bandit reward --dir a " +
      OkJson("covey-client bandit choose shop --dir a")["choices"][0]["decision"].get<std::string>() + " 7";
  {
    const FullDisk full(*processes_["a"]);
    EXPECT_THAT(Refusal(reward), HasSubstr("check the disk"));
    EXPECT_THAT(Refusal(kFit), AllOf(HasSubstr("at a: "), HasSubstr("check the disk")));
  }
  {
    const FullDisk full(*processes_["hub"]);
    EXPECT_EQ(Ok(reward), "Counted.\n");
    for (const char* command : {kFit, "covey invite d", "covey bandit pause shop"})
      EXPECT_THAT(Refusal(command), HasSubstr("check the disk"));
    EXPECT_TRUE(Eventually(
        [&] { return Ok("covey-client audit --dir a").find("open the total of the sums, ") != std::string::npos; }));
  }
  ExpectSynced(1, 7);
  EXPECT_EQ(OkJson(kFit)["rows"], 180);
  EXPECT_EQ(Ok("for file in {hub,a}/*.db; do sqlite3 -readonly $file 'PRAGMA integrity_check'; done"),
            "ok\nok\nok\nok\n");
}

TEST_F(Fleet, ACloneIsRefusedWhileTheOriginalIsOnline) {
  OpenEverySync();
  Ok(kCreateLocal);
  Stop("hub", SIGTERM);
  AwaitLog("a", "Connection refused");
  const double total = PlayAt("a", 4);
  Stop("a", SIGTERM);
  Ok("cp -a a clone");
  StartCoordinator();
  StartOwner("a");
  EXPECT_THAT(Refusal("covey-client run --dir clone"), HasSubstr("this folder is a clone"));
  EXPECT_THAT(OkJson("covey owners")["owners"][0]["warning"].get<std::string>(), HasSubstr("cloned"));
  ExpectSynced(4, total);

  // Alone it is let in, but noticed, and the rewards that both had do not count again.
  Stop("a", SIGTERM);
  const auto clone = Start("clone", "covey-client run --dir clone");
  AwaitLog("hub", "a: it has forgotten its last link");
  AwaitLog("clone", "restored or cloned");
  ExpectSynced(5, total + PlayAt("clone", 1));
}

TEST_F(Fleet, ABanditGoesOnAfterARestoreFromBeforeItGotNewLevels) {
  SetPolicy("bandits=global");
  Ok(std::string(kCreateGlobal) + "; covey-server backup --dir hub copy; covey bandit update shop --levels g=z");
  Stop("hub", SIGKILL);
  Ok("rm -r hub; mv copy hub");
  StartCoordinator();
  Ok(kFit);
  EXPECT_TRUE(OkJson("covey bandit choose shop")["left_out"].empty());
}

TEST_F(Fleet, ABackupFromBetweenTwoFreezesCountsNothingTwice) {
  Ok(kCreateLocal);
  // The default policy refuses these syncs, so the batch stays frozen, and grows.
  double total = PlayAt("a", 2);
  EXPECT_TRUE(Eventually([&] { return Show()["failed_syncs"] > 0; }));
  Stop("hub", SIGTERM);
  total += PlayAt("a", 3);
  Stop("a", SIGTERM);
  OpenEverySync();
  Ok("cp -a a backup");
  StartCoordinator();
  StartOwner("a");
  ExpectSynced(5, total);

  Stop("a", SIGTERM);
  Ok("rm -r a; mv backup a");
  StartOwner("a");
  AwaitLog("a", "restored or cloned");
  ExpectSynced(6, total + PlayAt("a", 1));
}

TEST_F(Fleet, OtherLevelsAfterARestoreAreNotTakenForTheLostOnes) {
  OpenEverySync();
  Ok(std::string(kCreateLocal) + "; covey-server backup --dir hub copy; covey bandit update shop --levels g=y");
  Stop("hub", SIGKILL);
  Ok("rm -r hub; mv copy hub");
  StartCoordinator();
  Ok(kFit);
  EXPECT_THAT(Ok("covey bandit update shop --levels g=z"), HasSubstr("restored from before"));
  EXPECT_TRUE(OkJson("covey-client bandit show shop --dir a")["theta"].contains("g[y]"));
}

}  // namespace
}  // namespace covey
