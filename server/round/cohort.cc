#include "server/round/cohort.h"

#include <cmath>

#include "common/base/error.h"
#include "common/base/names.h"
#include "common/base/quoting.h"
#include "common/model/catalog.h"

namespace covey {

Cohort::Cohort(const v1::Query& query, const Catalogs& catalogs)
    : pooled_(Map(query.model().tables(), &v1::Table::pooled)) {
  for (const std::string& owner : query.owners()) {
    if (catalogs.contains(owner)) continue;
    Fail("there is no owner {}{}", owner, Suggestion(owner, OwnersIn(catalogs)));
  }
  for (const auto& [owner, catalog] : catalogs) {
    if (!query.owners().empty() && !Contains(query.owners(), owner)) continue;
    if (catalog.unreadable().empty()) {
      Consider(query.model(), owner, catalog);
    } else if (query.quorum() > 0 || query.quorum_share() > 0) {
      unreadable_.push_back(owner);
    } else {
      Fail("at {}: {}; --quorum would go on without it", owner, catalog.unreadable());
    }
  }
  if (std::ranges::none_of(members_, [&](const auto& member) { return Computes(member.first); })) {
    Fail(
        "no owner shares all of the join's tables{}; an owner shares one with `covey-client share TABLE`, and --pooled "
        "joins tables that lie at different owners",
        Notes().empty() ? "" : " (" + Join(Notes(), "; ") + ")");
  }
  needed_ = members_.size();
  if (query.quorum() > 0) needed_ = query.quorum();
  if (query.quorum_share() > 0)
    needed_ = static_cast<size_t>(std::ceil(query.quorum_share() * (Size(members_) + Size(unreadable_)) - 1e-9));
  if (needed_ > members_.size()) {
    throw Absent(fmt::format("--quorum asks for {} owners, and only {} share these tables", needed_, members_.size()),
                 "ask for fewer, or hold the job with --wait", {});
  }
}

void Cohort::Consider(const v1::Model& model, const std::string& owner, const v1::Catalog& catalog) {
  const auto entries = Map(model.tables(), [&](const v1::Table& table) { return FindTable(catalog, table.name()); });
  const Indices unpooled = Filter(Iota(Size(entries)), [&](int t) { return !pooled_[t]; });
  const Indices missing = Filter(unpooled, [&](int t) { return entries[t] == nullptr; });
  if (!missing.empty() && missing.size() < unpooled.size()) lacking_[model.tables(missing[0]).name()].push_back(owner);

  const auto held =
      Map(Iota(Size(entries)), [&](int t) { return entries[t] != nullptr && (pooled_[t] || missing.empty()); });
  for (int t = 0; t < Size(entries); ++t) {
    if (held[t] && !entries[t]->unreadable().empty()) {
      Fail("at {}: {} cannot be read: {}", owner, entries[t]->name(), entries[t]->unreadable());
    }
  }
  for (const v1::Column& column : model.columns()) {
    const v1::Catalog::Entry* entry = entries[column.table()];
    if (!held[column.table()] || HasColumn(*entry, column.name())) continue;
    Fail(
        "at {}: {} has no shared column {}; leave it out of the model, or have the owner add it, if need be through a "
        "view, and run `covey-client share {} --add-columns {}`",
        owner, entry->name(), column.name(), ShellWord(entry->name()), ShellWord(column.name()));
  }
  if (Contains(held, true)) members_[owner] = held;
}

bool Cohort::Computes(const std::string& owner) const { return members_.at(owner)[IndexOf(pooled_, false)]; }

void Cohort::Keep(const std::vector<std::string>& asked, const std::vector<std::string>& answered) {
  for (const std::string& owner : asked) {
    if (!std::ranges::binary_search(answered, owner) && members_.erase(owner) > 0) gone_.push_back(owner);
  }
  if (members_.size() >= needed_ &&
      std::ranges::any_of(members_, [&](const auto& member) { return Computes(member.first); }))
    return;
  throw Absent(fmt::format("{} {} offline or stopped answering", Listing(gone_), gone_.size() == 1 ? "is" : "are"),
               "check that covey-client runs there, accept fewer owners with --quorum, or hold the job with --wait",
               gone_);
}

std::vector<std::string> Cohort::Notes() const {
  auto notes = Map(lacking_, [](const auto& entry) {
    return fmt::format("left out, for not sharing {}: {}", entry.first, Listing(entry.second));
  });
  if (!unreadable_.empty())
    notes.push_back("left out, for data or a policy that cannot be read: " + Listing(unreadable_));
  if (!gone_.empty()) notes.push_back("left out, for not answering: " + Listing(gone_));
  return notes;
}

}  // namespace covey
