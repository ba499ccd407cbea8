#include "client/policy/policy.h"

#include <absl/strings/str_split.h>

#include <mutex>
#include <variant>

#include "common/base/assignments.h"
#include "common/base/names.h"
#include "common/base/ranges.h"
#include "common/base/text.h"
#include "common/tls/secrets.h"

namespace covey {
namespace {

struct PolicyKey {
  std::string name;
  std::variant<NameList Policy::*, double Policy::*, bool Policy::*, std::string Policy::*> member;
  std::string_view comment;
  std::vector<std::string> choices = {};
};

const std::vector<PolicyKey>& PolicyKeys() {
  static const std::vector<PolicyKey> kKeys = {
      {"tables", &Policy::tables, "The tables and views that jobs may read. Their names go to the coordinator."},
      {"columns", &Policy::columns,
       "Their columns that jobs may read. One that is added later stays private until it is listed."},
      {"categories", &Policy::categories,
       "Columns that may be categories. A value that min_level_rows of your rows have is then named to the\n"
       "# federation. Every column of a public table may be one."},
      {"filter_on", &Policy::filter_on,
       "Columns that may pick rows: in --where, as --weights, or joined to a pooled table."},
      {"public", &Policy::public_tables,
       "Tables that may be pooled. Their keys and their sums for each key reach the federation unmasked."},
      {"min_owners", &Policy::min_owners,
       "A total is opened only if this many owners put rows into it, and into each level unless by_owner is on."},
      {"min_rows", &Policy::min_rows,
       "... and only if, over all owners, this many rows take part of each table that gives the model a column."},
      {"min_level_rows", &Policy::min_level_rows,
       "... and only if each level, cell, fold and value of a 0/1 column has this many rows of the label's table."},
      {"max_terms_per_row", &Policy::max_terms_per_row,
       "... and only if the model has at most this many terms for each row of the label's table."},
      {"expressions", &Policy::expressions,
       "Allows terms beyond columns, factor, log, sqrt, the parts of a date, and products up to degree 3."},
      {"by_owner", &Policy::by_owner, "Allows jobs that tell owners apart: the category .owner, and --owners."},
      {"bandits",
       &Policy::bandits,
       R"("none"; "local", where only masked sums leave; or "global", where pulled arms and their rewards do too.)",
       {"none", "local", "global"}},
      {"approval",
       &Policy::approval,
       R"("auto", or "manual" to hold each job until `covey-client approve`.)",
       {"auto", "manual"}},
      {"analysts", &Policy::analysts, "The analysts whom this owner serves. If none is listed, it serves all."},
  };
  return kKeys;
}

void ReadKey(Settings& file, const PolicyKey& key, NameList& list) { list.names = file.List(key.name); }
void ReadKey(Settings& file, const PolicyKey& key, bool& flag) { flag = file.Flag(key.name, flag); }
void ReadKey(Settings& file, const PolicyKey& key, double& number) {
  number = file.Number(key.name, number);
  if (!(number >= 0)) file.Refuse(key.name, "zero or more");
}
void ReadKey(Settings& file, const PolicyKey& key, std::string& choice) {
  choice = file.Text(key.name, choice);
  if (!Contains(key.choices, choice)) file.Refuse(key.name, "one of " + Listing(key.choices));
}

void ReadKey(Settings& file, const PolicyKey& key, Policy& policy) {
  std::visit([&](auto member) { ReadKey(file, key, policy.*member); }, key.member);
}

std::string AsToml(const NameList& list) { return TomlList(list.names); }
std::string AsToml(const std::string& choice) { return TomlText(choice); }
std::string AsToml(auto number_or_flag) { return fmt::format("{}", number_or_flag); }

std::string AsToml(const Policy& policy, const PolicyKey& key) {
  return std::visit([&](auto member) { return AsToml(policy.*member); }, key.member);
}

Policy ParsePolicy(const Path& path, std::string_view text) {
  Settings file(path, text);
  Policy policy;
  for (const PolicyKey& key : PolicyKeys()) ReadKey(file, key, policy);
  file.RefuseUnread();
  return policy;
}

}  // namespace

std::string QualifiedName(std::string_view table, std::string_view column) {
  return fmt::format("{}.{}", table, column);
}

bool NameList::Has(std::string_view name) const { return HasName(names, name); }

bool NameList::Has(std::string_view table, std::string_view column) const { return Has(QualifiedName(table, column)); }

std::vector<std::string> NameList::ColumnsOf(std::string_view table) const {
  const std::string prefix = QualifiedName(table, "");
  std::vector<std::string> columns;
  for (const std::string& name : names) {
    if (SameName(name.substr(0, prefix.size()), prefix)) columns.push_back(name.substr(prefix.size()));
  }
  return columns;
}

void NameList::Add(const std::string& name) {
  if (!Has(name)) names.push_back(name);
}

void NameList::Remove(std::string_view name) {
  std::erase_if(names, [&](const std::string& listed) { return SameName(listed, name); });
}

Policy Policy::Read(const Path& path) {
  // A daemon reads the file at every step of every job, and it seldom changes.
  static std::mutex mutex;
  static std::pair<std::string, Policy> last;
  const std::string text = ReadFile(path);
  const std::lock_guard lock(mutex);
  if (text != last.first) last = {text, ParsePolicy(path, text)};
  return last.second;
}

std::string Policy::DefaultText() {
  std::string text =
      "# What may leave this owner. The daemon follows this file as soon as it is saved.\n"
      "# `covey-client share`, `unshare` and `policy` edit it too.\nformat = 1\n";
  for (const PolicyKey& key : PolicyKeys())
    text += fmt::format("\n# {}\n{} = {}\n", key.comment, key.name, AsToml({}, key));
  return text;
}

void Policy::Edit(const Path& path, const std::function<void(Policy&)>& change) {
  const FileLock lock(path.string() + ".lock");
  const std::string original = ReadFile(path);
  std::string text = original;
  const Policy before = ParsePolicy(path, text);
  Policy after = before;
  change(after);
  for (const PolicyKey& key : PolicyKeys()) {
    if (AsToml(after, key) != AsToml(before, key)) text = Settings(path, text).With(key.name, AsToml(after, key));
  }
  ParsePolicy(path, text);
  if (text != original) WritePrivateFile(path, text);
}

void Policy::Set(const std::string& assignment) {
  const auto [left, value] = ParseAssignment(assignment, "KEY=VALUE, such as min_rows=20");
  const bool adds = left.ends_with('+');
  const std::string key = left.substr(0, left.size() - adds);
  const auto known = std::ranges::find(PolicyKeys(), key, &PolicyKey::name);
  if (known == PolicyKeys().end()) {
    Fail<UsageError>("the policy has no key {}{}", key, Suggestion(key, Map(PolicyKeys(), &PolicyKey::name)));
  }
  if (const auto* list = std::get_if<NameList Policy::*>(&known->member)) {
    if (!adds) this->** list = {};
    for (const auto name : absl::StrSplit(value, ',', absl::SkipEmpty())) (this->**list).Add(std::string(name));
    return;
  }
  if (adds) Fail<UsageError>("{} is not a list; write {}={}", key, key, value);
  std::optional<Settings> line;
  try {
    line.emplace(assignment, key + " = " + (known->choices.empty() ? value : TomlText(value)));
  } catch (const Error&) {
    Fail<UsageError>("{} cannot be {}; give a value such as {}", key, value, AsToml({}, *known));
  }
  ReadKey(*line, *known, *this);
}

std::string Policy::Hash() const {
  return Hex(Sha256(Join(Map(PolicyKeys(), [&](const PolicyKey& key) { return AsToml(*this, key); }), "\n")))
      .substr(0, 12);
}

v1::Catalog Policy::Shared(const v1::Catalog& all) const {
  v1::Catalog shared;
  shared.set_policy(Hash());
  for (const v1::Catalog::Entry& table : all.tables()) {
    if (!tables.Has(table.name())) continue;
    v1::Catalog::Entry& entry = *shared.add_tables();
    entry.set_name(table.name());
    entry.set_unreadable(table.unreadable());
    for (int c = 0; c < table.columns_size(); ++c) {
      if (!columns.Has(table.name(), table.columns(c))) continue;
      entry.add_columns(table.columns(c));
      entry.add_types(table.types(c));
    }
  }
  return shared;
}

}  // namespace covey
