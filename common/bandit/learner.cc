#include "common/bandit/learner.h"

#include <atomic>
#include <bit>
#include <cstring>

#include "common/bandit/functions.h"
#include "common/base/ranges.h"
#include "sql/bandit.h"

namespace covey {
namespace {

namespace statements = sql::bandit;

// Sherman-Morrison's rounding errors are cleared after this many updates.
constexpr uint64_t kSolveEvery = 1024;
constexpr size_t kOwnBytes = 16 << 20;

uint64_t NewGeneration() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

void AppendNumbers(std::vector<double>& numbers, std::string_view bytes) {
  const size_t before = numbers.size();
  numbers.resize(before + bytes.size() / sizeof(double));
  if (numbers.size() > before) std::memcpy(&numbers[before], bytes.data(), (numbers.size() - before) * sizeof(double));
}

}  // namespace

std::unique_ptr<Database> OpenBandits(const Path& file) {
  // With pages of this size, A⁻¹ of 40 features stays within one.
  auto database = OpenState(file, std::array{statements::kVersion1, statements::kVersion2}, 16384);
  database->Check(RegisterBanditFunctions(database->handle()));
  return database;
}

algebra::Vectors VectorOf(const v1::Pull& pull) {
  return {std::span(pull.values().data(), pull.values_size()), std::span(pull.indices().data(), pull.indices_size()),
          pull.values_size()};
}

Learner::Learner(Database& database, int64_t bandit, const v1::BanditSpec& spec, v1::BanditState& state, int features)
    : database_(database),
      bandit_(bandit),
      spec_(spec),
      state_(state),
      features_(features),
      generation_(NewGeneration()) {}

algebra::Header Learner::Score(const algebra::Vectors& x, std::vector<double>& scores,
                               const std::optional<Draw>& draw) {
  const Blob values = AsBlob(x.values);
  const Blob indices = AsBlob(x.indices);
  Statement row =
      draw ? database_.Query(statements::kScoreSample, bandit_, values, indices, x.terms, draw->seed, draw->noise)
           : database_.Query(statements::kScore, bandit_, values, indices, x.terms);
  algebra::Header header{};
  if (row.Step()) {
    std::memcpy(&header, row.Bytes(0).data(), sizeof(header));
    AppendNumbers(scores, row.Bytes(0).substr(sizeof(header)));
  }
  return header;
}

std::vector<double> Learner::Posterior(const std::string& learner) {
  std::vector<double> posterior;
  if (Statement row = database_.Query(statements::kPosterior, bandit_, learner); row.Step())
    AppendNumbers(posterior, row.Bytes(0));
  return posterior;
}

void Learner::ScoreOwn(const std::string& learner, const algebra::Vectors& x, std::vector<double>& scores) {
  auto own = own_.find(learner);
  if (own == own_.end()) {
    if (own_.size() * (algebra::PosteriorSize(features_) + 16) * sizeof(double) > kOwnBytes) own_.clear();
    own = own_.emplace(learner, Posterior(learner)).first;
  }
  if (own->second.empty()) {
    // An arm that has never been pulled has θ = 0 and A = γI.
    const double squares = std::inner_product(x.values.begin(), x.values.end(), x.values.begin(), 0.0);
    scores.insert(scores.end(), {state_.offset(), std::sqrt(squares / spec_.ridge())});
    return;
  }
  scores.resize(scores.size() + 2);
  algebra::ScoreEach(own->second, x, &scores.end()[-2]);
}

algebra::Header Learner::Header() {
  std::vector<double> none;
  return Score({{}, {}, 1}, none);
}

std::vector<double> Learner::Theta() {
  std::vector<double> theta;
  if (Statement row = database_.Query(statements::kPosterior, bandit_, ""); row.Step())
    AppendNumbers(theta, row.Bytes(0).substr(sizeof(algebra::Header), features_ * sizeof(double)));
  return theta;
}

void Learner::Update(const std::string& learner, const v1::Pull& pull) {
  own_.erase(learner);
  const algebra::Vectors x = VectorOf(pull);
  const auto add = [&] {
    return database_.Run(statements::kAddPull, bandit_, learner, AsBlob(x.values), AsBlob(x.indices), pull.pulls(),
                         pull.reward(), +kAll);
  };
  if (add() == 0) {
    const std::vector<double> nothing(algebra::SumsSize(features_));
    Put(kAll, nothing, learner);
    database_.Run(statements::kStartLearner, bandit_, learner, AsBlob<double>(nothing), spec_.ridge(), state_.offset());
    add();
  }
  database_.Run(statements::kShermanMorrison, bandit_, learner, AsBlob(x.values), AsBlob(x.indices), pull.pulls(),
                pull.reward());
}

void Learner::Learn(const v1::Pull& pull, bool also_unsent) {
  Update("", pull);
  if (spec_.per_arm()) {
    ExpectOfPeer(!pull.learner().empty(), "a pull of no arm");
    Update(pull.learner(), pull);
    database_.Run(statements::kMarkDrifting, bandit_, pull.learner());
  }
  if (also_unsent) {
    const algebra::Vectors x = VectorOf(pull);
    database_.Run(statements::kAddPull, bandit_, "", AsBlob(x.values), AsBlob(x.indices), pull.pulls(), pull.reward(),
                  +kUnsent);
  }
  state_.set_updates(state_.updates() + 1);
  // The mean reward moves fast at first.
  if (state_.updates() % kSolveEvery == 0 || (spec_.centre_rewards() && std::has_single_bit(state_.updates()))) {
    Refresh(/*recentre=*/true);
  }
}

void Learner::Refresh(bool recentre) {
  if (recentre && spec_.centre_rewards()) {
    const std::vector<double> sums = Sums(kAll);
    if (sums[0] > 1e-9) state_.set_offset(sums[algebra::SumsEntry(1, 0)] / sums[0]);
  }
  database_.Run(statements::kSolve, bandit_, spec_.ridge(), state_.offset());
  database_.Run(statements::kClearDrifting, bandit_);
  generation_ = NewGeneration();
  own_.clear();
}

void Learner::Restart(bool recentre) {
  database_.Run(statements::kClearPosteriors, bandit_);
  database_.Run(statements::kMarkAllDrifting, bandit_);
  Refresh(recentre);
}

std::vector<double> Learner::Sums(Share share) {
  std::vector<double> sums;
  if (Statement row = database_.Query(statements::kSums, bandit_, +share); row.Step())
    AppendNumbers(sums, row.Bytes(0));
  sums.resize(algebra::SumsSize(features_));
  return sums;
}

void Learner::Put(Share share, algebra::Numbers sums, const std::string& learner) {
  database_.Run(statements::kPutSums, bandit_, +share, learner, AsBlob(sums));
}

void Learner::CopyTo(v1::BanditRecord& record) {
  for (Statement row = database_.Query(statements::kAllSums, bandit_); row.Step();) {
    v1::BanditRecord::Sums& sums = *record.add_sums();
    sums.set_learner(row.Text(0));
    sums.set_sums(row.Text(1));
  }
}

void Learner::CopyFrom(const v1::BanditRecord& record) {
  database_.Run(statements::kClearSums, bandit_, false);
  Put(kAll, Sums(kAll));
  for (const v1::BanditRecord::Sums& sums : record.sums()) {
    ExpectOfPeer(sums.sums().size() == algebra::SumsSize(features_) * sizeof(double), "sums of the wrong size");
    database_.Run(statements::kPutSums, bandit_, +kAll, sums.learner(), Blob{sums.sums()});
  }
}

void Learner::Scale(double factor) { database_.Run(statements::kScaleSums, bandit_, factor, features_); }

void Learner::Erase() {
  database_.Run(statements::kClearSums, bandit_, true);
  database_.Run(statements::kClearPosteriors, bandit_);
  database_.Run(statements::kClearDrifting, bandit_);
}

}  // namespace covey
