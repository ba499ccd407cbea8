#include "tests/fuzz/targets.h"

#include "cli/bandit/arena.h"
#include "client/data/schema.h"
#include "client/import/import.h"
#include "client/policy/sharing.h"
#include "common/base/process.h"
#include "common/link/address.h"
#include "common/link/channel.h"
#include "server/bandit/auction.h"
#include "server/bandit/sync_round.h"
#include "server/round/fit_round.h"
#include "server/solve/fit.h"
#include "tests/support/live_federation.h"
#include "tests/support/table_top.h"

namespace covey {
namespace {

using Inputs = std::vector<std::string>;

// Two owners that allow everything, and one of each kind of conversation with them.
class Stage {
 public:
  static Stage& Get() {
    static Stage stage;
    return stage;
  }

  const Workbench& bench() const { return bench_; }

  static constexpr int kKinds = 3;

  std::unique_ptr<Conversation> Begin(int kind) {
    if (kind == 0) return std::make_unique<FitRound>(query_, catalogs_, FitRound::Options{RandomBytes});
    if (kind == 1)
      return std::make_unique<SyncRound>(ledger_, "local", OwnersIn(catalogs_), RandomBytes(kSecretBytes), 0);
    v1::Request bid;
    bid.mutable_bandit()->set_name("global");
    bid.mutable_bandit()->mutable_bid()->mutable_choose()->set_count(2);
    ledger_.With("global", Durability::kCrash,
                 [&](Bandit& bandit) { *bid.mutable_bandit()->mutable_record() = bandit.Record(); });
    return std::make_unique<Auction>("global", ToAll(OwnersIn(catalogs_), bid), 2, 4, 1);
  }

  // With real owners. Returns all that was said.
  std::vector<TableTop::Message> Hold(int kind, const TableTop::Meddler& meddler = {}) {
    for (const char* owner : {"a", "b"}) {
      Ledger& ledger = table_.seat(owner).device.ledger();
      for (const v1::BanditSpec& spec : ledger.Specs()) ledger.Remove(spec.name());
    }
    Converse(*Begin(kind), table_.NewExchange(meddler));
    return table_.transcript;
  }

  const std::vector<TableTop::Message>& honest(int kind) const { return honest_[kind]; }

 private:
  Stage() : table_({Data("a"), Data("b")}) {
    SetLogLevel("off");
    for (const std::string owner : {"a", "b"}) {
      Policy::Edit(table_.seat(owner).home.policy(),
                   [&](Policy& policy) { ShareOpenly(policy, bench_ / (owner + ".db")); });
      catalogs_[owner] = ReadCatalog(bench_ / (owner + ".db"));
    }
    query_ = table_.Parse(
        {.formula = "y ~ log(k) + x:z + g", .from = "t JOIN d USING (k)", .where = "x < 0.9", .pooled = {"d"}});
    for (const char* mode : {"local", "global"}) {
      ledger_.Create(DefineOnFile({.name = mode, .formula = "~ x + g - 1", .arms = "t", .id = "k", .mode = mode},
                                  bench_ / "a.db"));
    }
    honest_ = Map(Iota(kKinds), [&](int kind) { return Hold(kind); });
  }

  Path Data(const std::string& owner) const {
    return bench_.Sql(owner + ".db", SampleTable(owner[0], 12) + "CREATE TABLE d AS SELECT k, x + y AS z FROM t");
  }

  Workbench bench_;
  TableTop table_;
  Ledger ledger_{":memory:"};

  Catalogs catalogs_;
  v1::Query query_;
  std::vector<std::vector<TableTop::Message>> honest_;
};

// One byte picks the conversation, and one the message in it. The third says whether the rest replaces that message,
// or is merged into it.
struct Forgery {
  explicit Forgery(std::string input) : bytes(std::move(input.append(std::max(0, 3 - Size(input)), '\0'))) {}

  int kind() const { return static_cast<uint8_t>(bytes[0]) % Stage::kKinds; }
  void Apply(int place, google::protobuf::Message& message) const {
    if (place != static_cast<uint8_t>(bytes[1]) % Size(Stage::Get().honest(kind()))) return;
    if (bytes[2] % 2 == 0) message.Clear();
    if (!message.MergeFromString(bytes.substr(3))) Fail("bytes that are no message");
  }

  template <class Message>
  static Inputs Seeds(Message TableTop::Message::*which) {
    Inputs seeds;
    for (int kind = 0; kind < Stage::kKinds; ++kind) {
      for (char place = 0; const TableTop::Message& message : Stage::Get().honest(kind)) {
        const std::string start = {static_cast<char>(kind), place++};
        seeds.push_back(start + '\1');
        seeds.push_back(start + '\0' + (message.*which).SerializeAsString());
      }
    }
    return seeds;
  }

