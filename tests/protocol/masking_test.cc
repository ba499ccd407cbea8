// Masked sums, when owners drop out and when the coordinator is curious.
#include "tests/support/live_federation.h"
#include "tests/support/table_top.h"

namespace covey {
namespace {

using Step = v1::SumRequest;

class Masking : public WorkbenchTest {
 protected:
  // The owners are o00, o01 and so on.
  std::vector<Path> Files(int owners, int rows = 30) const {
    return Map(Iota(owners), [&](int o) { return Sql(fmt::format("o{:02}.db", o), SampleTable(o, rows)); });
  }
  std::vector<Path> FilesOf(const v1::Fit& fit) const {
    return Map(fit.owners(), [&](const auto& owner) { return At(owner.name() + ".db"); });
  }
  static bool OpenedSums(const TableTop& table) {
    return std::ranges::any_of(table.transcript,
                               [](const auto& m) { return m.request.sum().has_open_sums() && !m.reply.has_failure(); });
  }

  const QueryText model_{.formula = "y ~ x + g", .from = "t", .quorum = "1"};
};

TEST_F(Masking, F6HugeAndTinySumsAreExactlyTheUnmaskedOnes) {
  const std::vector<Path> files = Files(3);
  for (const Path& file : files)
    Sql(file.filename(), "ALTER TABLE t ADD big REAL; UPDATE t SET big = 1e18 * k, x = 1e-12 * x");
  const v1::Fit fit = TableTop(files).Fit({"y ~ x + big", "t"});
  EXPECT_TRUE(fit.masked());
  ExpectSameFit(fit, FitFiles(files, {"y ~ x + big", "t"}), 0);
}

TEST_F(Masking, F4AnOwnerWithOnlyGapsAddsNoRows) {
  const std::vector<Path> files = Files(3);
  Sql("o02.db", "UPDATE t SET x = NULL");
  ExpectSameFit(TableTop(files).Fit(model_), FitFiles({files[0], files[1]}, model_), 0);
}

TEST_F(Masking, DropoutsAtAnyStepGiveTheSumOverThoseCountedOrAFailure) {
  TableTop table(Files(5));
  for (int step = 0; step < 8; ++step) {
    for (int lost = 1; lost <= 4; ++lost) {
      SCOPED_TRACE(fmt::format("{} lost at step {}", lost, step));
      std::map<std::string, int> steps;
      v1::Fit fit;
      const std::string error = ErrorOf([&] {
        fit = table.Fit(model_, [&](const std::string& owner, v1::Request&) {
          return steps[owner]++ < step || owner[2] - '0' >= lost;
        });
      });
      // Once the roster of five is fixed, at the fourth step, three must stay. Before that, two are enough.
      ASSERT_EQ(error.empty(), lost <= (step < 3 ? 3 : 2)) << error;
      if (!error.empty()) continue;
      EXPECT_EQ(fit.owners_size(), step <= 4 ? 5 - lost : 5);
      ExpectSameFit(fit, FitFiles(FilesOf(fit), model_), 0);
    }
  }
}

TEST_F(Masking, WithoutAQuorumAMissingOwnerIsNamed) {
  TableTop table(Files(3));
  EXPECT_THAT(ErrorOf([&] {
                table.Fit({"y ~ x", "t"}, [](const std::string& owner, v1::Request& r) {
                  return owner != "o01" || !r.sum().has_upload();
                });
              }),
              HasSubstr("o01 is offline"));
  EXPECT_FALSE(OpenedSums(table));
}

TEST_F(Masking, ALargeCohortUsesASparseGraphAndSurvivesDropouts) {
  TableTop table(Files(45, 4));
  const QueryText model{.formula = "y ~ x", .from = "t", .quorum = "80%"};
  const v1::Fit fit = table.Fit(
      model, [](const std::string& owner, v1::Request& r) { return owner[2] != '3' || !r.sum().has_upload(); });
  EXPECT_EQ(fit.owners_size(), 40);
  ExpectSameFit(fit, FitFiles(FilesOf(fit), model), 0);
  for (const auto& message : table.transcript) {
    EXPECT_EQ(message.request.sum().share().neighbours_size(), message.request.sum().has_share() ? 32 : 0);
  }
}

TEST_F(Masking, OneOwnerThatOffersNoEscrowMakesAllAgreeOnEachEdge) {
  TableTop table(Files(5));
  for (const bool offers : {true, false}) {
    const Exchange exchange = table.NewExchange(
        [](const std::string& owner, v1::Request& r) { return owner != "o01" || !r.sum().has_upload(); });
    const v1::Fit fit = table.FitThrough(model_, [&](const Requests& requests) {
      Replies replies = exchange(requests);
      if (!offers && replies["o03"].sum().has_keys()) replies["o03"].mutable_sum()->clear_offers_escrow();
      return replies;
    });
    EXPECT_EQ(fit.owners_size(), 4);
    ExpectSameFit(fit, FitFiles(FilesOf(fit), model_), 0);
    for (const auto& [owner, request, reply] : table.transcript) {
      EXPECT_EQ(request.sum().share().escrow(), offers && request.sum().has_share());
      EXPECT_EQ(reply.sum().escrows_size(), request.sum().share().escrow() ? kParts : 0);
    }
  }
}

TEST_F(Masking, StepsAreChainedOnlyIfAllOwnersKnowHow) {
  TableTop table(Files(5));
  const QueryText numbers{"y ~ x", "t"};
  const auto round_trips = [&](const QueryText& model, bool all_know) {
    const Exchange exchange = table.NewExchange([&](const std::string&, v1::Request& request) {
      EXPECT_TRUE(all_know || !request.has_then());
      return true;
    });
    const v1::Fit fit = table.FitThrough(model, [&](const Requests& requests) {
      Replies replies = exchange(requests);
      if (!all_know && replies["o03"].has_description()) replies["o03"].mutable_description()->clear_chains_steps();
      return replies;
    });
    ExpectSameFit(fit, FitFiles(FilesOf(fit), model), 0);
    return table.transcript.size() / 5;
  };
  EXPECT_EQ(round_trips(numbers, false), 9);
  EXPECT_EQ(round_trips(numbers, true), 7);
  EXPECT_THAT(table.Audit("o01"), HasSubstr("numbers or text\nsent public keys"));
  EXPECT_EQ(round_trips(model_, false), 9);
  EXPECT_EQ(round_trips(model_, true), 8);
}

// Owners that run other versions must derive the same. These are from Python's hmac, by RFC 5869.
TEST(KeySource, GivesHkdfsKeysInAnyOrder) {
  const KeySource source("secret");
  for (int time = 0; time < 2; ++time) {
    EXPECT_EQ(Hex(source.KeyFor("counts")), "7d285ca976a101b8602c06008a232c7d791c8f70a285b947f59468fc89a20478");
    EXPECT_EQ(Hex(source.KeyFor("sums")), "f595b44166073fea9f42fd89345305e0d6f122f842aa43e8f85a391cbab6b576");
  }
}

TEST_F(Masking, AnEscrowOpensOnlyForAnOwnerThatWasNotCountedAndOnlyItsOwnPart) {
  TableTop table(Files(4));
  table.Fit(model_, [](const std::string& owner, v1::Request& r) { return owner != "o01" || !r.sum().has_upload(); });
  std::map<int, v1::SumReply> left;
  std::map<std::pair<int, Part>, std::map<int, std::string>> shares;
  for (const auto& [name, request, reply] : table.transcript) {
    if (request.sum().has_share()) left[name[2] - '0'] = reply.sum();
    if (!request.sum().has_open_counts() && !request.sum().has_open_sums()) continue;
    for (const v1::Parcel& parcel : reply.sum().parcels().parcels())
      shares[{parcel.owner(), request.sum().has_open_sums() ? kSumsPart : kCountsPart}][name[2] - '0'] =
          parcel.content();
  }
  ASSERT_EQ(shares.size(), 4 * kParts);
  for (const auto& [of, revealed] : shares) {
    for (const Part part : {kCountsPart, kSumsPart}) {
      EXPECT_EQ(UnsealEdges(RecoverSecret(revealed), left[of.first].escrows(part)).size(),
                of == std::pair(1, part) ? 4 : 0);
    }
  }
}

TEST_F(Masking, AllMessagesTogetherDoNotUnmaskAnOwner) {
  TableTop table(Files(3));
  std::set<std::string> seen;
  for (int job = 0; job < 2; ++job, table.Restart("o00")) {
    table.Fit(model_);
    std::vector<Fixed> sums;
    std::map<int, std::string> shares;
    for (const auto& [owner, request, reply] : table.transcript) {
      const std::string& upload = reply.sum().upload().sums();
      if (owner == "o00" && !upload.empty()) sums = FixedFromBytes(upload, upload.size() / sizeof(Fixed));
      if (request.sum().has_open_sums()) shares[owner[2] - '0'] = reply.sum().parcels().parcels(0).content();
    }
    // Even with its own mask off, each number fills all 512 bits, and is new after a restart.
    AddMask(sums, RecoverSecret(shares), Sign::kMinus);
    ASSERT_FALSE(sums.empty());
    for (const Fixed& sum : sums) {
      EXPECT_GT(std::abs(sum.ToDouble()), 1e60);
      EXPECT_TRUE(seen.emplace(ToBytes({&sum, 1})).second);
    }
  }
}

class Curious : public Masking {
 protected:
  // Changes one step's requests, and expects the victim to stop the job and to record why.
  void Attempt(Step::StepCase step, const std::function<void(const std::string& owner, Step&)>& change,
               const std::string& reason) {
    const std::string error = ErrorOf([&] {
      table_.Fit(model_, [&](const std::string& owner, v1::Request& request) {
        v1::Request& last = request.has_then() ? *request.mutable_then() : request;
        if (last.sum().step_case() == step) change(owner, *last.mutable_sum());
        return true;
      });
    });
    EXPECT_THAT(error, HasSubstr(reason));
    EXPECT_THAT(table_.Audit("o00"), HasSubstr(reason));
    EXPECT_FALSE(OpenedSums(table_));
  }

