// What the arms in a file are like, for defining a bandit.
#pragma once

#include "client/data/schema.h"
#include "client/data/snapshot.h"
#include "common/bandit/define.h"

namespace covey {

inline Surveyor SurveyorOf(const Path& file) {
  return [file](const v1::Model& model, int factor) {
    return ReadData({file}, [&](Database& database) { return SurveyTable(database, model, factor); });
  };
}

}  // namespace covey
