// Gives the rows of one selection from those of another, so that a table that is joined to itself is scanned once.
#pragma once

#include "client/engine/batch.h"
#include "client/plan/selection.h"

namespace covey {

class Projection {
 public:
  // Returns none unless `source` reads the same rows as `copy`, and all of its values.
  static std::optional<Projection> Find(const Selection& source, const Selection& copy);

  // `source` must have no flaws, since what one of those means depends on the row's other columns.
  // Returns `source` itself if the copy has the same, and otherwise `space`.
  const Batch& Apply(const Batch& source, Batch& space) const;

 private:
  // For each of the copy's, its place in a row of the source.
  Indices codes_;
  Indices numbers_;
};

}  // namespace covey
