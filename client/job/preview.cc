#include "client/job/preview.h"

#include "client/cofactor/shard.h"
#include "client/job/account.h"
#include "client/policy/rules.h"
#include "common/base/parallel.h"
#include "common/base/text.h"
#include "common/model/model.h"

namespace covey {

std::string Preview(const Home& home, const v1::Query& query) {
  const Policy policy = Policy::Read(home.policy());
  const std::vector<bool> held(query.model().tables_size(), true);
  Shard shard({.access = {home.data()}, .owner = "this owner", .threads = Cores(), .tally_flags = true}, query.model(),
              held);
  shard.Resolve(Map(shard.contents(), IsText));
  Verdict verdict(policy);
  verdict.OnQuery(query, shard.model(), held);
  if (verdict.BreaksAny()) {
    const auto lines = Map(verdict.refusals(), [](const v1::Refusal& refusal) {
      return fmt::format("\n  {}: {}\n    to allow it: {}", refusal.rule(), refusal.reason(), refusal.remedy());
    });
    Fail("the policy would refuse this job, and send only the reasons{}", Join(lines, ""));
  }

  std::string text =
      fmt::format("The job reads {}.\n\nThe coordinator would see:\n", ReadsInWords(shard.model(), held));
  v1::Reply reply;
  const auto tell = [&] { text += "  " + ReplyInWords({}, reply) + "\n"; };
  reply.mutable_description();
  tell();
  const v1::PooledTables pooled = *reply.mutable_pooled() = shard.Pool();
  if (!pooled.tables().empty()) tell();
  shard.Compute(query.engine(), pooled);
  const Layout layout(shard.model(), *reply.mutable_levels() = shard.Levels(policy.min_level_rows));
  tell();

  const Counts counts = shard.CountsIn(layout, {});
  const size_t numbers = counts.Encode().size();
  text += fmt::format(
      "\nThis would leave masked, and be seen only in a total over owners ({}):\n  {} counts, among them {} of the "
      "join\n"
      "  {} sums of products of 1",
      Counted(static_cast<double>((numbers + layout.size()) * sizeof(Fixed)), "byte"), numbers,
      Counted(counts.rows, "row"), layout.size());
  for (const v1::Factor& factor : shard.model().factors()) text += ", " + factor.name();
  return text + fmt::format(
                    "\n\nThe sums would be opened only with at least {} owners, {} rows of each table and {} rows in "
                    "each level.\n",
                    policy.min_owners, policy.min_rows, policy.min_level_rows);
}

}  // namespace covey
