#include "cli/session/own_files.h"

#include <absl/strings/ascii.h>
#include <sys/stat.h>

#include <random>
#include <set>

#include "client/job/fit_job.h"
#include "common/base/names.h"
#include "common/base/parallel.h"
#include "common/base/process.h"

namespace covey {
namespace {

constexpr uint32_t kSavedFitFormat = 1;

Path SavedFits() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state != nullptr && *state != '\0') return Path(state) / "covey/fits";
  if (home == nullptr) Fail("there is nowhere to keep fits; set HOME or XDG_STATE_HOME");
  return Path(home) / ".local/state/covey/fits";
}

}  // namespace

std::vector<std::string> OwnerNames(const std::vector<Path>& files) {
  std::vector<std::string> names;
  std::set<std::pair<dev_t, ino_t>> seen;
  for (const Path& file : files) {
    struct stat status {};
    if (stat(file.c_str(), &status) == 0 && !seen.emplace(status.st_dev, status.st_ino).second)
      Fail<UsageError>("{} is given twice, so its rows would count twice; give it once", file.string());
    std::string stem = file.stem().string().substr(0, 50);
    std::ranges::replace_if(
        stem, [](char c) { return !absl::ascii_isalnum(c) && c != '.' && c != '-'; }, '_');
    if (stem.empty() || !absl::ascii_isalnum(stem[0]) || SameName(stem, "admin")) stem.insert(0, "owner-");
    std::string name = stem;
    for (int copy = 2; HasName(names, name); ++copy) name = fmt::format("{}-{}", stem, copy);
    names.push_back(name);
  }
  return names;
}

OwnFiles::OwnFiles(const std::vector<Path>& files, std::function<void(const v1::Progress&)> report,
                   Relations::Options reading)
    : report_(std::move(report)), reading_(std::move(reading)) {
  for (size_t i = 0; const std::string& name : OwnerNames(files)) {
    files_[name] = files[i++];
    catalogs_[name] = ReadCatalog(files_[name]);
  }
}

Venue::Job OwnFiles::Begin() {
  const auto jobs = std::make_shared<std::map<std::string, FitJob>>();
  const auto exchange = [this, jobs](const Requests& requests) {
    Replies replies;
    for (const auto& [owner, request] : requests) {
      const Shard::Options options{
          .access = {files_.at(owner)}, .owner = owner, .threads = Cores(), .reading = reading_};
      v1::Progress progress;
      progress.set_owner(owner);
      progress.set_activity("working");
      Report(progress);
      try {
        replies[owner] = jobs->try_emplace(owner, options, std::nullopt).first->second.Answer(*request);
      } catch (const Error& error) {
        replies[owner].mutable_failure()->set_message(error.what());
      }
      progress.set_activity("done");
      Report(progress);
    }
    return replies;
  };
  std::random_device random;
  return {fmt::format("{}{:08x}{:02x}", kIdPrefix, random(), random() & 0xFF), exchange};
}

void OwnFiles::Save(const v1::Fit& fit, const v1::Totals& totals) {
  v1::SavedFit saved;
  saved.set_format(kSavedFitFormat);
  *saved.mutable_fit() = fit;
  *saved.mutable_totals() = totals;
  try {
    MakePrivateFolder(SavedFits());
    WritePrivateFile(SavedFits() / fit.id(), saved.SerializeAsString(), Durability::kCrash);
  } catch (const Error& error) {
    LogWarning(fmt::format("the fit is not kept for `covey show`: {}", error.what()));
  }
}

v1::SavedFit OwnFiles::Load(const std::string& id, bool /*with_totals*/) {
  CheckName(id);
  const Path file = SavedFits() / id;
  if (!std::filesystem::exists(file))
    Fail("there is no fit {} in {}; a fit's id is in the first line of its report", id, SavedFits().string());
  v1::SavedFit saved;
  if (!saved.ParseFromString(ReadFile(file)) || saved.fit().id() != id)
    Fail("{} is damaged; run the fit again", file.string());
  if (saved.format() > kSavedFitFormat) Fail("{} was written by a newer Covey; upgrade this one", file.string());
  return saved;
}

}  // namespace covey
