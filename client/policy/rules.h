// Holds a job against an owner's policy. No refusal shows a value or a count.
#pragma once

#include "client/policy/policy.h"
#include "common/bandit/sync_counts.h"
#include "common/model/counts.h"
#include "covey/v1/link.pb.h"

namespace covey {

class Refused : public Error {
 public:
  explicit Refused(std::vector<v1::Refusal> refusals);
  const std::vector<v1::Refusal>& refusals() const { return refusals_; }

 private:
  std::vector<v1::Refusal> refusals_;
};

// Collects every rule that a job breaks.
class Verdict {
 public:
  explicit Verdict(const Policy& policy) : policy_(policy) {}

  void OnAnalyst(const std::string& analyst);
  // What the fit asks for. `model` is the query's, resolved as far as is known; `held` says which tables are here.
  void OnQuery(const v1::Query& query, const v1::Model& model, const std::vector<bool>& held);
  void OnBandit(const v1::BanditSpec& spec);
  void OnOwners(double owners);
  void OnCounts(const v1::Query& query, const Layout& layout, const Counts& counts);
  void OnSync(const SyncCounts& counts, int features);

  // `command` is what follows `covey-client`.
  void Refuse(std::string_view rule, const std::string& reason, const std::string& command);
  bool Breaks(std::string_view rule) const;
  bool BreaksAny() const { return !refusals_.empty(); }
  const std::vector<v1::Refusal>& refusals() const { return refusals_; }
  // Throws Refused, if there is cause.
  void Enforce() const;

 private:
  void OnColumn(const v1::Model& model, int column, const NameList& allowed, const char* rule, const char* use);
  void OnReads(const v1::Model& model, const std::vector<bool>& held);
  void OnTermsPerRow(double terms, double rows, const char* row);
  void OnLevelsOf(const v1::Model& model, int column);
  void OnPooling(const v1::Model& model, const std::vector<bool>& held);
  void OnTerms(const v1::Model& model, const std::vector<bool>& held);
  void OnTallies(std::span<const Tally> tallies, const std::string& what, const char* advice);

  const Policy& policy_;
  std::vector<v1::Refusal> refusals_;
};

LevelLimits LevelLimitsOf(const Policy& policy);

}  // namespace covey
