// The interpreter's evaluators. A note is a hash of the subtree itself. What a subtree means
// depends on the inputs of every self-call and on the steps that are left, so in exact sums no two
// trees count as one. Only a search takes a risk, and merges those that agree on a few probes.
#include <ranges>

#include "core/exec/work_costs.hpp"
#include "semantics/evaluator_parts.hpp"
#include "semantics/interpreter/interpreted.hpp"
#include "semantics/interpreter/probes.hpp"
#include "semantics/likelihoods/goodness_of_fit.hpp"

namespace gramarye::interpreter {
namespace {

class alignas(kCacheLine) ProgramEvaluator : public Evaluator {
 public:
  ProgramEvaluator(const Interpreted& scored, const BackEnd& predicted,
                   const Statistics& statistics, std::shared_ptr<const Likelihood> likelihood)
      : scored_(scored),
        runner_(scored),
        statistics_(statistics),
        predicted_(predicted),
        likelihood_(std::move(likelihood)),
        open_(dynamic_cast<const OpenLikelihood*>(likelihood_.get())) {}

  double score(std::span<Node> tree, Stale stale, double floor) final {
    renew(tree, stale);
    const double result =
        memo_.get(tree[0].note + level_, floor, [&] { return compute(tree, floor); });
    work += runner_.take_work();
    return result;
  }

  std::uint64_t fingerprint(std::span<Node> tree, Stale stale) override {
    renew(tree, stale);
    return tree[0].note;
  }

  void add_statistics(TreeView tree, double weight, std::span<double> sums) final {
    LabelNoise learned;
    if (!statistics_.noise) learned = likelihood_->learn_noise(runner_.outputs(tree)).label;
    if (!predictor_) predictor_.emplace(predicted_, statistics_);
    work += predictor_->add_statistics(tree, learned, weight, sums) + runner_.take_work();
  }

  [[nodiscard]] double ceiling() const final { return likelihood_->ceiling; }

  bool could_have_drawn_labels(TreeView tree) final {
    const Grammar& grammar = scored_.code.grammar;
    return grammar.stochastic && look_like_draws(open_->targets(), runner_.outputs(tree),
                                                 grammar.nonterminals[kStart].type);
  }

 protected:
  void renew(std::span<Node> tree, Stale stale) {
    for (const std::uint32_t at : std::views::reverse(stale)) {
      std::uint64_t hash = mix(0x243f6a8885a308d3U, tree[at].production);
      for (std::uint32_t child = at + 1; child < at + tree[at].size; child += tree[child].size) {
        hash = mix(hash + 1, tree[child].note);
      }
      tree[at].note = hash;
    }
    work += cost::kWalkCall + cost::kWalkHash(stale.size());
  }

  const Interpreted& scored_;
  ProgramRunner runner_;
  std::uint32_t level_ = 0;

 private:
  double compute(TreeView tree, double floor) {
    if (scored_.code.grammar.stochastic) return score_distributions(tree, floor);
    if (open_ == nullptr || !open_->is_product() || !scored_.word_cells.empty()) {
      work += likelihood_->work;
      return likelihood_->score(runner_.outputs(tree), floor);
    }
    Machine& machine = runner_.machine;
    machine.forget_text();
    const Type& type = scored_.code.grammar.nonterminals[kStart].type;
    const auto output_of = [&](std::uint32_t object) -> Sequence {
      const double cell = runner_.run(tree, object);
      if (type.depth > 0 && !std::isnan(cell)) return machine.lists.items(cell);
      return sequence_of(cell, type, machine.strings, scratch_);
    };
    return open_->score_each(output_of, floor, work);
  }

  double score_distributions(TreeView tree, double floor) {
    Runs& runs = runner_.runs;
    double total = 0;
    for (const OpenLikelihood::Target& target : open_->targets()) {
      runner_.machine.forget_text();
      const auto score_with = [&](double unexplored) {
        return total + open_->score_distribution(
                           target, {runs.outcomes(), unexplored, &runner_.machine.strings}, work);
      };
      for (runner_.start_runs(tree, target.object); runs.deepen() && !runs.finished();) {
        if (floor == kNoFloor) continue;
        const double most = score_with(runs.unexplored()) + target.later_ceiling;
        if (most < floor) return most;
      }
      total = score_with(0);
      if (total + target.later_ceiling < floor) return total + target.later_ceiling;
    }
    return total;
  }

