#include "client/pool/stand_in.h"

#include <cmath>

#include "common/base/text.h"
#include "common/model/model.h"
#include "common/model/value.h"

namespace covey {
namespace {

constexpr const char* kMalformed = "a peer sent a malformed pooled table; check that it runs the same version of Covey";

// Its columns are the keys, the categories, the fold, the gaps, the variables, the weight and the multiplicity.
class StandIn {
 public:
  StandIn(const v1::Model& model, const Basis& basis, int table, const std::vector<const v1::PooledTable*>& parts) {
    const Indices join_columns = JoinColumns(model, table);
    for (int place = 0; place < Size(join_columns); ++place) {
      // Where owners differ, numbers win, so that a key that one of them stores as text still matches.
      v1::Comparison comparison;
      for (const v1::PooledTable* part : parts) {
        ExpectOfPeer(part->comparisons_size() == Size(join_columns), "a pooled table with other keys");
        if (part->comparisons(place).affinity() >= comparison.affinity()) comparison = part->comparisons(place);
      }
      const bool numeric = comparison.affinity() == v1::Comparison::AFFINITY_NUMERIC;
      const bool text = comparison.affinity() == v1::Comparison::AFFINITY_TEXT;
      selection_.join_columns[join_columns[place]] = {AddColumn(numeric ? "NUMERIC" : text ? "TEXT" : ""), comparison};
    }
    for (int f = 0; f < model.factors_size(); ++f) {
      if (model.factors(f).category() && model.factors(f).table() == table) {
        selection_.categories.push_back({f, AddColumn(), kMalformed});
      }
    }
    if (model.folds() && table == LabelTable(model)) selection_.fold = AddColumn();
    keys_ = Size(columns_);
    for (const int column : UsedColumns(model)) {
      if (model.columns(column).table() == table) selection_.other_columns.push_back({column, AddColumn(), kMalformed});
    }
    for (int v = 0; v < Size(basis.variables()); ++v) {
      if (basis.variables()[v].table == table) selection_.variables.push_back({v, AddColumn(), kMalformed});
    }
    selection_.weight = {0, AddColumn(), kMalformed};
    selection_.multiplicity = AddColumn();
  }

  Selection Write(Database& database, int table, const std::vector<const v1::PooledTable*>& parts) {
    database.Execute(fmt::format("CREATE TABLE t{} ({})", table, Join(columns_, ", ")));
    Statement insert = database.Prepare(
        fmt::format("INSERT INTO t{} VALUES ({})", table, Join(std::vector<std::string>(columns_.size(), "?"), ", ")));
    for (const v1::PooledTable* part : parts) {
      for (const v1::PooledTable::Group& group : part->groups()) Insert(insert, group);
    }
    selection_.from = fmt::format("pooled.t{} AS t", table);
    selection_.rowids = {"t.rowid", 1, rows_};
    return selection_;
  }

 private:
  std::string AddColumn(const char* type = "") {
    columns_.push_back(fmt::format("c{} {}", columns_.size(), type));
    return fmt::format("t.c{}", columns_.size() - 1);
  }

  void Insert(Statement& insert, const v1::PooledTable::Group& group) {
    const int width = Size(selection_.variables);
    ExpectOfPeer(group.keys_size() == keys_ && group.means_size() == (group.gaps().empty() ? width : 0) &&
                     group.rows() >= 1 && group.rows() < 0x1p53 && group.weight() > 0,
                 "a pooled group of the wrong shape");
    if (!selection_.fold.empty()) {
      const v1::Value& fold = group.keys(keys_ - 1);
      ExpectOfPeer(fold.has_integer() && fold.integer() >= 0 && fold.integer() < kFolds, "an unknown fold");
    }
    const int rank = group.means().empty() ? 0 : group.spread_size() / width;
    const int rows = std::max(1, 2 * rank);
    for (int row = 0; row < rows; ++row, ++rows_) {
      int index = 0;
      insert.Reset();
      for (const v1::Value& key : group.keys()) BindValue(insert, ++index, key);
      for (const Selected& column : selection_.other_columns) {
        Contains(group.gaps(), column.id) ? insert.Bind(++index, nullptr) : insert.Bind(++index, 0);
      }
      const double step = std::sqrt(rank) * (row % 2 == 0 ? 1 : -1);
      for (int v = 0; v < width; ++v) {
        const double offset = rank > 0 ? step * group.spread(row / 2 * width + v) : 0;
        group.means().empty() ? insert.Bind(++index, nullptr) : insert.Bind(++index, group.means(v) + offset);
      }
      insert.Bind(++index, group.weight() / rows);
      insert.Bind(++index, row == 0 ? std::round(group.rows()) : 0);
      insert.Step();
    }
  }

  Selection selection_;
  std::vector<std::string> columns_;
  int keys_;
  int64_t rows_ = 0;
};

}  // namespace

StandIns::StandIns(const v1::Model& model, const Basis& basis, const v1::PooledTables& pooled) {
  if (std::ranges::none_of(model.tables(), &v1::Table::pooled)) return;
  folder_.emplace();
  Database database(file(), Database::Access::kWrite);
  database.Execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
  Transaction transaction(database);
  for (int table = 0; table < model.tables_size(); ++table) {
    if (!model.tables(table).pooled()) continue;
    std::vector<const v1::PooledTable*> parts;
    for (const v1::PooledTable& part : pooled.tables()) {
      if (part.table() == table) parts.push_back(&part);
    }
    selections_[table] = StandIn(model, basis, table, parts).Write(database, table, parts);
  }
  transaction.Commit();
}

}  // namespace covey
