// Runs an analyst's tasks: on their own files if any are given, and otherwise at a coordinator.
#pragma once

#include <optional>

#include "cli/session/own_files.h"
#include "cli/session/progress.h"
#include "cli/session/remote.h"
#include "common/language/join.h"

namespace covey {

struct Target {
  Path profile;
  std::vector<Path> files;
};

class Session {
 public:
  explicit Session(const Target& target);
  // Wherever the fit with this id is kept.
  Session(const Target& target, const std::string& id);

  v1::Event Run(v1::Task task);

  Catalogs ListCatalogs();
  // Every table and column that some owner shares.
  Tables ListTables();
  v1::Fit Show(const std::string& id);

 private:
  Session(const Target& target, bool own);

  ProgressLine* progress_ = nullptr;
  bool listed_ = false;  // The last task listed the tables.
  std::optional<OwnFiles> own_;
  std::optional<Remote> remote_;
};

}  // namespace covey
