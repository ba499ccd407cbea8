// Gathers a model's cofactors: describe, pool, compute, agree on a layout, and add up.
#pragma once

#include "common/model/counts.h"
#include "covey/v1/fit.pb.h"
#include "server/round/cohort.h"
#include "server/round/sum_round.h"

namespace covey {

class FitRound : public Conversation {
 public:
  struct Options {
    Randomness random;     // Names masked sums. Without it they are plain.
    bool explain = false;  // Ask one owner for its plan, and add nothing up.
    std::function<bool(const std::string& owner)> is_online = [](const std::string&) { return true; };
  };

  FitRound(v1::Query query, const Catalogs& catalogs, Options options);

  Requests Advance(Replies replies) override;

  // These follow the end of the conversation. If no row takes part, the sums stay closed, and are given as empty.
  v1::Totals TakeTotals() { return std::move(totals_); }
  const v1::Explanation& explanation() const { return explanation_; }

 private:
  using Step = Requests (FitRound::*)(Replies&);

  Requests Describe(Replies& none);
  Requests OnDescriptions(Replies& replies);
  Requests OnExplanation(Replies& replies);
  Requests OnPooled(Replies& replies);
  Requests OnLevels(Replies& replies);
  // `request` may hold a step that is to come first.
  Requests Agree(const v1::Levels& levels, v1::Request request = {});
  Requests OnAgreed(Replies& replies);
  Requests OnCounting(Replies& replies);
  Requests OnOpening(Replies& replies);
  Requests Finish(bool with_sums);

  void ResolveColumns(const Replies& replies);
  Requests StartSum();
  std::vector<std::string> Computing() const;
  // Sends `request` to the owners that compute, and hands their replies to `next`.
  Requests Ask(v1::Request request, Step next);
  const v1::Model& model() const { return query_.model(); }

  v1::Query query_;
  Options options_;
  Cohort cohort_;
  Step next_ = &FitRound::Describe;
  std::vector<std::string> asked_;
  std::map<std::string, uint64_t> bytes_;
  v1::Request::Resolve resolve_;
  LevelLimits level_limits_;
  bool chains_steps_ = false;  // All owners can take several steps for one request.
  std::optional<Layout> layout_;
  std::optional<SumRound> sum_;
  v1::Totals totals_;
  v1::Explanation explanation_;
};

}  // namespace covey
