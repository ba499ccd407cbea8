// A bandit's arms, packed for scoring, and the context of the current request.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "client/data/live_file.h"
#include "common/bandit/algebra.h"
#include "common/bandit/features.h"
#include "common/sqlite/database.h"

namespace covey {

class Arms {
 public:
  // Reads them from the owner's file.
  Arms(const v1::BanditSpec& spec, const Path& file);

  // Whether the file may have changed since. A file that is written all the time is read again only so often that
  // reading takes a tenth of the time.
  bool IsStale() const;
  bool SameAs(const Arms& other) const {
    return ids_ == other.ids_ && values_ == other.values_ && cells_ == other.cells_;
  }

  int size() const { return Size(ids_); }
  const std::string& id(int arm) const { return ids_[arm]; }
  std::optional<int> Find(const std::string& id) const;
  // The largest norm of an arm.
  double longest() const { return longest_; }
  bool uses_context() const { return context_sql_.has_value(); }

  // Fails unless the request gives each of the context's fields, and no other, a value that fits.
  void SetContext(const v1::ChooseRequest& request);
  // These arms' feature vectors in that context, valid until the next call.
  algebra::Vectors Vectors(std::span<const int> arms);

 private:
  using Stamp = std::pair<FileStamp, FileStamp>;  // Of the file and its log.
  Stamp StampNow() const;
  void ReadFrom(Database& database);
  void PrepareContext();

  v1::BanditSpec spec_;
  Features features_;
  Path file_;
  std::string log_;
  Stamp stamp_;
  double read_at_;
  double reading_took_;

  std::vector<std::string> ids_;
  absl::flat_hash_map<std::string, int> by_id_;
  LargeVector<double> values_;
  Indices cells_;
  double longest_ = 0;

  std::optional<Database> calculator_;
  std::optional<Statement> context_sql_;  // Its parameters are the context's fields.
  LargeVector<double> context_values_;
  Indices context_cells_;
  std::vector<double> vector_values_;
  Indices vector_indices_;
};

}  // namespace covey
