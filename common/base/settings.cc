#include "common/base/settings.h"

#include <toml++/toml.h>

#include <sstream>

#include "common/base/names.h"
#include "common/base/ranges.h"
#include "common/base/text.h"

namespace covey {
namespace {

std::optional<Settings::Names> NamesIn(const toml::node& node) {
  if (!node.is_array()) return std::nullopt;
  Settings::Names names;
  for (const toml::node& item : *node.as_array()) {
    if (!item.is_string()) return std::nullopt;
    names.push_back(item.as_string()->get());
  }
  return names;
}

}  // namespace

struct Settings::Document {
  toml::table table;
};

Settings::Settings(const Path& path) : Settings(path, ReadFile(path)) {}

Settings::Settings(Path path, std::string_view text) : path_(std::move(path)) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  text_ = text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  try {
    document_ = std::make_unique<Document>(Document{toml::parse(text_)});
  } catch (const toml::parse_error& error) {
    Fail("{}, line {}: {}; correct it, and save the file as UTF-8", path_.string(), error.source().begin.line,
         error.description());
  }
  if (Number("format", 1) > 1) Fail("{} was written by a newer Covey; upgrade this one", path_.string());
}

Settings::~Settings() = default;

template <class T>
T Settings::Get(const std::string& key, const std::optional<T>& otherwise, std::string_view expected) {
  asked_.push_back(key);
  const toml::node* node = document_->table.get(key);
  const std::optional<T> value = node == nullptr ? otherwise : node->value<T>();
  if (!value || (node != nullptr && node->is_boolean() != std::is_same_v<T, bool>)) Refuse(key, expected);
  return *value;
}

std::string Settings::Text(const std::string& key, const std::optional<std::string>& otherwise) {
  return Get(key, otherwise, "text in quotes");
}

double Settings::Number(const std::string& key, double otherwise) { return Get<double>(key, otherwise, "a number"); }

bool Settings::Flag(const std::string& key, bool otherwise) { return Get<bool>(key, otherwise, "true or false"); }

Settings::Names Settings::List(const std::string& key) {
  asked_.push_back(key);
  const toml::node* node = document_->table.get(key);
  const std::optional<Names> names = node == nullptr ? Names() : NamesIn(*node);
  if (!names) Refuse(key, R"(a list such as ["a", "b"])");
  return *names;
}

std::optional<std::string> Settings::Word(const std::string& key) {
  const toml::node* node = document_->table.get(key);
  const std::string word = node != nullptr && node->is_number() ? fmt::format("{}", Number(key, 0)) : Text(key, "");
  return node != nullptr ? std::optional(word) : std::nullopt;
}

std::string Settings::With(const std::string& key, std::string_view value) const {
  const toml::node* node = document_->table.get(key);
  if (node == nullptr) return fmt::format("{}\n{} = {}\n", text_, key, value);
  const auto offset = [&](const toml::source_position& position) {
    size_t at = 0;
    for (size_t line = 1; line < position.line; ++line) at = text_.find('\n', at) + 1;
    for (size_t column = 1; column < position.column && at < text_.size(); ++column) {
      while ((text_[++at] & 0xC0) == 0x80) {
      }
    }
    return at;
  };
  return fmt::format("{}{}{}", text_.substr(0, offset(node->source().begin)), value,
                     text_.substr(offset(node->source().end)));
}

void Settings::Refuse(const std::string& key, std::string_view expected) const {
  Fail("{}: {} must be {}", path_.string(), key, expected);
}

void Settings::RefuseUnread() const {
  for (const auto& [key, value] : document_->table) {
    if (!Contains(asked_, key.str()))
      Fail("{}: unknown key {}{}", path_.string(), key.str(), Suggestion(key.str(), asked_));
  }
}

std::string TomlText(std::string_view text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

std::string TomlList(const Settings::Names& names) {
  const Settings::Names quoted = Map(names, TomlText);
  const std::string line = "[" + Join(quoted, ", ") + "]";
  return line.size() <= 80 ? line : "[\n  " + Join(quoted, ",\n  ") + ",\n]";
}

}  // namespace covey
