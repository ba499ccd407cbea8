#include "server/members/backup.h"

#include "server/members/authority.h"
#include "sql/coordinator.h"

namespace covey {

void BackUp(const Path& folder, const Path& copy) {
  const Authority is_a_coordinator(folder);
  if (std::filesystem::exists(copy)) Fail("{} exists; name a new folder for the backup", copy.string());
  const Path target = std::filesystem::absolute(copy / "").parent_path();
  const TemporaryFolder draft(target.parent_path());
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() == ".toml") WritePrivateFile(draft / file.path().filename(), ReadFile(file));
  }
  // Neither file refers to the other's rows, so they need not be of one instant.
  for (const Path& file : {Authority::State(folder), Authority::Bandits(folder)}) {
    if (!std::filesystem::exists(file)) continue;
    WritePrivateFile(draft / file.filename(), "");
    Database(file, Database::Access::kRead).Run("VACUUM INTO ?1", (draft / file.filename()).string());
    Flush(draft / file.filename());
  }
  // Not through a Store, which would migrate the copy of an older version's folder.
  if (Database state(Authority::State(draft.path()), Database::Access::kWrite);
      state.Integer("PRAGMA user_version") >= 2)
    state.Run(sql::coordinator::kMarkBackup);
  if (std::rename(draft.path().c_str(), target.c_str()) != 0) FailOn("make", copy);
  Flush(target.parent_path());
}

}  // namespace covey
