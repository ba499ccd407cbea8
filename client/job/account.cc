#include "client/job/account.h"

#include "common/bandit/features.h"
#include "common/base/text.h"
#include "common/model/basis.h"
#include "common/model/functions.h"
#include "common/model/model.h"
#include "common/model/value.h"
#include "common/numeric/fixed.h"

namespace covey {
namespace {

std::string SumInWords(const v1::SumRequest& request, const v1::SumReply& reply) {
  switch (request.step_case()) {
    case v1::SumRequest::kAdvertise:
      return "public keys for a masked sum";
    case v1::SumRequest::kShare:
      return "sealed shares of the masks, for a sum over " + Counted(request.share().roster_size(), "owner");
    case v1::SumRequest::kUpload:
      return fmt::format("{} counts and {} sums, masked", reply.upload().counts().size() / sizeof(Fixed),
                         reply.upload().sums().size() / sizeof(Fixed));
    case v1::SumRequest::kConfirm:
      return "confirmation that the total is over " + Counted(request.confirm().counted_size(), "owner");
    case v1::SumRequest::kOpenCounts:
      return "shares that open the total of the counts";
    default:
      return "shares that open the total of the sums";
  }
}

}  // namespace

std::string RequestInWords(const v1::Query& query) {
  const v1::Model& model = query.model();
  const auto column = [&](int index) { return ColumnName(model, index); };
  const auto factor = [&](int index) {
    const v1::Factor& named = model.factors(index);
    if (named.owner()) return std::string(".owner");
    return fmt::format(fmt::runtime(named.category() ? "factor({})" : "{}"), ExpressionSql(named.value(), column));
  };
  const auto terms = Map(model.terms(), [&](const v1::Term& term) { return Join(Map(FactorsOf(term), factor), ":"); });
  std::vector<std::string> conditions = EqualitiesInWords(model);
  std::vector<std::string> tables;
  for (const v1::Table& table : model.tables()) {
    tables.push_back(table.name() + (table.alias() == table.name() ? "" : " " + table.alias()) +
                     (table.pooled() ? " (pooled)" : ""));
    for (const v1::Expression& filter : table.filters()) conditions.push_back(ExpressionSql(filter, column));
  }
  std::string text = fmt::format("{} ~ {} from {}", factor(static_cast<int>(model.label())),
                                 terms.empty() ? "1" : Join(terms, " + "), Join(tables, ", "));
  if (!conditions.empty()) text += " where " + Join(conditions, " and ");
  if (model.has_weights()) text += ", weighted by " + ExpressionSql(model.weights().value(), column);
  if (model.folds()) text += ", in ten folds";
  if (!query.owners().empty()) text += ", at " + Listing(ToVector(query.owners()));
  return text;
}

std::string RequestInWords(const v1::BanditSpec& spec) {
  v1::Query query;
  *query.mutable_model() = spec.model();
  return fmt::format("the {} bandit {}: {}", ModeName(spec), spec.name(), RequestInWords(query));
}

std::string ReadsInWords(const v1::Model& model, const std::vector<bool>& held) {
  std::vector<std::string> tables;
  for (int t = 0; t < std::min(model.tables_size(), Size(held)); ++t) {
    std::vector<std::string> columns;
    for (const v1::Column& column : model.columns()) {
      if (column.table() == t) columns.push_back(column.name());
    }
    if (held[t]) tables.push_back(model.tables(t).name() + "(" + Join(columns, ", ") + ")");
  }
  return Join(tables, ", ");
}

std::string ReplyInWords(const v1::Request& request, const v1::Reply& reply) {
  std::vector<std::string> parts;
  switch (reply.step_case()) {
    case v1::Reply::kDescription:
      return "whether each column holds numbers or text";
    case v1::Reply::kExplanation:
      return "the plan of the join";
    case v1::Reply::kPooled:
      for (const v1::PooledTable& table : reply.pooled().tables())
        parts.push_back(Counted(table.groups_size(), "group"));
      return "keys and sums of pooled tables, unmasked: " + Join(parts, ", ");
    case v1::Reply::kLevels:
      for (const auto& factor : reply.levels().factors()) {
        if (!factor.values().empty()) parts.push_back(Join(Map(factor.values(), ValueName), ", "));
      }
      return parts.empty() ? "no names of levels" : "the names of levels: " + Join(parts, "; ");
    case v1::Reply::kSum:
      return SumInWords(request.sum(), reply.sum());
    case v1::Reply::kBandit:
      if (reply.bandit().has_bids()) return "the best scores, and how many arms have each";
      if (reply.bandit().has_claimed()) return "the ids and features of chosen arms, unmasked";
      return reply.bandit().has_frozen() ? "the number of a batch" : "an acknowledgement";
    default:
      return "an acknowledgement";
  }
}

}  // namespace covey
