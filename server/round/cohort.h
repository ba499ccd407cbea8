// Who takes part in a job, and how many of them it can do without.
#pragma once

#include <vector>

#include "server/round/conversation.h"

namespace covey {

class Cohort {
 public:
  // Chooses the owners that share the query's tables, from what each last said that it shares.
  Cohort(const v1::Query& query, const Catalogs& catalogs);

  // For each owner, which of the model's tables it reads.
  const std::map<std::string, std::vector<bool>>& members() const { return members_; }
  // False for an owner that has only pooled tables to give.
  bool Computes(const std::string& owner) const;

  // Drops the owners that were asked and are not among `answered`. Fails, naming them, if too few remain.
  void Keep(const std::vector<std::string>& asked, const std::vector<std::string>& answered);

  // For the report: who is not in the result, and why.
  std::vector<std::string> Notes() const;

 private:
  void Consider(const v1::Model& model, const std::string& owner, const v1::Catalog& catalog);

  std::vector<bool> pooled_;
  std::map<std::string, std::vector<bool>> members_;
  std::map<std::string, std::vector<std::string>> lacking_;  // Owners, by a table that they do not share.
  std::vector<std::string> unreadable_;
  std::vector<std::string> gone_;
  size_t needed_ = 0;
};

}  // namespace covey