  std::string bytes;
};

void ToAnOwner(const std::string& input) {
  const Forgery forgery(input);
  int place = 0;
  Stage::Get().Hold(forgery.kind(), [&](const std::string&, v1::Request& request) {
    forgery.Apply(place++, request);
    request.clear_sequence();
    return true;
  });
}

// The owners' answers are played back, which the coordinator cannot tell.
void ToTheCoordinator(const std::string& input) {
  const Forgery forgery(input);
  const std::vector<TableTop::Message>& honest = Stage::Get().honest(forgery.kind());
  const auto conversation = Stage::Get().Begin(forgery.kind());
  int place = 0;
  Converse(*conversation, [&](const Requests& requests) {
    Replies replies;
    for (const auto& [owner, request] : requests) {
      if (place == Size(honest)) break;
      replies[owner] = honest[place].reply;
      forgery.Apply(place++, replies[owner]);
    }
    return replies;
  });
  if (auto* round = dynamic_cast<FitRound*>(conversation.get())) {
    const v1::Totals totals = round->TakeTotals();
    Solve(totals, totals.query(), {}, [](const std::string&) {});
  }
}

// The first byte picks the function, and the second where its first blob ends.
void ReadBlobs(const std::string& input) {
  static const auto kDatabase = OpenBandits(":memory:");
  constexpr std::array kCalls = {"covey_scale(?1, 0.5, length(?2))",
                                 "covey_add(?1, ?2, NULL, 1, 1)",
                                 "covey_solve(?1, 1, length(?2))",
                                 "covey_sample(?1, length(?2), 1)",
                                 "covey_learn(?1, ?2, x'00000000', 1, 1)",
                                 "covey_score(?1, covey_scale(NULL, 1, 1), ?2, 3)",
                                 "covey_ucb(?1, ?2, 1)"};
  if (input.size() < 2) return;
  const std::string_view rest = std::string_view(input).substr(2);
  const size_t split = std::min(rest.size(), sizeof(double) * static_cast<uint8_t>(input[1]));
  kDatabase->Run(fmt::format("SELECT {}", kCalls[static_cast<uint8_t>(input[0]) % kCalls.size()]),
                 Blob{rest.substr(0, split)}, Blob{rest.substr(split)});
}

Inputs BlobSeeds() {
  const auto database = OpenBandits(":memory:");
  Statement blobs =
      database->Query("SELECT sums, covey_solve(sums, 1, 0) FROM (SELECT covey_scale(NULL, 1, 1) AS sums)");
  blobs.Step();
  return Map(Iota(7), [&](int call) {
    const std::string blob = blobs.Text(call < 3 ? 0 : 1);
    return std::string{static_cast<char>(call), static_cast<char>(blob.size() / sizeof(double))} + blob +
           std::string(call == 5 ? 24 : 8, '\0');
  });
}

void FitOnStage(const QueryText& text) { FitFiles({Stage::Get().bench() / "a.db"}, text); }

void ReadJoin(const std::string& input) {
  const size_t end = std::min(input.find('\n'), input.size());
  FitOnStage({"y ~ 1", input.substr(0, end), input.substr(std::min(end + 1, input.size()))});
}

void ImportFile(const std::string& input) {
  const Workbench& bench = Stage::Get().bench();
  std::filesystem::remove(bench / "imported.db");
  Import(bench.Write("file.csv", input), bench / "imported.db", {});
}

Inputs TokenSeeds() {
  v1::Token token;
  const Key key = Key::Generate();
  token.set_secret("secret");
  token.set_address("[::1]:7700");
  token.set_authority(Certificate::Issue({"Covey", role::kAuthority, std::chrono::days(1)}, key, nullptr, key).Der());
  return {TokenText(token)};
}

std::function<Inputs()> Given(const Inputs& seeds) {
  return [seeds] { return seeds; };
}

}  // namespace

const std::map<std::string, FuzzTarget>& FuzzTargets() {
  static const std::map<std::string, FuzzTarget> kTargets = {
      {"formula",
       {[](const std::string& input) {
          FitOnStage({input, "t JOIN d USING (k)"});
        },
        Given({"y ~ . - secret - 1", "log(k) ~ (x + z)^2 * factor(g) + I(x / 2 + 1e3)",
               "`y` ~ t.x:d.z + sqrt(abs(x)) + .owner"})}},
      {"join",
       {ReadJoin, Given({"t NATURAL JOIN d\nx > -1 AND g IN ('a', 'b')",
                         "t AS a JOIN \"d\" b ON a.k = b.k JOIN [d] c USING (z)\nNOT (g LIKE 'a%' OR x BETWEEN 0 AND "
                         "0.5) AND c.z IS NOT NULL"})}},
      {"token", {[](const std::string& input) { Address::Parse(ProfileFor(ParseToken(input)).address); }, TokenSeeds}},
      {"blob", {ReadBlobs, BlobSeeds}},
      {"import",
       {ImportFile,
        Given({"a,b,c\n1,\"x,\"\"y\",2024-01-31\n2.5,,2024-02-01\n",
               "Report\r\n\r\nprice;day;share\r\n1.234,50 €;31/01/2024;5%\r\n(7,00 €);01/02/2024;NA\r\n"})}},
      {"request", {ToAnOwner, [] { return Forgery::Seeds(&TableTop::Message::request); }}},
      {"reply", {ToTheCoordinator, [] { return Forgery::Seeds(&TableTop::Message::reply); }}}};
  return kTargets;
}

}  // namespace covey
