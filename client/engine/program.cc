#include "client/engine/program.h"

namespace covey {

class Programs::Builder {
 public:
  Builder(Programs& programs, int node, const Indices& categories, bool is_view);

  Program& program() { return program_; }

  // The output of a view that is this product.
  int Mean(const Monomial& monomial);
  void Total(int i, int j);
  // Places the columns and the outputs, once all programs have all of theirs.
  void Finish();

 private:
  // A column of z, before its place is known.
  struct Operand {
    enum Source { kOne = -3, kOwn = -2, kProduct = -1 };
    int source;  // One of those, or a child.
    int index;
  };

  int Branch(int variable) const { return plan_.tree().BranchTo(node_, plan_.OfVariable(variable).table); }
  Builder& ViewOf(int child);
  int ChooseLateChild();
  Operand Column(const Monomial& monomial);
  Operand NewColumn(const Monomial& monomial);

  Programs& programs_;
  const Plan& plan_;
  int node_;
  Program program_;
  std::vector<Indices> categories_below_;  // For each child.
  absl::flat_hash_map<Monomial, Operand> columns_;
  absl::flat_hash_map<Monomial, int> means_;
  std::vector<std::pair<Operand, Operand>> products_;
  std::vector<std::pair<Operand, Operand>> outputs_;
};

Programs::Builder::Builder(Programs& programs, int node, const Indices& categories, bool is_view)
    : programs_(programs), plan_(programs.plan_), node_(node), categories_below_(plan_.tree()[node].children.size()) {
  program_.categories = categories;
  program_.keyed = is_view || !categories.empty() || plan_.model().folds();
  program_.feeds.resize(categories_below_.size());
  for (const int category : categories) {
    const Origin origin = plan_.OfCategory(category);
    const int child = plan_.tree().BranchTo(node, origin.table);
    program_.levels.push_back({child, child < 0 ? origin.place : AddOnce(categories_below_[child], category)});
  }
  for (int child = 0; child < Size(categories_below_); ++child) {
    if (!categories_below_[child].empty()) ViewOf(child);
  }
}

Programs::Builder& Programs::Builder::ViewOf(int child) {
  Builder& view = programs_.BuilderFor(plan_.tree()[node_].children[child], categories_below_[child], /*is_view=*/true);
  program_.feeds[child].view = &view.program_;
  return view;
}

Programs::Builder::Operand Programs::Builder::Column(const Monomial& monomial) {
  if (const auto found = columns_.find(monomial); found != columns_.end()) return found->second;
  const Operand column = NewColumn(monomial);
  columns_.emplace(monomial, column);
  return column;
}

Programs::Builder::Operand Programs::Builder::NewColumn(const Monomial& monomial) {
  if (monomial.empty()) return {Operand::kOne, 0};
  // Splits off one own variable, or all that lie under one child.
  const int child = Branch(monomial.back());
  Monomial part;
  Monomial rest;
  for (int i = 0; i < Size(monomial); ++i) {
    const bool in_part = child < 0 ? i + 1 == Size(monomial) : Branch(monomial[i]) == child;
    (in_part ? part : rest).push_back(monomial[i]);
  }
  if (!rest.empty()) {
    const std::pair operands{Column(rest), Column(part)};
    products_.push_back(operands);
    return {Operand::kProduct, Size(products_) - 1};
  }
  if (child >= 0) return {child, ViewOf(child).Mean(part)};
  program_.own.push_back(plan_.OfVariable(part[0]).place);
  return {Operand::kOwn, Size(program_.own) - 1};
}

int Programs::Builder::Mean(const Monomial& monomial) {
  const auto [mean, is_new] = means_.emplace(monomial, Size(outputs_));
  const int output = mean->second;
  if (is_new) outputs_.emplace_back(Column({}), Column(monomial));
  return output;
}

void Programs::Builder::Total(int i, int j) {
  const Monomial& a = plan_.basis().blocks()[i].variables;
  const Monomial& b = plan_.basis().blocks()[j].variables;
  program_.pairs.emplace_back(i, j);
  // Two means from one child do not multiply, so that child's variables all go to the left.
  const auto meets_left = [&](int variable) {
    const int child = Branch(variable);
    return child >= 0 && std::ranges::any_of(a, [&](int other) { return Branch(other) == child; });
  };
  if (std::ranges::none_of(b, meets_left)) {
    outputs_.push_back({Column(a), Column(b)});
    return;
  }
  Monomial left = a;
  Append(left, Filter(b, meets_left));
  std::ranges::sort(left);
  outputs_.push_back({Column(left), Column(Filter(b, std::not_fn(meets_left)))});
}

int Programs::Builder::ChooseLateChild() {
  const auto rows = [&](int node) { return plan_.selection(node).rowids ? plan_.selection(node).rowids->Span() : NAN; };
  int late = -1;
  int widest = kernels::kRun - 1;
  for (int child = 0; child < Size(program_.feeds) && !program_.keyed && products_.empty(); ++child) {
    // Its sums are to stay in the cache, and each to serve many rows.
    const double keys = rows(plan_.tree()[node_].children[child]);
    if (program_.feeds[child].view == nullptr || !(keys <= 8192 && 8 * keys <= rows(node_))) continue;
    if (Size(ViewOf(child).outputs_) > widest) widest = Size(ViewOf(late = child).outputs_);
  }
  return late;
}

void Programs::Builder::Finish() {
  const int late = program_.late = ChooseLateChild();
  using kernels::kRun;
  int width = 1 + Size(program_.own);
  for (int child = 0; child < Size(program_.feeds); ++child) {
    program_.feeds[child].column = width;
    if (program_.feeds[child].view != nullptr && child != late) width += Size(ViewOf(child).outputs_);
  }
  const auto place = [&](Operand operand) {
    if (operand.source >= 0) return program_.feeds[operand.source].column + operand.index;
    return operand.source == Operand::kOne ? 0 : (operand.source == Operand::kOwn ? 1 : width) + operand.index;
  };
  for (const auto& [left, right] : products_) {
    program_.products.push_back({width + Size(program_.products), place(left), place(right)});
  }
  // Gathering a child's means writes up to a run past them.
  program_.stride = kernels::Padded(std::max(width + kRun - 1, width + Size(products_)));

  const int height = program_.keyed ? 1 : kRun;
  absl::flat_hash_map<std::pair<int, int>, int> corners;
  const auto is_late = [&](Operand operand) { return late >= 0 && operand.source == late; };
  for (const auto& [a, b] : outputs_) {
    if (is_late(a) || is_late(b)) {
      program_.late_products.emplace_back(place(is_late(a) ? b : a), is_late(a) ? a.index : b.index);
      program_.outputs.push_back(-Size(program_.late_products));
      continue;
    }
    const int left = std::min(place(a), place(b));
    const int right = std::max(place(a), place(b));
    const kernels::Corner corner{left / height * height, right / kRun * kRun, 0, 0};
    const auto [entry, is_new] = corners.try_emplace({corner.left, corner.right}, Size(program_.corners));
    if (is_new) program_.corners.push_back(corner);
    kernels::Corner& wanted = program_.corners[entry->second];
    wanted.columns = std::max(wanted.columns, right - corner.right + 1);
    wanted.rows = std::max(wanted.rows, left - corner.left + 1);
    program_.outputs.push_back((entry->second * height + left - corner.left) * kRun + right - corner.right);
  }
  program_.sums = Size(program_.corners) * height * kRun;
  for (int& output : program_.outputs) output = output < 0 ? program_.sums - output - 1 : output;
  program_.sums += Size(program_.late_products);
  program_.late_width = width;
}

Programs::Builder& Programs::BuilderFor(int node, const Indices& categories, bool is_view) {
  std::unique_ptr<Builder>& builder = builders_[{node, is_view, categories}];
  if (!builder) {
    builder = std::make_unique<Builder>(*this, node, categories, is_view);
    std::vector<const Program*>& list = (is_view ? views_ : totals_)[node];
    builder->program().id = Size(list);
    list.push_back(&builder->program());
  }
  return *builder;
}

Programs::Programs(const Plan& plan) : plan_(plan), views_(plan.tree().nodes().size()), totals_(views_.size()) {
  const JoinTree& tree = plan.tree();
  const Basis& basis = plan.basis();
  // -1 stands for the intercept, which is at home anywhere.
  const auto meet = [&](int a, int b) { return a < 0 || b < 0 ? std::max(a, b) : tree.CommonAncestor(a, b); };
  const Indices home = Map(basis.blocks(), [&](const Block& block) {
    int node = -1;
    for (const int variable : block.variables) node = meet(node, plan.OfVariable(variable).table);
    for (const int category : block.categories) node = meet(node, plan.OfCategory(category).table);
    return node;
  });
  absl::flat_hash_map<std::pair<int, int>, Builder*> known;
  for (int j = 0; j < basis.size(); ++j) {
    for (int i = 0; i <= j; ++i) {
      const int node = j == Basis::kIntercept ? tree.root() : meet(home[i], home[j]);
      Builder*& builder = known[{node, basis.SetOf(i, j)}];
      if (builder == nullptr) builder = &BuilderFor(node, basis.sets()[basis.SetOf(i, j)], /*is_view=*/false);
      builder->Total(i, j);
    }
  }
  for (const Indices& set : plan.tallied()) BuilderFor(tree.root(), set, /*is_view=*/false).program().tallied = true;
  if (plan.model().folds()) BuilderFor(tree.root(), {}, /*is_view=*/false).program().tallied = true;
  for (const auto& [key, builder] : builders_) builder->Finish();
}

Programs::~Programs() = default;

}  // namespace covey
