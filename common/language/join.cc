#include "common/language/join.h"

#include "common/base/limits.h"
#include "common/base/names.h"
#include "common/model/catalog.h"

namespace covey {
namespace {

void AddFilter(const v1::Expression& condition, const Place& place, std::string_view advice, Scope& scope) {
  *scope.model().mutable_tables(scope.TableOf(condition, place, advice).value_or(0))->add_filters() = condition;
}

class JoinParser {
 public:
  JoinParser(std::string_view source, const Tables& tables, Scope& scope)
      : lexer_(source, Dialect::kSql), tables_(tables), scope_(scope) {}

  std::vector<std::string> Parse() && {
    Table();
    while (!lexer_.Accept(";") && lexer_.Peek().kind != Token::kEnd) Join();
    lexer_.ExpectEnd();
    return std::move(natural_matches_);
  }

 private:
  bool SeesKeyword() const {
    constexpr std::array kKeywords = {"JOIN", "INNER", "NATURAL", "CROSS", "LEFT",  "RIGHT", "FULL",  "OUTER",
                                      "ON",   "USING", "WHERE",   "GROUP", "ORDER", "LIMIT", "UNION", "SELECT"};
    return std::ranges::any_of(kKeywords, [&](const char* keyword) { return lexer_.Sees(keyword); });
  }

  std::string Name(std::string_view wanted) {
    if (lexer_.Peek().kind != Token::kName) lexer_.Unexpected(wanted);
    return covey::Join(lexer_.Take().parts, ".");
  }

  int Table() {
    if (lexer_.Sees("(") || lexer_.Sees("SELECT")) {
      lexer_.Peek().place.Fail("a subquery or a join in brackets is not supported; put it in a view, and name that");
    }
    const std::string name = Name("a table");
    const v1::Catalog::Entry* entry = FindTable(tables_.catalog, name);
    if (entry == nullptr) {
      lexer_.Last().Fail<Error>("{}{}", fmt::format(fmt::runtime(tables_.if_unknown), name),
                                Suggestion(name, TableNames(tables_.catalog)));
    }
    if (!entry->unreadable().empty()) lexer_.Last().Fail<Error>("SQLite cannot read {}: {}", name, entry->unreadable());
    const bool has_alias = lexer_.Accept("AS") || (lexer_.Peek().kind == Token::kName && !SeesKeyword());
    const std::string alias = has_alias ? Name("an alias") : entry->name();
    if (HasName(Map(scope_.model().tables(), &v1::Table::alias), alias)) {
      lexer_.Last().Fail("two tables are called {0}; give each an alias, as in {1} a JOIN {1} b", alias, name);
    }
    if (scope_.model().tables_size() == limits::kTables)
      lexer_.Last().Fail("a join may have at most {} tables", limits::kTables);
    return scope_.AddTable(entry->name(), alias, ToVector(entry->columns()));
  }

  void RefuseOtherJoins() const {
    const Place& place = lexer_.Peek().place;
    if (lexer_.Sees("LEFT") || lexer_.Sees("RIGHT") || lexer_.Sees("FULL") || lexer_.Sees("OUTER")) {
      place.Fail(
          "a {} join is not supported; write JOIN, since rows with no partner would be left out for their gaps, or "
          "have the owners share a view that fills those",
          place.Text());
    }
    if (lexer_.Sees("CROSS") || lexer_.Sees(","))
      place.Fail("a CROSS or comma join is not supported; write JOIN ... ON, or use a view");
    if (lexer_.Sees("WHERE")) place.Fail("WHERE does not belong in --from; put the condition in --where");
  }

  void Join() {
    const bool natural = lexer_.Accept("NATURAL");
    RefuseOtherJoins();
    lexer_.Accept("INNER");
    lexer_.Expect("JOIN");
    const int table = Table();
    if (natural) {
      Natural(table);
    } else if (lexer_.Accept("USING")) {
      lexer_.Expect("(");
      do {
        const std::string column = Name("a column");
        if (!Match(table, column))
          lexer_.Last().Fail<Error>("USING needs a column {} on both sides; join them with ON", column);
      } while (lexer_.Accept(","));
      lexer_.Expect(")");
    } else if (lexer_.Accept("ON")) {
      const Syntax on = ParseExpression(lexer_);
      for (const Syntax* condition : Flatten(on, "and")) On(*condition);
    } else {
      lexer_.Unexpected("ON or USING");
    }
  }

  void Natural(int table) {
    const size_t before = natural_matches_.size();
    for (const Scope::Visible& column : scope_.visible()) {
      if (column.table == table && Match(table, column.name)) {
        natural_matches_.push_back(scope_.model().tables(table).alias() + "." + column.name);
      }
    }
    if (natural_matches_.size() == before) {
      lexer_.Last().Fail<Error>("this table has no column's name in common with the earlier ones; join it with ON");
    }
  }

  // Joins the newest table's column to the leftmost one of that name.
  bool Match(int table, const std::string& name) {
    const Indices named = scope_.Named(name);
    if (named.size() < 2 || scope_.visible()[named.back()].table != table) return false;
    const int left = scope_.Use(named.front());
    Equate(left, scope_.Use(named.back()));
    scope_.Merge(named.back());
    return true;
  }

  void On(const Syntax& condition) {
    const v1::Expression bound = scope_.Bind(condition, Dialect::kSql);
    const auto& sides = bound.call().arguments();
    const auto table = [&](int side) { return scope_.model().columns(sides[side].column()).table(); };
    if (bound.call().function() == "=" && sides[0].has_column() && sides[1].has_column() && table(0) != table(1)) {
      return Equate(sides[0].column(), sides[1].column());
    }
    AddFilter(
        bound, condition.place,
        "a join must be by equalities of columns, and not by an inequality or an expression; have the owners share a "
        "view that does this join, or that computes a key",
        scope_);
  }

  void Equate(uint32_t left, uint32_t right) {
    v1::Equality& equality = *scope_.model().add_equalities();
    equality.set_left(left);
    equality.set_right(right);
  }

  Lexer lexer_;
  const Tables& tables_;
  Scope& scope_;
  std::vector<std::string> natural_matches_;
};

}  // namespace

std::vector<std::string> ParseJoin(std::string_view source, const Tables& tables, Scope& scope) {
  return JoinParser(source, tables, scope).Parse();
}

void ParseWhere(std::string_view source, Scope& scope) {
  const Syntax where = ParseWhole(source, Dialect::kSql);
  for (const Syntax* condition : Flatten(where, "and")) {
    AddFilter(scope.Bind(*condition, Dialect::kSql), condition->place,
              "each condition of --where must be on one table; join with ON in --from, or use a view", scope);
  }
}

}  // namespace covey
