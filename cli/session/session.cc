#include "cli/session/session.h"

#include "common/base/names.h"
#include "common/model/catalog.h"

namespace covey {
namespace {

void Unite(v1::Catalog::Entry& united, const v1::Catalog::Entry& table) {
  if (table.unreadable().empty()) united.clear_unreadable();
  if (std::ranges::equal(united.columns(), table.columns())) return;
  for (int c = 0; c < table.columns_size(); ++c) {
    if (!HasColumn(united, table.columns(c))) united.add_columns(table.columns(c));
  }
}

}  // namespace

Session::Session(const Target& target) : Session(target, !target.files.empty()) {}

Session::Session(const Target& target, const std::string& id)
    : Session({target.profile}, id.starts_with(OwnFiles::kIdPrefix)) {}

Session::Session(const Target& target, bool own) {
  if (own) {
    own_.emplace(target.files, [this](const v1::Progress& progress) { progress_->Update(progress); });
  } else {
    remote_.emplace(target.profile);
  }
}

v1::Event Session::Run(v1::Task task) {
  task.set_listed(std::exchange(listed_, task.has_tables()));
  ProgressLine progress;
  progress_ = &progress;
  return own_ ? Analyse(task, *own_)
              : remote_->Analyse(task, [&](const v1::Progress& update) { progress.Update(update); });
}

Catalogs Session::ListCatalogs() {
  if (own_) return own_->ListCatalogs();
  v1::Task task;
  task.mutable_tables();
  const v1::Event event = Run(task);
  return {event.tables().owners().begin(), event.tables().owners().end()};
}

Tables Session::ListTables() {
  Tables tables;
  if (remote_) tables.if_unknown = "no owner shares a table {} (that takes `covey-client share`)";
  const Catalogs catalogs = ListCatalogs();
  if (catalogs.empty()) Fail("no owner has joined yet; invite one with `covey invite NAME`");
  std::vector<v1::Catalog::Entry> united;
  for (const auto& [owner, catalog] : catalogs) {
    if (!catalog.unreadable().empty() && catalogs.size() == 1) Fail("at {}: {}", owner, catalog.unreadable());
    if (!catalog.unreadable().empty())
      tables.if_unknown = "no owner that can read its data shares a table {} (see `covey tables`)";
    for (const v1::Catalog::Entry& table : catalog.tables()) {
      const auto same =
          std::ranges::find_if(united, [&](const auto& other) { return SameName(other.name(), table.name()); });
      same == united.end() ? united.push_back(table) : Unite(*same, table);
    }
  }
  tables.catalog.mutable_tables()->Assign(united.begin(), united.end());
  return tables;
}

v1::Fit Session::Show(const std::string& id) {
  v1::Task task;
  task.set_show(id);
  const v1::Event result = Run(task);
  if (!result.has_fit()) Fail("job {0} is no fit; `covey show {0}` prints it", id);
  return result.fit();
}

}  // namespace covey
