#include "client/cofactor/shard.h"

#include "client/cofactor/assemble.h"
#include "client/cofactor/centring.h"
#include "client/engine/passes.h"
#include "client/fsql/run.h"
#include "client/pool/groups.h"
#include "common/model/functions.h"
#include "common/model/model.h"

namespace covey {
namespace {

void InspectTable(Database& database, const v1::Model& model, int table, ColumnFacts& facts) {
  const std::string& name = model.tables(table).name();
  const auto in_table = [&](int column) { return model.columns(column).table() == table; };
  const auto names = [&](const Indices& columns) {
    return Map(columns, [&](int c) { return model.columns(c).name(); });
  };
  const Indices all = Filter(Iota(model.columns_size()), in_table);
  if (all.empty()) return;
  const std::vector<v1::Comparison> affinities = ReadAffinities(database, name, names(all));
  for (int place = 0; place < Size(all); ++place) facts.comparisons[all[place]] = affinities[place];
  for (const int column : JoinColumns(model, table)) {
    facts.comparisons[column].set_collation(ReadCollation(database, name, model.columns(column).name()));
  }

  Indices valued = Filter(UsedColumns(model), in_table);
  for (const v1::Expression& filter : model.tables(table).filters()) Append(valued, ColumnsIn(filter));
  SortDistinct(valued);
  const auto contents =
      ReadContents(database, name, names(valued), Map(valued, [&](int c) { return facts.comparisons[c]; }));
  for (int place = 0; place < Size(valued); ++place) facts.contents[valued[place]] = contents[place];
}

}  // namespace

Shard::Shard(Options options, v1::Model model, std::vector<bool> held)
    : options_(std::move(options)),
      model_(std::move(model)),
      held_(std::move(held)),
      facts_{std::vector<v1::Comparison>(model_.columns_size()), std::vector<v1::Content>(model_.columns_size())} {
  Snapshot::Read(options_.access, {.brief = true}, [&](const Snapshot& snapshot) {
    for (int table = 0; table < model_.tables_size(); ++table) {
      if (held_[table]) InspectTable(snapshot.connection(), model_, table, facts_);
    }
  });
}

void Shard::Resolve(const std::vector<bool>& text) {
  covey::Resolve(model_, text);
  basis_.emplace(model_);
}

Selection Shard::Select(Database& database, int table) const {
  ExpectOfPeer(held_[table], "a job for a table that is not here");
  return SelectStored(database, model_, *basis_, facts_, table, options_.owner);
}

v1::Explanation Shard::Explain() const {
  const auto select_all = [&](Database& database) {
    return Map(Iota(model_.tables_size()), [&](int table) { return Select(database, table); });
  };
  const Plan plan(model_, *basis_, ReadData(options_.access, select_all), {});
  v1::Explanation explanation;
  explanation.set_plan(plan.Describe());
  explanation.set_width(plan.tree().width());
  if (FitsPlainSql(plan)) explanation.set_sql(PlainSqlScript(plan));
  return explanation;
}

v1::PooledTables Shard::Pool() const {
  v1::PooledTables pooled;
  Snapshot::Read(options_.access, {}, [&](const Snapshot& snapshot) {
    pooled.Clear();
    for (int table = 0; table < model_.tables_size(); ++table) {
      if (!held_[table] || !model_.tables(table).pooled()) continue;
      *pooled.add_tables() =
          GroupRows(snapshot.connection(), table, Select(snapshot.connection(), table), options_.reading.fold_secret);
    }
  });
  return pooled;
}

Indices Shard::FindFlags(Database& database, const std::vector<Selection>& selections) const {
  Indices flags;
  for (const Selection& selection : selections) {
    const auto samples = SampleNumbers(database, selection.from, Map(selection.numbers, &Selected::sql));
    for (int place = 0; place < Size(samples); ++place) {
      if (std::ranges::all_of(samples[place], [](double x) { return x == 0 || x == 1; })) {
        flags.push_back(selection.numbers[place].id);
      }
    }
  }
  return flags;
}

void Shard::Compute(v1::Engine engine, const v1::PooledTables& pooled) {
  const StandIns stand_ins(model_, *basis_, pooled);
  // A row takes at least eight bytes.
  Snapshot::Read(options_.access,
                 {.readers = options_.threads,
                  .small_bytes = int64_t{8} * options_.reading.rows_per_part,
                  .pooled = stand_ins.file()},
                 [&](const Snapshot& snapshot) { local_ = SumUp(engine, snapshot, stand_ins); });
  CheckRange(model_, *basis_, local_);
}

LocalSums Shard::SumUp(v1::Engine engine, const Snapshot& snapshot, const StandIns& stand_ins) {
  Database& database = snapshot.connection();
  auto selections = Map(Iota(model_.tables_size()), [&](int table) {
    return model_.tables(table).pooled() ? stand_ins.Select(table) : Select(database, table);
  });
  if (options_.tally_flags) flags_ = FindFlags(database, selections);
  const Plan plan(model_, *basis_, std::move(selections), flags_);
  const std::vector<double> centres = GuessCentres(database, plan);
  std::optional<Relations> relations;
  if (engine != v1::ENGINE_SQL) relations.emplace(plan, snapshot, options_.reading);
  if (relations && NeedsDoubleDouble(*basis_)) return SumOverJoin<Precise>(plan, *relations, centres);
  LocalSums local = relations ? SumOverJoin<double>(plan, *relations, centres) : RunPlainSql(snapshot, plan, centres);
  if (!IsIllConditioned(model_, *basis_, local, /*exact_counts=*/!model_.has_weights() && stand_ins.file().empty()))
    return local;
  if (relations) return SumOverJoin<Precise>(plan, *relations, MeansOverJoin(*basis_, local));
  // Plain SQL has only doubles. Better centres mend some cases, and the rest are refused later.
  local = RunPlainSql(snapshot, plan, MeansOverJoin(*basis_, local));
  local.is_coarse = true;
  return local;
}

v1::Levels Shard::Levels(double min_rows) const { return NameLevels(model_, local_, min_rows); }

Counts Shard::CountsIn(const Layout& layout, const Randomness& random) const {
  return CountRows(layout, local_, flags_, random);
}

std::vector<Fixed> Shard::SumsIn(const Layout& layout) const {
  std::vector<Fixed> sums = Scatter(layout, local_);
  ShiftToZero(layout, local_, sums);
  return sums;
}

}  // namespace covey
