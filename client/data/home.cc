#include "client/data/home.h"

#include "client/data/schema.h"
#include "client/policy/policy.h"
#include "common/tls/secrets.h"

namespace covey {
namespace {

constexpr const char* kOwnerFile = "owner.toml";

}  // namespace

bool Home::IsSetUp(const Path& folder) { return std::filesystem::exists(folder / kOwnerFile); }

Home::Home(Path folder) : folder_(std::move(folder)) {
  if (!IsSetUp(folder_)) {
    Fail("{0} is not an owner's folder; make it one with `covey-client join TOKEN --dir {0} --db FILE`",
         folder_.string());
  }
  Settings file(folder_ / kOwnerFile);
  data_ = folder_ / file.Text("db");
  fold_secret_ = file.Text("fold_secret");
  file.RefuseUnread();
}

Home Home::Create(const Path& folder, const Path& data) {
  ReadCatalog(data);
  MakePrivateFolder(folder);
  if (!std::filesystem::exists(folder / "policy.toml")) WritePrivateFile(folder / "policy.toml", Policy::DefaultText());
  const std::string secret = IsSetUp(folder) ? Home(folder).fold_secret() : Hex(RandomBytes(32));
  WritePrivateFile(
      folder / kOwnerFile,
      fmt::format(
          "format = 1\n# The data, which is only ever read.\ndb = {}\n# Deals rows into folds.\nfold_secret = {}\n",
          TomlText(std::filesystem::absolute(data).string()), TomlText(secret)));
  return Home(folder);
}

}  // namespace covey
