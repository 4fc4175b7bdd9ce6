// Types flow up from productions to nonterminals, and down from binders to the nonterminals that
// use their variables, so both are found in one fixed point. A type only widens (to known, from
// `[]` to a list of something, from integer to real), and only the productions that a change
// touches are looked at again.
#include <deque>
#include <utility>

#include <fmt/format.h>

#include "grammar/stages.hpp"

namespace gramarye::gram {
namespace {

/// Whether an argument is one of several that could each give the whole its value.
bool is_branch(const Expr& whole, std::ptrdiff_t position) {
  if (whole.op == Op::lexicon) return position % 2 == 1;
  return whole.op == Op::conditional && position > 0;
}

class Inference {
 public:
  Inference(Grammar& grammar, FreeVariables& free, Workspace& workspace)
      : grammar_(grammar),
        free_(free),
        workspace_(workspace),
        users_(users_of(grammar)),
        typed_by_(grammar.nonterminals.size()),
        queued_(grammar.productions.size()) {}

  void run() {
    for (ProductionId p = 0; p < queued_.size(); ++p) {
      if (calls_itself(grammar_.productions[p])) users_[kStart].push_back(p);
    }
    infer_all();
    one_branch_will_do_ = typed_by_[kStart] == nullptr;
    if (one_branch_will_do_) infer_all();
    one_branch_will_do_ = false;
    empty_lists_settled_ = true;
    if (provisional_) infer_all();
    variables_settled_ = true;
    if (provisional_) infer_all();
    check_all_known();
    for (Production& production : grammar_.productions) finish_types(production.meaning);
    for (std::size_t id = 0; id < free_.size(); ++id) {
      settle_type(grammar_.nonterminals[id].type);
      for (auto& [name, type] : free_[id]) settle_type(*type);
    }
  }

 private:
  struct Bound {
    const Expr* binder;
    std::optional<Type> type;
  };

  void infer_all() {
    for (ProductionId p = 0; p < queued_.size(); ++p) enqueue(p);
    while (!queue_.empty()) {
      Production& production = grammar_.productions[queue_.front()];
      queued_[queue_.front()] = false;
      queue_.pop_front();
      current_ = &production;
      if (infer(production.meaning)) widen_parent(production);
    }
  }

  void enqueue(ProductionId p) {
    if (!queued_[p]) queue_.push_back(p);
    queued_[p] = true;
  }

  /// Null until the type is known.
  const Type* variable_type(const std::string& name, std::uint32_t mark) {
    const auto found = std::find_if(scope_.rbegin(), scope_.rend(), [&](const Bound& bound) {
      return bound.binder->index == mark && bound.binder->name == name;
    });
    const auto& type = found != scope_.rend() ? found->type : free_[current_->parent].at(name);
    return type ? &*type : nullptr;
  }

  void pass_types_down(const Expr& hole) {
    const NonterminalId id = current_->children[hole.index];
    const Nonterminal& child = grammar_.nonterminals[id];
    workspace_.spend(free_[id].size(), hole.place);
    for (auto& [name, seen] : free_[id]) {
      const Type* type = variable_type(name, 0);
      if (type == nullptr || seen == *type) continue;
      // A binder's own type may still widen, so routes are compared once all have.
      const auto wider = seen ? common_type(*seen, *type) : *type;
      provisional_ = provisional_ || seen;
      if (!wider || variables_settled_) {
        throw InputError(hole.place,
                         fmt::format("`{}` uses `{}`, which is {} here but {} on another route",
                                     child.name, name, with_article(*type), with_article(*seen)),
                         "give each binder its own variable and nonterminal");
      }
      if (std::exchange(seen, wider) == wider) continue;
      for (ProductionId p = child.first; p < child.last; ++p) enqueue(p);
    }
  }

  /// Whether the type is known yet. Every argument is visited regardless, to reach its holes.
  bool infer(Expr& expr) {
    workspace_.spend(1, expr.place);
    if (expr.op == Op::variable) {
      const Type* type = variable_type(expr.name, expr.index);
      if (type != nullptr) expr.type = *type;
      return type != nullptr;
    }
    if (expr.op == Op::hole) {
      pass_types_down(expr);
      const NonterminalId child = current_->children[expr.index];
      expr.type = grammar_.nonterminals[child].type;
      return typed_by_[child] != nullptr;
    }
    if (is_binder(expr.op)) return infer_binder(expr);
    bool known = true;
    const Expr* typed = nullptr;
    for (Expr& arg : expr.args) {
      const bool own = infer(arg) && !must_wait(expr, arg);
      if (own && is_branch(expr, &arg - expr.args.data())) typed = &arg;
      known = known && own;
    }
    if (!known && one_branch_will_do_ && typed != nullptr) {
      expr.type = typed->type;
      return provisional_ = true;
    }
    if (expr.op == Op::recurse) {
      expr.type = grammar_.nonterminals[kStart].type;
      known = known && typed_by_[kStart] != nullptr;
    }
    if (known) check_node(expr, workspace_);
    return known;
  }

