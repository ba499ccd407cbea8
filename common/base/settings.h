// Reads a TOML file strictly: a value of the wrong type, or a key that nobody asks for, is an error.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "common/base/files.h"

namespace covey {

class Settings {
 public:
  using Names = std::vector<std::string>;

  // Fails if the file's `format` is newer than 1.
  explicit Settings(const Path& path);
  // Parses `text`, as if it stood in that file.
  Settings(Path path, std::string_view text);
  ~Settings();

  std::string Text(const std::string& key, const std::optional<std::string>& otherwise = std::nullopt);
  double Number(const std::string& key, double otherwise);
  bool Flag(const std::string& key, bool otherwise);
  Names List(const std::string& key);
  // Text or a number, as it would stand in a command line.
  std::optional<std::string> Word(const std::string& key);

  // The file's text with `key` set to `value`, which is TOML. Comments and all else stay as they are.
  std::string With(const std::string& key, std::string_view value) const;

  [[noreturn]] void Refuse(const std::string& key, std::string_view expected) const;
  void RefuseUnread() const;

 private:
  struct Document;

  template <class T>
  T Get(const std::string& key, const std::optional<T>& otherwise, std::string_view expected);

  Path path_;
  std::string text_;
  std::unique_ptr<Document> document_;
  Names asked_;
};

std::string TomlText(std::string_view text);
std::string TomlList(const Settings::Names& names);

}  // namespace covey
