// Reads a table with SELECTs whose registered functions gather rows into batches. That is several times faster than
// stepping through result rows.
#pragma once

#include "client/engine/batch.h"
#include "client/engine/dictionary.h"
#include "client/plan/selection.h"

namespace covey {

// What all of a job's scans share.
struct Coding {
  Dictionary keys;
  std::shared_ptr<Dictionary> levels = std::make_shared<Dictionary>();
  std::string fold_secret;
};

// Where a selection's values stand in a row of a batch; -1 for one that it lacks.
struct RowShape {
  explicit RowShape(const Selection& selection);

  int first_category;
  int fold = -1;
  int codes;
  int weight = -1;
  int multiplicity = -1;
  int numbers;
};

// Reads the `part`-th of `parts` ranges of rowids. A row of weight zero is passed over.
void ScanTable(Database& database, const Selection& selection, int part, int parts, Coding& coding,
               const BatchSink& sink);

}  // namespace covey