  TableTop table_{Files(3)};
};

TEST_F(Curious, CannotAskForBothSharesByConfirmingTwice) {
  Attempt(
      Step::kOpenCounts, [](const std::string&, Step& step) { step.mutable_confirm()->add_counted(0); },
      "twice or out of turn");
}

TEST_F(Curious, CannotGetBothSharesFromOwnersThatItTellsDifferentLists) {
  Attempt(
      Step::kConfirm,
      [](const std::string& owner, Step& step) {
        if (owner == "o01") step.mutable_confirm()->mutable_counted()->RemoveLast();
      },
      "different lists");
}

TEST_F(Curious, CannotReplayARoundEvenAfterARestart) {
  table_.Fit(model_);
  const Step first =
      std::ranges::find_if(table_.transcript, [](const auto& m) { return m.reply.has_sum(); })->request.then().sum();
  table_.Restart("o00");
  Attempt(
      Step::kAdvertise, [&](const std::string&, Step& step) { step = first; }, "replayed");
}

TEST_F(Curious, CannotOpenTheSumsTwice) {
  table_.Fit(model_);
  EXPECT_TRUE(table_.Ask("o00", table_.transcript.back().request).has_failure());
  EXPECT_THAT(table_.Audit("o00"), HasSubstr("twice or out of turn"));
}

TEST_F(Curious, CannotSwapAKey) {
  Attempt(
      Step::kShare,
      [](const std::string&, Step& step) {
        for (auto& [place, keys] : *step.mutable_share()->mutable_neighbours())
          keys.set_masks(1, ExchangeKey(RandomBytes(32)).Public());
      },
      "did not sign these keys");
}

TEST_F(Curious, CannotPassOneOwnersKeysOffAsAnothers) {
  Attempt(
      Step::kShare,
      [](const std::string& owner, Step& step) {
        auto& neighbours = *step.mutable_share()->mutable_neighbours();
        if (owner == "o00") neighbours[1] = v1::RoundKeys(neighbours[2]);
      },
      "did not sign these keys");
}

TEST_F(Curious, CannotAlterACertificate) {
  Attempt(
      Step::kShare,
      [](const std::string&, Step& step) {
        // This byte is in the serial number.
        for (auto& [place, keys] : *step.mutable_share()->mutable_neighbours()) (*keys.mutable_certificate())[20] ^= 1;
      },
      "did not sign these keys");
}

TEST_F(Curious, CannotShrinkTheRoster) {
  Attempt(
      Step::kShare,
      [](const std::string&, Step& step) { step.mutable_share()->mutable_roster()->DeleteSubrange(1, 2); },
      "min_owners");
}

TEST_F(Curious, CannotWithholdTheSharesSoThatNoEdgeIsMasked) {
  Attempt(
      Step::kUpload, [](const std::string&, Step& step) { step.mutable_upload()->Clear(); }, "neighbours dropped out");
}

TEST_F(Curious, CannotCountOneOwnerAlone) {
  Attempt(
      Step::kConfirm, [](const std::string&, Step& step) { step.mutable_confirm()->mutable_counted()->Truncate(1); },
      "min_owners");
}

TEST_F(Curious, CannotAskForAnUnmaskedUpload) {
  // The job stops where the layout is agreed, and no keys are made.
  ErrorOf([&] {
    table_.Fit(model_, [](const std::string&, v1::Request& request) {
      request.clear_then();
      return true;
    });
  });
  ASSERT_TRUE(table_.transcript.back().reply.has_done());
  v1::Request upload;
  upload.mutable_sum()->mutable_upload();
  EXPECT_THAT(table_.Ask("o00", upload).failure().message(),
              AllOf(HasSubstr("masked sum was stopped"), HasSubstr("out of turn")));
  EXPECT_THAT(table_.Audit("o00"), HasSubstr("out of turn"));
  EXPECT_FALSE(OpenedSums(table_));
}

TEST_F(Curious, CannotKeepAStepOutOfTheAuditByChainingIt) {
  const std::string error = ErrorOf([&] {
    table_.Fit(model_, [](const std::string&, v1::Request& request) {
      if (request.sum().has_confirm()) request.mutable_then()->mutable_sum()->mutable_open_counts();
      return true;
    });
  });
  EXPECT_THAT(error, HasSubstr("steps that cannot be chained"));
  EXPECT_THAT(table_.Audit("o00"), HasSubstr("steps that cannot be chained"));
}

TEST_F(Curious, CannotGiveOwnersDifferentJobs) {
  const std::string error = ErrorOf([&] {
    table_.Fit(model_, [](const std::string& owner, v1::Request& request) {
      // The others would then add only zeros.
      if (owner != "o00" && request.has_describe())
        request.mutable_describe()->mutable_query()->mutable_model()->mutable_tables(0)->add_filters();
      return true;
    });
  });
  EXPECT_THAT(error, HasSubstr("did not sign these keys for this round and this job"));
}

TEST_F(Curious, CannotNameAnUnsharedColumn) {
  table_.SetPolicy("columns=t.y,t.x");
  EXPECT_THAT(ErrorOf([&] { table_.Fit({"y ~ k", "t"}); }), HasSubstr("t.k is not shared"));
  EXPECT_THAT(table_.Audit("o00"), HasSubstr("y ~ k from t\nrefused by columns"));
}

}  // namespace
}  // namespace covey
