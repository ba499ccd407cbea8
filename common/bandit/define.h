// From what a user types to a bandit's spec.
#pragma once

#include <functional>
#include <optional>

#include "common/bandit/arm_survey.h"
#include "common/language/join.h"
#include "covey/v1/bandit.pb.h"

namespace covey {

struct BanditText {
  std::string name;
  std::string formula;
  std::string arms;
  std::string id = "id";
  std::string where;
  std::vector<std::string> context;  // NAME=LOW:HIGH, or NAME=LEVEL,LEVEL...
  std::vector<std::string> ranges;   // FACTOR=LOW:HIGH.
  std::vector<std::string> levels;   // FACTOR=LEVEL,LEVEL...
  std::string mode = "single";
  std::string reward = "value";
  std::string policy = "linucb";
  std::optional<double> alpha;
  double ridge = 1;
  double noise = 0.01;
  double delta = 0.001;
  bool per_arm = false;
  bool raw = false;
  std::string half_life = "30d";
  std::string expires = "7d";
  std::string sync_every = "10m";
  double sync_threshold = 2;
  std::optional<uint64_t> seed;
};

v1::BanditSpec DefineBandit(const BanditText& text, const Tables& tables, const Surveyor& survey);

// The levels that are listed as FACTOR=LEVEL,LEVEL..., or if none is, those that the arms now have.
v1::BanditCommand::AddLevels NewLevels(const v1::BanditSpec& spec, const std::vector<std::string>& listed,
                                       const Surveyor& survey);

}  // namespace covey