  bool infer_binder(Expr& binder) {
    bool known = infer(binder.args[0]) && !must_wait(binder, binder.args[0]);
    const auto variable = known ? std::optional(check_domain(binder)) : std::nullopt;
    scope_.push_back({&binder, variable});
    known = infer(binder.args[1]) && known;
    scope_.pop_back();
    if (!known) return false;
    check_node(binder, workspace_);
    return check_domain(binder) == variable || infer_binder(binder);
  }

  /// What reads the items of a list that is so far known only as `[]` must wait for their type.
  bool must_wait(const Expr& parent, const Expr& arg) {
    constexpr std::array<std::string_view, 4> kBuilders = {"cons", "append", "insert", "concat"};
    const bool builds = parent.op == Op::conditional || parent.op == Op::fold ||
                        parent.op == Op::equal || parent.op == Op::not_equal ||
                        parent.op == Op::list_size ||
                        (parent.op == Op::call && contains(kBuilders, parent.name));
    const bool waits = !empty_lists_settled_ && !builds && arg.type == empty_list_type() &&
                       arg.op != Op::list && arg.op != Op::literal;
    provisional_ = provisional_ || waits;
    return waits;
  }

  void widen_parent(const Production& production) {
    Nonterminal& parent = grammar_.nonterminals[production.parent];
    const Production*& typed_by = typed_by_[production.parent];
    const Type& type = production.meaning.type;
    const auto common = typed_by != nullptr ? common_type(parent.type, type) : type;
    if (!common) {
      // Blame the later alternative, whichever was typed first.
      const auto [first, second] = std::minmax({typed_by, &production});
      throw InputError(
          second->shape.place,
          fmt::format("the alternatives of `{}` differ: `{}` is {}, but `{}` is {}", parent.name,
                      print_briefly(second->shape), with_article(second->meaning.type),
                      print_briefly(first->shape), with_article(first->meaning.type)),
          "give each type a nonterminal of its own; a number becomes a condition with `== 1`");
    }
    if (typed_by != nullptr && *common == parent.type) return;
    typed_by = &production;
    parent.type = *common;
    for (const ProductionId user : users_[production.parent]) enqueue(user);
  }

  /// Only an argument that its definition ignores can keep a variable's type from arriving.
  void check_all_known() const {
    if (typed_by_[kStart] == nullptr) {
      const Nonterminal& start = grammar_.nonterminals[kStart];
      throw InputError(start.place,
                       fmt::format("the type of `{}` cannot be inferred, since each of its "
                                   "alternatives depends on `recurse`",
                                   start.name),
                       "add an alternative that gives a value without a self-call");
    }
    for (std::size_t id = 0; id < free_.size(); ++id) {
      for (const auto& [name, type] : free_[id]) {
        if (type) continue;
        const Nonterminal& nonterminal = grammar_.nonterminals[id];
        throw InputError(
            nonterminal.place,
            fmt::format("the type of `{}` in `{}` cannot be inferred", name, nonterminal.name),
            "is it used only in an argument that a `def` ignores? Remove that parameter");
      }
    }
  }

  Grammar& grammar_;
  FreeVariables& free_;
  Workspace& workspace_;
  std::vector<std::vector<ProductionId>> users_;
  /// The production that gave each nonterminal its type; null while it has none.
  std::vector<const Production*> typed_by_;
  std::deque<ProductionId> queue_;
  std::vector<bool> queued_;
  const Production* current_ = nullptr;
  std::vector<Bound> scope_;
  /// Whether something has waited or widened, so that every production must be looked at again.
  bool provisional_ = false;
  /// For a rule whose only type is that of its base case: `if n == 0 then 0 else recurse(n - 1)`.
  bool one_branch_will_do_ = false;
  bool empty_lists_settled_ = false;
  bool variables_settled_ = false;
};

}  // namespace

void infer_types(Grammar& grammar, FreeVariables& free, Workspace& workspace) {
  Inference(grammar, free, workspace).run();
}

}  // namespace gramarye::gram