  const Statistics& statistics_;
  const BackEnd& predicted_;
  std::optional<Predictor> predictor_;
  std::shared_ptr<const Likelihood> likelihood_;
  const OpenLikelihood* open_;
  std::vector<double> scratch_;
  ScoreMemo memo_;
};

/// A stochastic program's few likeliest outputs already tell a good one from a bad one.
struct RoughLimits {
  std::uint32_t outputs;
  std::uint32_t steps;
  std::uint32_t depth;
  double probability;
};
constexpr std::array<RoughLimits, 2> kRoughLimits{{{12, 800, 12, 1e-3}, {36, 2400, 36, 1e-4}}};

class SearchEvaluator final : public ProgramEvaluator {
 public:
  SearchEvaluator(const Interpreted& scored, const Statistics& statistics,
                  std::shared_ptr<const Likelihood> likelihood)
      : ProgramEvaluator(scored, scored, statistics, std::move(likelihood)) {}

  [[nodiscard]] std::uint32_t rough_levels() const override {
    return scored_.code.grammar.stochastic ? kRoughLimits.size() : 0;
  }
  void set_level(std::uint32_t level) override {
    level_ = level;
    ProgramLimits& limits = runner_.runs.limits = scored_.code.grammar.limits;
    if (level == 0) return;
    const RoughLimits& rough = kRoughLimits.at(level - 1);
    limits.outputs = std::min(limits.outputs, rough.outputs);
    limits.steps = std::min(limits.steps, rough.steps);
    limits.depth = std::min(limits.depth, rough.depth);
    limits.probability = std::max(limits.probability, rough.probability);
  }

  std::uint64_t fingerprint(std::span<Node> tree, Stale stale) override {
    renew(tree, stale);
    const ProgramCode& code = scored_.code;
    // What a lexicon means lies in the calls among its rules.
    if (tree[0].production < code.lexicons.size()) return tree[0].note;
    Machine& machine = runner_.machine;
    if (!probes_) probes_ = make_probes(scored_, machine.lists);
    machine.forget_text();
    const Nonterminal& symbol =
        code.grammar.nonterminals[code.grammar.productions[tree[0].production].parent];
    // A part cannot know what a self-call gives. So the inputs of each call count as part of its
    // meaning, and they pick a made-up value.
    std::uint64_t hash = 1;
    machine.stand_in = [this, &hash](std::span<const double> inputs) {
      std::uint64_t call = 1;
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        call = runner_.hash_cell(call, inputs[i], scored_.code.inputs[i].type);
      }
      hash = mix(hash, call);
      // The calls of a stochastic program must not all give one value.
      if (scored_.code.grammar.stochastic) call = hash;
      return probes_->outputs[(call >> 32U) % probes_->outputs.size()];
    };
    for (const Probe& probe : symbol.free_variables.empty() ? probes_->plain : probes_->bound) {
      for (const std::uint32_t variable : symbol.free_variables) {
        machine.set_variable(variable, probe.variables[variable]);
      }
      if (code.grammar.stochastic) {
        runner_.runs.start(tree, symbol.type, probe.row, probe.inputs);
        for (int pass = 0; pass < kProbePasses && runner_.runs.deepen();) ++pass;
        hash = runner_.hash_outcomes(hash, symbol.type);
      } else {
        const double cell = machine.run(tree, probe.row, probe.inputs);
        hash = runner_.hash_cell(hash, cell, symbol.type);
      }
    }
    machine.stand_in = nullptr;
    work += runner_.take_work();
    return hash;
  }

 private:
  static constexpr int kProbePasses = 2;

  std::optional<Probes> probes_;
};

}  // namespace

BackEnd::MakeEvaluator Interpreted::evaluators(const BackEnd& predicted,
                                               const Statistics& statistics) const {
  return [this, &predicted, &statistics](std::shared_ptr<const Likelihood> likelihood) {
    return std::make_unique<ProgramEvaluator>(*this, predicted, statistics, std::move(likelihood));
  };
}

std::unique_ptr<Evaluator> Interpreted::search_evaluator(
    std::shared_ptr<const Likelihood> likelihood, const Statistics& statistics) const {
  return std::make_unique<SearchEvaluator>(*this, statistics, std::move(likelihood));
}

}  // namespace gramarye::interpreter
