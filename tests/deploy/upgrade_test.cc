// Stored state from released versions, and peers of other versions.
#include <csignal>

#include "tests/support/live_federation.h"
#include "tests/support/table_top.h"

namespace covey {
namespace {

Path Released(const std::string& file) { return Path(COVEY_SOURCE) / "tests/deploy/0.1.0" / file; }

// That folder has dumps of the state that version 0.1.0 left, without its members, and what it printed of that state.
TEST_F(FederationTest, TheStateOfVersion010OpensWhole) {
  Enrol("a");
  Stop("hub", SIGTERM);
  Ok("mv hub/state.db members.db; rm -f hub/*.db*");
  for (const std::string file : {"hub/state", "hub/bandits", "a/state", "a/bandits"}) {
    Sql(file + ".db", ReadFile(Released(file + ".sql")));
  }
  Sql("hub/state.db", R"(ATTACH 'file:)" + At("members.db").string() + R"(' AS new;
      INSERT INTO main.members SELECT key, name, role, last_seen, version, catalog, revoked_at FROM new.members;
      UPDATE main.jobs SET analyst = (SELECT key FROM main.members WHERE role = 'admin'))");
  Ok("sed -i '/^other_addresses\\|^proxy\\|^invitation/d' hub/*.toml a/identity.toml");
  const auto expect_as_printed = [&](const std::string& command, const char* file) {
    EXPECT_EQ(OkJson(command), Json::parse(ReadFile(Released(file))));
  };

  StartCoordinator();
  expect_as_printed("covey show 1", "fit.json");
  expect_as_printed("covey bandit show shop", "bandit.json");
  expect_as_printed("covey-client bandit show shop --dir a", "device.json");
  EXPECT_EQ(OkJson("covey refit 1")["terms"], OkJson("covey show 1")["terms"]);
  EXPECT_THAT(Refusal("covey show 2"), HasSubstr("may not pick rows"));
  StartOwner("a");
  EXPECT_EQ(OkJson("covey-client audit --dir a")["jobs"][0], Json::parse(ReadFile(Released("audit.json")))["jobs"][0]);
  EXPECT_EQ(OkJson("covey owners")["owners"][0]["warning"], "");

  // The two rewards that the device had not sent join the three that it had.
  SetPolicy("a", "min_owners=1 min_rows=1 max_terms_per_row=10");
  EXPECT_TRUE(Eventually([&] { return OkJson("covey bandit show shop")["pulls"] == 5; }));
}

TEST_F(WorkbenchTest, AnOwnerThatLacksWhatAJobNeedsIsNamed) {
  TableTop table({Sql("old.db", SampleTable(1)), Sql("new.db", SampleTable(2))});
  const auto from_the_future = [](const std::string& owner, v1::Request& request) {
    if (owner == "old" && request.has_describe()) {
      v1::Table& t = *request.mutable_describe()->mutable_query()->mutable_model()->mutable_tables(0);
      t.GetReflection()->MutableUnknownFields(&t)->AddVarint(99, 1);
    }
    return true;
  };
  EXPECT_EQ(ErrorOf([&] {
              table.Fit({"y ~ x", "t"}, from_the_future);
            }),
            "at old: this needs a newer covey-client than " COVEY_VERSION "; upgrade it");
}

}  // namespace
}  // namespace covey
