// The tables of a join, and the model that is being built over them. It turns names into the model's columns.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "common/base/ranges.h"
#include "common/language/syntax.h"

namespace covey {

class Scope {
 public:
  struct Visible {
    int table;
    std::string name;
    bool merged = false;  // USING or NATURAL has made it one with an earlier table's.
  };

  Scope() = default;
  // Has the columns from which a stored model's factors are computed, at their places in that model.
  explicit Scope(const v1::Model& stored);

  v1::Model& model() { return model_; }

  int AddTable(const std::string& name, const std::string& alias, const std::vector<std::string>& columns);
  const std::vector<Visible>& visible() const { return visible_; }
  // The places in visible() of the columns with this name, from left to right.
  Indices Named(const std::string& name) const;
  void Merge(int visible) { visible_[visible].merged = true; }
  // The index in the model, to which the column is added if it is new.
  int Use(int visible);
  // As a formula would write it.
  std::string Spelling(int visible) const;

  v1::Expression Bind(const Syntax& syntax, Dialect dialect);
  // A string where only a number could stand is taken for a quoted name.
  v1::Expression BindNumber(const Syntax& syntax, Dialect dialect);
  // The one table whose columns the expression has; nothing if it has none.
  std::optional<int> TableOf(const v1::Expression& expression, const Place& place, std::string_view advice) const;

 private:
  std::optional<int> Find(const std::vector<std::string>& parts, const Place& place) const;
  [[noreturn]] void Unknown(const Syntax& name) const;
  v1::Expression BindCall(const Syntax& call, Dialect dialect);
  v1::Expression BindChain(std::string_view function, std::span<const Syntax* const> operands, Dialect dialect);

  v1::Model model_;
  std::vector<Visible> visible_;
  std::multimap<std::string, int> by_name_;  // In lower case.
  std::map<int, int> used_;
  int depth_ = 0;
};

}  // namespace covey
