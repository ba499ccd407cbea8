#include "server/round/fit_round.h"

#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/model/functions.h"
#include "common/model/model.h"
#include "server/round/levels.h"

namespace covey {
namespace {

const v1::Query& Validated(const v1::Query& query) {
  Validate(query.model());
  return query;
}

bool IsFinite(const v1::PooledTable::Group& group) {
  const auto is_finite = [](double number) { return std::isfinite(number); };
  return is_finite(group.rows() + group.weight()) && std::ranges::all_of(group.means(), is_finite) &&
         std::ranges::all_of(group.spread(), is_finite);
}

void RefuseTooManyLevels(const v1::Model& model, const v1::Levels& levels) {
  // Contrasts leave fewer terms than cells, so only what is far too large is refused this early.
  if (CountCells(model, levels) <= 4 * limits::kTerms) return;
  const int largest =
      std::ranges::max(Iota(model.factors_size()), {}, [&](int f) { return levels.factors(f).values_size(); });
  Fail(
      "the model has more than {} terms, with each level counted: {} alone has {}; use fewer, or if it should hold "
      "numbers, correct the values that are not",
      WithCommas(limits::kTerms), model.factors(largest).name(),
      Counted(levels.factors(largest).values_size(), "level"));
}

}  // namespace

FitRound::FitRound(v1::Query query, const Catalogs& catalogs, Options options)
    : query_(std::move(query)), options_(std::move(options)), cohort_(Validated(query_), catalogs) {}

Requests FitRound::Advance(Replies replies) {
  ThrowFailures(replies);
  for (const auto& [owner, reply] : replies) bytes_[owner] += reply.ByteSizeLong();
  // Once an owner's upload is counted, the sum can do without it.
  if (!sum_ || sum_->Counted().empty()) cohort_.Keep(asked_, OwnersIn(replies));
  Requests requests = (this->*next_)(replies);
  asked_ = OwnersIn(requests);
  return requests;
}

std::vector<std::string> FitRound::Computing() const {
  return Filter(OwnersIn(cohort_.members()), [&](const std::string& owner) { return cohort_.Computes(owner); });
}

Requests FitRound::Ask(v1::Request request, Step next) {
  next_ = next;
  return ToAll(Computing(), std::move(request));
}

Requests FitRound::Describe(Replies& /*none*/) {
  // Nobody is troubled with a job that cannot finish.
  const std::vector<std::string> members = OwnersIn(cohort_.members());
  cohort_.Keep(members, Filter(members, options_.is_online));
  next_ = &FitRound::OnDescriptions;
  Requests requests;
  std::map<std::vector<bool>, std::vector<std::string>> holders;
  for (const auto& [owner, held] : cohort_.members()) holders[held].push_back(owner);
  for (const auto& [held, owners] : holders) {
    v1::Request request;
    *request.mutable_describe()->mutable_query() = query_;
    request.mutable_describe()->mutable_held()->Assign(held.begin(), held.end());
    requests.merge(ToAll(owners, std::move(request)));
  }
  return requests;
}

void FitRound::ResolveColumns(const Replies& replies) {
  std::vector<std::map<int, std::vector<std::string>>> owners_by_content(model().columns_size());
  for (const auto& [owner, reply] : replies) {
    const v1::Reply::Description& description = reply.description();
    ExpectOfOwner(owner,
                  description.columns_size() == model().columns_size() &&
                      std::ranges::all_of(description.columns(), v1::Content_IsValid),
                  "a description of other columns");
    for (int c = 0; c < model().columns_size(); ++c) owners_by_content[c][description.columns(c)].push_back(owner);
    level_limits_.rows = std::max(level_limits_.rows, description.min_level_rows());
    level_limits_.owners = std::max(level_limits_.owners, description.min_level_owners());
  }
  for (const v1::Factor* factor : FactorsAndWeights(model())) {
    for (const int column : factor->category() ? Indices() : ColumnsIn(factor->value())) {
      auto& owners = owners_by_content[column];
      if (!owners.contains(v1::CONTENT_NUMBERS) || !owners.contains(v1::CONTENT_WORDS)) continue;
      Fail("{0} holds numbers at {1}, but text at {2}; correct the text, or write factor({0}) if it is a category",
           ColumnName(model(), column), Listing(owners[v1::CONTENT_NUMBERS]), Listing(owners[v1::CONTENT_WORDS]));
    }
  }
  for (const auto& owners : owners_by_content) {
    resolve_.add_text(
        std::ranges::any_of(owners, [](const auto& entry) { return IsText(static_cast<v1::Content>(entry.first)); }));
  }
  Resolve(*query_.mutable_model(), ToVector(resolve_.text()));
}

Requests FitRound::OnDescriptions(Replies& replies) {
  ResolveColumns(replies);
  chains_steps_ =
      std::ranges::all_of(replies, [](const auto& reply) { return reply.second.description().chains_steps(); });
  v1::Request request;
  if (options_.explain) {
    *request.mutable_explain() = resolve_;
    return {*Ask(request, &FitRound::OnExplanation).begin()};
  }
  *request.mutable_pool() = resolve_;
  Requests requests = ToAll(OwnersIn(cohort_.members()), request);
  std::erase_if(requests, [&](const auto& entry) {
    const std::vector<bool>& held = cohort_.members().at(entry.first);
    return std::ranges::none_of(Iota(Size(held)), [&](int t) { return held[t] && model().tables(t).pooled(); });
  });
  next_ = &FitRound::OnPooled;
  Replies none;
  return requests.empty() ? OnPooled(none) : requests;
}

Requests FitRound::OnExplanation(Replies& replies) {
  if (replies.empty()) Fail("the owner that was asked for its plan stopped answering; try again");
  explanation_ = replies.begin()->second.explanation();
  return {};
}

Requests FitRound::OnPooled(Replies& replies) {
  v1::Request request;
  *request.mutable_compute()->mutable_resolve() = resolve_;
  std::map<std::pair<uint32_t, std::string>, std::string> first_with;
  for (auto& [owner, reply] : replies) {
    for (v1::PooledTable& table : *reply.mutable_pooled()->mutable_tables()) {
      ExpectOfOwner(owner, table.table() < model().tables_size() && std::ranges::all_of(table.groups(), IsFinite),
                    "an unknown pooled table, or one with numbers that are not finite");
      const auto [first, is_new] = first_with.emplace(std::pair(table.table(), table.digest()), owner);
      if (!is_new && !table.digest().empty()) {
        Fail("{} is the same at {} and at {}, so pooling it would count its rows twice; leave it out of --pooled",
             model().tables(table.table()).name(), first->second, owner);
      }
      table.clear_digest();
      *request.mutable_compute()->mutable_pooled()->add_tables() = std::move(table);
    }
  }
  // With no category, owners have no level to name.
  if (chains_steps_ && std::ranges::none_of(model().factors(), &v1::Factor::category))
    return Agree(UniteLevels(model(), {}), std::move(request));
  return Ask(std::move(request), &FitRound::OnLevels);
}

Requests FitRound::OnLevels(Replies& replies) {
  const v1::Levels levels = UniteLevels(model(), replies);
  if (!query_.lump()) RefuseTooManyLevels(model(), levels);
  return Agree(levels);
}

Requests FitRound::Agree(const v1::Levels& levels, v1::Request request) {
  layout_.emplace(model(), levels);
  sum_.reset();
  v1::Request& step = request.has_compute() ? *request.mutable_then() : request;
  *step.mutable_agree() = levels;
  if (!chains_steps_) return Ask(std::move(request), &FitRound::OnAgreed);
  // All owners get the same first step of a sum.
  *step.mutable_then() = *StartSum().begin()->second;
  return Ask(std::move(request), &FitRound::OnCounting);
}

Requests FitRound::OnAgreed(Replies& /*replies*/) {
  next_ = &FitRound::OnCounting;
  return StartSum();
}

Requests FitRound::StartSum() {
  return sum_
      .emplace(SumRound::Options{Computing(),
                                 {Counts(*layout_).Encode().size(), layout_->size()},
                                 options_.random ? options_.random(kSecretBytes) : ""})
      .Advance({});
}

Requests FitRound::OnCounting(Replies& replies) {
  if (Requests requests = sum_->Advance(std::move(replies)); !requests.empty()) return requests;
  const Counts counts(*layout_, ToBytes(sum_->total(kCountsPart)));
  if (counts.rows == 0) return Finish(/*with_sums=*/false);
  if (query_.lump()) {
    if (const auto fewer = LumpLevels(*layout_, counts, level_limits_)) return Agree(*fewer);
  }
  next_ = &FitRound::OnOpening;
  return options_.random ? sum_->OpenSums() : Finish(/*with_sums=*/true);
}

Requests FitRound::OnOpening(Replies& replies) {
  sum_->Advance(std::move(replies));
  return Finish(/*with_sums=*/true);
}

Requests FitRound::Finish(bool with_sums) {
  *totals_.mutable_query() = query_;
  *totals_.mutable_levels() = layout_->levels();
  *totals_.mutable_counts() = ToBytes(sum_->total(kCountsPart));
  if (with_sums) *totals_.mutable_sums() = ToBytes(sum_->total(kSumsPart));
  totals_.set_masked(static_cast<bool>(options_.random));
  for (const auto& [name, held] : cohort_.members()) {
    v1::Totals::Owner& owner = *totals_.add_owners();
    owner.set_name(name);
    owner.set_bytes_sent(bytes_[name]);
  }
  for (const std::string& note : cohort_.Notes()) totals_.add_notes(note);
  return {};
}

}  // namespace covey
