#include "client/pool/groups.h"

#include <cmath>

#include "client/engine/key_index.h"
#include "client/engine/scan.h"
#include "common/tls/secrets.h"

namespace covey {
namespace {

// Welford's update, with the sum of squared deviations kept as a triangular factor by Givens rotations.
class Moments {
 public:
  void Add(std::span<const double> values, double weight) {
    ++rows_;
    const double before = std::exchange(weight_, weight_ + weight);
    if (before == 0) {
      means_ = ToVector(values);
      return;
    }
    std::vector<double> deviation(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      deviation[i] = (values[i] - means_[i]) * std::sqrt(before * weight / weight_);
      means_[i] += (values[i] - means_[i]) * weight / weight_;
    }
    Rotate(std::move(deviation));
  }

  void WriteTo(v1::PooledTable::Group& group) const {
    group.set_rows(rows_);
    group.set_weight(weight_);
    group.mutable_means()->Assign(means_.begin(), means_.end());
    for (const auto& [pivot, row] : factor_) {
      for (const double entry : row) group.add_spread(entry / std::sqrt(weight_));
    }
  }

 private:
  void Rotate(std::vector<double> extra) {
    for (size_t pivot = 0; pivot < extra.size(); ++pivot) {
      if (extra[pivot] == 0) continue;
      std::vector<double>& row = factor_.try_emplace(pivot, extra.size()).first->second;
      const double length = std::hypot(row[pivot], extra[pivot]);
      const double cosine = row[pivot] / length;
      const double sine = extra[pivot] / length;
      for (size_t i = pivot; i < extra.size(); ++i) {
        const double old = std::exchange(row[i], cosine * row[i] + sine * extra[i]);
        extra[i] = cosine * extra[i] - sine * old;
      }
    }
  }

  double rows_ = 0;
  double weight_ = 0;
  std::vector<double> means_;
  std::map<size_t, std::vector<double>> factor_;  // Rows by their first column that is not zero.
};

class Grouping {
 public:
  Grouping(const Selection& selection, const std::string& fold_secret)
      : shape_(selection), variables_(selection.variables.size()), index_(shape_.codes + 1), key_(shape_.codes + 1) {
    coding_.fold_secret = fold_secret;
  }

  Coding& coding() { return coding_; }

  void Add(const Batch& batch) {
    auto flaw = batch.flaws.begin();
    for (int row = 0; row < batch.rows; ++row) {
      Indices gaps;
      for (; flaw != batch.flaws.end() && flaw->row == row; ++flaw) {
        if (flaw->complaint != nullptr) Fail("{}", *flaw->complaint);
        gaps.push_back(flaw->column);
      }
      AddRow(batch.codes(row), batch.numbers(row), gaps);
    }
  }

  void WriteTo(v1::PooledTable& table) const {
    for (int id = 0; id < index_.size(); ++id) {
      v1::PooledTable::Group& group = *table.add_groups();
      for (int i = 0; i < shape_.codes; ++i) *group.add_keys() = Decode(index_.key(id), i);
      const Indices& gaps = gap_sets_[index_.key(id)[shape_.codes]];
      group.mutable_gaps()->Assign(gaps.begin(), gaps.end());
      moments_[id].WriteTo(group);
    }
    if (index_.size() > 0) table.set_digest(std::to_string(digest_));
  }

 private:
  v1::Value Decode(const int64_t* codes, int i) const {
    return (i < shape_.first_category ? coding_.keys : *coding_.levels).Decode(codes[i]);
  }

  void AddRow(const int64_t* codes, const double* numbers, const Indices& gaps) {
    if (Contains(std::span(codes, shape_.first_category), Dictionary::kNothing)) return;
    // A row with a gap gives only its keys.
    std::fill(std::copy_n(codes, gaps.empty() ? shape_.codes : shape_.first_category, key_.begin()), key_.end(), 0);
    key_.back() = AddOnce(gap_sets_, gaps);
    const int id = index_.Insert(key_.data());
    if (id == Size(moments_)) {
      moments_.emplace_back();
      std::string& name = names_.emplace_back();
      for (int i = 0; i < shape_.codes - (shape_.fold >= 0); ++i) name += Decode(key_.data(), i).SerializeAsString();
    }
    const std::span values(numbers, gaps.empty() ? variables_ : 0);
    moments_[id].Add(values, gaps.empty() && shape_.weight >= 0 ? numbers[shape_.weight] : 1);
    digest_ += hash_(names_[id] + std::string(AsBlob(values).bytes));
  }

  Coding coding_;
  RowShape shape_;
  size_t variables_;
  KeyIndex index_;
  std::vector<int64_t> key_;
  std::vector<Indices> gap_sets_;
  std::vector<Moments> moments_;
  // The digest is a sum over rows, so their order does not change it. It leaves out folds, which differ by owner.
  std::vector<std::string> names_;
  KeyedHash hash_{"pooled rows"};
  uint64_t digest_ = 0;
};

}  // namespace

v1::PooledTable GroupRows(Database& database, int table, Selection selection, const std::string& fold_secret) {
  v1::PooledTable pooled;
  pooled.set_table(table);
  // Keys go as they are stored, since how they compare depends on the other side too.
  for (const auto& [column, stored] : selection.join_columns) {
    selection.keys.push_back(stored.sql);
    *pooled.add_comparisons() = stored.comparison;
  }
  Grouping grouping(selection, fold_secret);
  ScanTable(database, selection, 0, 1, grouping.coding(), [&](const Batch& batch) { grouping.Add(batch); });
  grouping.WriteTo(pooled);
  return pooled;
}

}  // namespace covey
