// Files and folders that only their user can read.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/interruption.h"

namespace covey {

using Path = std::filesystem::path;

std::string ReadFile(const Path& path);

enum class Durability { kPowerCut, kCrash };

// Replaces the file in one step: a reader sees all of the old content or all of the new.
void WritePrivateFile(const Path& path, std::string_view content, Durability survives = Durability::kPowerCut);

// Waits until the disk has this file, or the names in this folder.
void Flush(const Path& path);

void MakePrivateFolder(const Path& path);

class Descriptor {
 public:
  // Opens `path` with open(2)'s flags.
  Descriptor(const Path& path, int flags);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

// An exclusive lock that ends with the object or the process.
class FileLock {
 public:
  // Waits for the lock.
  explicit FileLock(const Path& path);
  // Fails with `if_held` instead of waiting.
  FileLock(const Path& path, std::string_view if_held);

  static bool IsHeld(const Path& path);

 private:
  Descriptor file_;
};

// A new folder that is removed, with its content, at the end of the scope.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const Path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { Remove(); }

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  void Remove() const;

  Path path_;
  std::optional<IfInterrupted> if_interrupted_;  // It may hold copies of data.
};

// Throws an Error that says what could not be done to `path`, and errno's reason.
[[noreturn]] void FailOn(std::string_view action, const Path& path);

}  // namespace covey
