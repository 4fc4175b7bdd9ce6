// Types flow up from productions to nonterminals, and down from binders to the nonterminals that
// use their variables, so both are found in one fixed point. A type changes at most twice (to
// known, then from integer to real), and only the productions that a change touches are looked at
// again.
#include <deque>
#include <utility>

#include <fmt/format.h>

#include "grammar/stages.hpp"

namespace gramarye::gram {
namespace {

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
    for (ProductionId p = 0; p < queued_.size(); ++p) enqueue(p);
    while (!queue_.empty()) {
      Production& production = grammar_.productions[queue_.front()];
      queued_[queue_.front()] = false;
      queue_.pop_front();
      current_ = &production;
      if (infer(production.meaning)) widen_parent(production);
    }
    check_all_known();
  }

 private:
  struct Bound {
    const Expr* binder;
    std::optional<Type> type;
  };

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
      if (seen) {
        throw InputError(hole.place,
                         fmt::format("`{}` uses `{}`, which is {} here but {} on another route",
                                     child.name, name, with_article(*type), with_article(*seen)),
                         "give each binder its own variable and nonterminal");
      }
      seen = *type;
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
    bool known = true;
    if (is_binder(expr.op)) {
      known = infer(expr.args[0]);
      scope_.push_back({&expr, known ? std::optional(check_domain(expr)) : std::nullopt});
      known = infer(expr.args[1]) && known;
      scope_.pop_back();
    } else {
      for (Expr& arg : expr.args) known = infer(arg) && known;
    }
    if (known) check_node(expr, workspace_);
    return known;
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
};

}  // namespace

void infer_types(Grammar& grammar, FreeVariables& free, Workspace& workspace) {
  Inference(grammar, free, workspace).run();
}

}  // namespace gramarye::gram
