// An owner's side of one fit: it answers the coordinator's requests in their order, and holds each against the policy.
#pragma once

#include "client/cofactor/shard.h"
#include "client/job/custody.h"

namespace covey {

class FitJob {
 public:
  // The analyst's own files have no custody, and give their sums unmasked.
  FitJob(Shard::Options options, std::optional<Custody> custody);

  // Throws Refused or another Error, after which it answers nothing more.
  v1::Reply Answer(const v1::Request& request);

 private:
  enum class Stage { kNew, kDescribed, kComputed, kAgreed, kOver };

  v1::Reply::Description Describe(const v1::Request::Describe& request);
  void Resolve(const v1::Request::Resolve& request);
  void Agree(const v1::Levels& levels);
  v1::SumReply Sum(const v1::SumRequest& request);
  bool MayRead(std::string_view table, std::string_view column) const;
  void Enforce(const v1::Model& model) const;

  Shard::Options options_;
  std::optional<Custody> custody_;
  std::optional<Policy> policy_;  // As it stood at the start of this step.
  Stage stage_ = Stage::kNew;
  std::string analyst_;
  v1::Query query_;
  std::vector<bool> held_;
  std::optional<Shard> shard_;
  std::optional<Layout> layout_;
  std::optional<Masker> masker_;
  int rounds_ = 0;
};

}  // namespace covey
