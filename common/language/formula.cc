#include "common/language/formula.h"

#include <deque>
#include <set>

#include "common/base/limits.h"
#include "common/language/factor.h"
#include "common/model/functions.h"
#include "common/model/value.h"

namespace covey {
namespace {

// Terms in the order in which they came, each a sorted list of factors.
class TermList {
 public:
  explicit TermList(const Place& place) : place_(place) {}

  const std::vector<Indices>& terms() const { return terms_; }

  void Add(Indices term) {
    SortDistinct(term);
    if (Size(term) > limits::kFactorsInTerm) place_.Fail("a term may have at most {} factors", limits::kFactorsInTerm);
    if (known_.insert(term).second) terms_.push_back(term);
    if (Size(terms_) > limits::kTerms)
      place_.Fail("the model has more than {} terms, which is the limit; use fewer", limits::kTerms);
  }
  void Add(const TermList& more) {
    for (const Indices& term : more.terms_) Add(term);
  }
  void Remove(const TermList& unwanted) {
    std::erase_if(terms_,
                  [&](const Indices& term) { return unwanted.known_.contains(term) && known_.erase(term) > 0; });
  }
  void AddProducts(const TermList& left, const TermList& right) {
    for (const Indices& a : left.terms_) {
      for (Indices b : right.terms_) {
        Append(b, a);
        Add(std::move(b));
      }
    }
  }

 private:
  Place place_;
  std::vector<Indices> terms_;
  std::set<Indices> known_;
};

// Factors are first bound in a copy of the scope, so that one which the formula then removes leaves no column behind.
class Expander {
 public:
  explicit Expander(Scope& scope) : scope_(scope), trial_(scope) {}

  void Run(const Syntax& formula) {
    if (!formula.Is("~", 2) || formula.arguments[0].Is("~", 2))
      formula.place.Fail("write a formula as LABEL ~ TERMS, such as y ~ a + b");
    Atom(formula.arguments[0]);
    std::vector<Indices> terms = Expand(formula.arguments[1], /*adding=*/true).terms();
    std::erase(terms, Indices{0});
    std::ranges::stable_sort(terms, {}, &Indices::size);

    Indices kept = {0};
    for (const Indices& term : terms) Append(kept, term);
    SortDistinct(kept);
    v1::Model& model = scope_.model();
    for (const int atom : kept) *model.add_factors() = atoms_[atom](scope_);
    for (const Indices& term : terms) {
      v1::Term& added = *model.add_terms();
      for (const int atom : term) added.add_factors(std::ranges::lower_bound(kept, atom) - kept.begin());
    }
    model.set_intercept(intercept_);
  }

 private:
  using Binder = std::function<v1::Factor(Scope&)>;

  int Atom(const Binder& binder) {
    const v1::Factor factor = binder(trial_);
    const auto [entry, is_new] = index_.emplace(FactorKey(factor), Size(atoms_));
    if (is_new) atoms_.push_back(binder);
    if (factor.has_reference()) atoms_[entry->second] = binder;
    return entry->second;
  }
  int Atom(const Syntax& syntax) {
    return Atom([&syntax](Scope& scope) { return BindFactor(syntax, scope); });
  }

  // `adding` is false under a minus, where 1 removes the intercept.
  TermList Expand(const Syntax& syntax, bool adding) {
    // A long sum leans left, and is walked without recursion.
    std::deque<const Syntax*> steps;
    const Syntax* first = &syntax;
    for (; first->Is("+", 2) || first->Is("-", 2); first = first->arguments.data()) steps.push_front(first);
    if (++depth_ > 3 * limits::kNesting) syntax.place.Fail("this is nested too deeply; simplify it");
    TermList list(syntax.place);
    ExpandProduct(*first, adding, list);
    for (const Syntax* step : steps) {
      const bool plus = step->function == "+";
      const TermList operand = Expand(step->arguments[1], adding == plus);
      plus ? list.Add(operand) : list.Remove(operand);
    }
    --depth_;
    return list;
  }

