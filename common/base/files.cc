#include "common/base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "common/base/error.h"

namespace covey {

void FailOn(std::string_view action, const Path& path) {
  Fail("cannot {} {}: {}", action, path.string(), std::system_category().message(errno));
}

Descriptor::Descriptor(const Path& path, int flags) : descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0600)) {
  if (descriptor_ < 0) FailOn((flags & O_CREAT) != 0 ? "write" : "read", path);
}

Descriptor::~Descriptor() { close(descriptor_); }

std::string ReadFile(const Path& path) {
  const Descriptor file(path, O_RDONLY);
  std::string content;
  std::array<char, 1 << 16> buffer;
  while (const ssize_t size = read(file.get(), buffer.data(), buffer.size())) {
    if (size < 0) FailOn("read", path);
    content.append(buffer.data(), size);
  }
  return content;
}

void WritePrivateFile(const Path& path, std::string_view content, Durability survives) {
  const Path draft = fmt::format("{}.{}.new", path.string(), gettid());
  try {
    const Descriptor file(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
    while (!content.empty()) {
      const ssize_t written = write(file.get(), content.data(), content.size());
      if (written < 0) FailOn("write", path);
      content.remove_prefix(written);
    }
    if (survives == Durability::kPowerCut && fsync(file.get()) != 0) FailOn("write", path);
    if (rename(draft.c_str(), path.c_str()) != 0) FailOn("replace", path);
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
  if (survives == Durability::kPowerCut) Flush(std::filesystem::absolute(path).parent_path());
}

void Flush(const Path& path) {
  if (fsync(Descriptor(path, O_RDONLY).get()) != 0) FailOn("write", path);
}

void MakePrivateFolder(const Path& path) {
  std::error_code error;
  if (std::filesystem::create_directories(path, error)) {
    std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
  }
  if (error) Fail("cannot make the folder {}: {}", path.string(), error.message());
}

FileLock::FileLock(const Path& path) : file_(path, O_RDWR | O_CREAT) {
  if (flock(file_.get(), LOCK_EX) != 0) FailOn("lock", path);
}

FileLock::FileLock(const Path& path, std::string_view if_held) : file_(path, O_RDWR | O_CREAT) {
  if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0) Fail("{}", if_held);
}

bool FileLock::IsHeld(const Path& path) {
  return flock(Descriptor(path, O_RDWR | O_CREAT).get(), LOCK_EX | LOCK_NB) != 0;
}

TemporaryFolder::TemporaryFolder(const Path& parent) {
  std::string name = parent / "covey-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) FailOn("make", name);
  path_ = name;
  if_interrupted_.emplace([this](int /*signal*/) { Remove(); });
}

void TemporaryFolder::Remove() const {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace covey
