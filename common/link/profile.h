// What a member needs to reach its coordinator. Analysts and owners keep it in a TOML file.
#pragma once

#include <string>

#include "common/base/files.h"

namespace covey {

struct Profile {
  static Profile Read(const Path& path);
  void Write(const Path& path) const;

  std::string name;
  std::string address;
  // In PEM:
  std::string authority;
  std::string certificate;
  std::string key;

  std::string proxy = {};       // A URL, if the coordinator is reached through one.
  std::string invitation = {};  // A hash of the token that an owner joined with.
};

}  // namespace covey