  void ExpandProduct(const Syntax& syntax, bool adding, TermList& list) {
    const auto operand = [&](int i) { return Expand(syntax.arguments[i], adding); };
    if (syntax.Is("(", 1) || syntax.Is("plus", 1)) return list.Add(operand(0));
    if (syntax.Is("negate", 1)) return list.Remove(Expand(syntax.arguments[0], !adding));
    if (syntax.literal.has_integer() && (syntax.literal.integer() == 0 || syntax.literal.integer() == 1)) {
      intercept_ = (syntax.literal.integer() == 1) == adding;
      return;
    }
    if (syntax.place.Text() == ".") return AllColumns(list);
    if (syntax.function == "poly") return Powers(syntax, list);
    if (syntax.Is("^", 2)) return Crossed(operand(0), syntax.arguments[1], list);
    if (!syntax.Is(":", 2) && !syntax.Is("*", 2) && !syntax.Is("divide", 2)) return list.Add(Indices{Atom(syntax)});

    TermList left = operand(0);
    const TermList right = operand(1);
    if (syntax.function != ":") list.Add(left);
    if (syntax.function == "*") list.Add(right);
    if (syntax.function == "divide") {
      Indices all;
      for (const Indices& term : left.terms()) Append(all, term);
      (left = TermList(syntax.place)).Add(all);
    }
    list.AddProducts(left, right);
  }

  static void Crossed(const TermList& base, const Syntax& power, TermList& list) {
    if (power.literal.integer() < 1)
      power.place.Fail("in a formula, ^ crosses terms up to a whole order; for a power, write I(x^2)");
    list.Add(base);
    for (int order = 2; order <= std::min<int64_t>(power.literal.integer(), limits::kFactorsInTerm + 1); ++order) {
      const TermList so_far = list;
      list.AddProducts(so_far, base);
    }
  }

  void AllColumns(TermList& list) {
    const Indices in_label = ColumnsIn(atoms_[0](trial_).value());
    for (int visible = 0; visible < Size(trial_.visible()); ++visible) {
      if (trial_.visible()[visible].merged || Contains(in_label, trial_.Use(visible))) continue;
      list.Add(Indices{Atom([visible](Scope& scope) {
        v1::Factor factor;
        factor.set_name(scope.Spelling(visible));
        factor.set_table(scope.visible()[visible].table);
        *factor.mutable_value() = ColumnExpression(scope.Use(visible));
        return factor;
      })});
    }
  }

  void Powers(const Syntax& call, TermList& list) {
    const std::vector<Syntax>& arguments = call.arguments;
    const auto is_true = [](const Syntax& flag) { return flag.literal.integer() == 1 || flag.place.Text() == "T"; };
    if (arguments.size() != 3 || arguments[1].literal.integer() < 1 || arguments[2].keyword != "raw" ||
        !is_true(arguments[2])) {
      call.place.Fail(
          "write poly(x, DEGREE, raw = TRUE), which gives the same fitted values as orthogonal polynomials");
    }
    for (int64_t power = 1; power <= arguments[1].literal.integer(); ++power) {
      list.Add(Indices{Atom([&call, power](Scope& scope) {
        v1::Factor factor = BindFactor(call.arguments[0], scope);
        if (factor.category()) call.place.Fail("poly needs a number");
        factor.set_name(fmt::format("{}{}", call.place.Text(), power));
        if (power > 1)
          *factor.mutable_value() =
              CallExpression("pow", std::array{factor.value(), LiteralExpression(IntegerValue(power))});
        return factor;
      })});
    }
  }

  Scope& scope_;
  Scope trial_;
  std::vector<Binder> atoms_;
  std::map<std::string, int> index_;
  bool intercept_ = true;
  int depth_ = 0;
};

}  // namespace

void ParseFormula(std::string_view source, Scope& scope) { Expander(scope).Run(ParseWhole(source, Dialect::kR)); }

}  // namespace covey
