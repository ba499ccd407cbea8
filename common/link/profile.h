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
};

}  // namespace covey
