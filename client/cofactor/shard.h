// One owner's part in one fit, from looking at its columns to its share of the totals. It knows nothing of policy or
// of the network. Each step that reads the file ends its read before it returns.
#pragma once

#include "client/engine/local_sums.h"
#include "client/engine/relations.h"
#include "client/pool/stand_in.h"
#include "common/tls/secrets.h"

namespace covey {

class Shard {
 public:
  struct Options {
    DataAccess access;
    std::string owner;
    int threads = 1;
    bool tally_flags = false;  // Count the rows at each value of a column that holds only 0 and 1.
    Relations::Options reading = {};
  };

  // Takes a valid model, and whether this owner holds each of its tables.
  Shard(Options options, v1::Model model, std::vector<bool> held);

  const std::vector<v1::Content>& contents() const { return facts_.contents; }

  // The steps below follow this one, which says which columns hold text at any owner.
  void Resolve(const std::vector<bool>& text);
  const v1::Model& model() const { return model_; }

  v1::Explanation Explain() const;
  // This owner's rows of the pooled tables.
  v1::PooledTables Pool() const;
  // Takes all owners' rows of them.
  void Compute(v1::Engine engine, const v1::PooledTables& pooled);

  // These follow Compute.
  v1::Levels Levels(double min_rows) const;
  Counts CountsIn(const Layout& layout, const Randomness& random) const;
  std::vector<Fixed> SumsIn(const Layout& layout) const;

 private:
  Selection Select(Database& database, int table) const;
  LocalSums SumUp(v1::Engine engine, const Snapshot& snapshot, const StandIns& stand_ins);
  Indices FindFlags(Database& database, const std::vector<Selection>& selections) const;

  Options options_;
  v1::Model model_;
  std::vector<bool> held_;
  ColumnFacts facts_;
  std::optional<Basis> basis_;
  Indices flags_;
  LocalSums local_;
};

}  // namespace covey
