#include "client/job/fit_job.h"

#include "client/policy/rules.h"
#include "common/base/limits.h"
#include "common/base/names.h"
#include "common/base/resources.h"
#include "common/model/model.h"

namespace covey {

FitJob::FitJob(Shard::Options options, std::optional<Custody> custody)
    : options_(std::move(options)), custody_(std::move(custody)) {
  if (!custody_) return;
  options_.tally_flags = true;
  options_.access.may_read = std::bind_front(&FitJob::MayRead, this);
}

v1::Reply FitJob::Answer(const v1::Request& request) {
  const Stage stage = std::exchange(stage_, Stage::kOver);
  const auto advance = [&](std::initializer_list<Stage> from, Stage to) {
    if (!Contains(from, stage)) Fail("a step of the job came twice or out of turn; run the job again");
    return to;
  };
  const auto turn = request.has_pool() || request.has_compute() ? TurnAtCores() : std::unique_lock<std::mutex>();
  if (custody_) policy_ = custody_->policy();
  Stage next = Stage::kOver;
  v1::Reply reply;
  switch (request.step_case()) {
    case v1::Request::kDescribe:
      next = advance({Stage::kNew}, Stage::kDescribed);
      analyst_ = request.analyst();
      *reply.mutable_description() = Describe(request.describe());
      break;
    case v1::Request::kExplain:
      next = advance({Stage::kDescribed}, Stage::kOver);
      Resolve(request.explain());
      *reply.mutable_explanation() = shard_->Explain();
      break;
    case v1::Request::kPool:
      next = advance({Stage::kDescribed}, Stage::kDescribed);
      Resolve(request.pool());
      *reply.mutable_pooled() = shard_->Pool();
      break;
    case v1::Request::kCompute:
      next = advance({Stage::kDescribed}, Stage::kComputed);
      Resolve(request.compute().resolve());
      shard_->Compute(query_.engine(), request.compute().pooled());
      *reply.mutable_levels() = shard_->Levels(policy_ ? policy_->min_level_rows : 0);
      break;
    case v1::Request::kAgree:
      next = advance({Stage::kComputed, Stage::kAgreed}, Stage::kAgreed);
      Agree(request.agree());
      reply.mutable_done();
      break;
    case v1::Request::kSum:
      next = advance({Stage::kAgreed}, request.sum().has_open_sums() ? Stage::kOver : Stage::kAgreed);
      *reply.mutable_sum() = Sum(request.sum());
      break;
    default:
      ExpectOfPeer(false, "an unknown step");
  }
  stage_ = next;
  return reply;
}

// Rowids split a scan over the cores. SQLite reports them as the column ROWID, so they are free to read only while the
// model cannot mean them, or a real column of that name.
bool FitJob::MayRead(std::string_view table, std::string_view column) const {
  const v1::Model& model = query_.model();
  const auto may_be_rowid = [&](const v1::Column& named) {
    return SameName(model.tables(named.table()).name(), table) &&
           HasName(std::vector<std::string>{"rowid", "oid", "_rowid_"}, named.name());
  };
  if (column == "ROWID" && std::ranges::none_of(model.columns(), may_be_rowid)) return policy_->tables.Has(table);
  return policy_->Shares(table, column);
}

void FitJob::Enforce(const v1::Model& model) const {
  if (!policy_) return;
  Verdict verdict(*policy_);
  verdict.OnAnalyst(analyst_);
  verdict.OnQuery(query_, model, held_);
  verdict.Enforce();
}

v1::Reply::Description FitJob::Describe(const v1::Request::Describe& request) {
  query_ = request.query();
  held_ = ToVector(request.held());
  v1::Model model = query_.model();
  Validate(model);
  ExpectOfPeer(Size(held_) == model.tables_size(), "the wrong number of tables");
  v1::Reply::Description description;
  if (policy_) {
    Verdict verdict(*policy_);
    verdict.OnAnalyst(analyst_);
    verdict.OnQuery(query_, model, held_);
    // Other refusals wait for a look at the columns, so that one answer names every rule.
    if (verdict.Breaks("analysts") || verdict.Breaks("tables") || verdict.Breaks("columns")) verdict.Enforce();
    if (!verdict.BreaksAny() && policy_->approval == "manual") {
      custody_->await_approval();
      policy_ = custody_->policy();
    }
    description.set_min_level_rows(LevelLimitsOf(*policy_).rows);
    description.set_min_level_owners(LevelLimitsOf(*policy_).owners);
  }
  const std::vector<v1::Content>& contents = shard_.emplace(options_, model, held_).contents();
  description.mutable_columns()->Assign(contents.begin(), contents.end());
  covey::Resolve(model, Map(contents, IsText));
  Enforce(model);
  return description;
}

void FitJob::Resolve(const v1::Request::Resolve& request) {
  shard_->Resolve(ToVector(request.text()));
  Enforce(shard_->model());
}

void FitJob::Agree(const v1::Levels& levels) {
  if (++rounds_ > limits::kRoundsInJob) Fail("merging rare levels did not settle; use categories with fewer levels");
  for (const v1::Levels::OfFactor& factor : levels.factors()) {
    const auto& values = factor.values();
    ExpectOfPeer(std::adjacent_find(values.begin(), values.end(), std::not_fn(ValueOrder())) == values.end(),
                 "unsorted levels");
  }
  // The sums, their masked bytes, and the message and frames that carry those.
  CheckMemory(4.0 * sizeof(Fixed) * static_cast<double>(layout_.emplace(shard_->model(), levels).size()));
  if (!custody_) return;
  const std::string subject = Sha256(Sha256(query_.SerializeAsString()) + Sha256(shard_->model().SerializeAsString()) +
                                     levels.SerializeAsString());
  masker_.emplace(
      custody_->identity,
      Contribution{subject, {shard_->CountsIn(*layout_, custody_->random).Encode(), shard_->SumsIn(*layout_)}},
      custody_->random);
}

v1::SumReply FitJob::Sum(const v1::SumRequest& request) {
  if (!custody_) {
    v1::SumReply reply;
    *reply.mutable_upload()->mutable_counts() = ToBytes(shard_->CountsIn(*layout_, {}).Encode());
    *reply.mutable_upload()->mutable_sums() = ToBytes(shard_->SumsIn(*layout_));
    return reply;
  }
  return masker_->Step(request, GuardsOf(*custody_, *policy_, [&](const std::string& counts, Verdict& verdict) {
                         Enforce(shard_->model());
                         verdict.OnCounts(query_, *layout_, Counts(*layout_, counts));
                       }));
}

}  // namespace covey
