// F/SQL (Schleich, Olteanu and Ciucanu 2016): the plan as plain SQL, with a GROUP BY below each join.
#pragma once

#include "client/plan/plan.h"

namespace covey {

class PlainSql {
 public:
  PlainSql(const Plan& plan, std::vector<double> centres);

  // A row for each cell of `categories`: their levels, the rows of the label's table, and Σ w·m for each monomial.
  std::string Sums(const Indices& categories, const std::vector<Indices>& monomials) const;

  // One row: the table's rows, those used, those unmatched, the join's rows, its complete ones, the place in
  // Complaints of a fault in the join if there is one, and then the join rows lost to each of StoredColumns.
  std::string Counts(int table) const;

  static std::vector<Selected> StoredColumns(const Selection& selection);
  static std::vector<std::string> Complaints(const Selection& selection);

 private:
  std::string TableRows(int table) const;
  std::string BagRows(int bag) const;
  std::string Aggregate(int node, const Indices& categories, const std::vector<Indices>& monomials,
                        std::vector<std::string>& views) const;
  std::vector<std::string> Link(int node, const char* prefix = "") const;
  std::string Using(int node) const;
  std::string With(const std::vector<std::string>& views, const std::string& select) const;

  const Plan& plan_;
  const JoinTree& tree_;
  std::vector<double> centres_;
};

}  // namespace covey
