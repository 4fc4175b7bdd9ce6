#include "semantics/columnar/circuit.hpp"

#include <algorithm>
#include <array>

#include "core/exec/work_costs.hpp"

namespace gramarye {
namespace {

using Wire = Circuit::Wire;
using TruthTable = std::span<const Word* const>;

bool qualifies(const Grammar& grammar, const Program& program) {
  const auto plain = [](const Layout& layout) {
    return layout.type == Type{Kind::boolean} && layout.shape.bits && layout.valid == nullptr;
  };
  const auto narrow = [](const Production& production) {
    return production.children.size() <= kMostCircuitChildren;
  };
  return std::ranges::all_of(program.layouts, plain) &&
         std::ranges::all_of(grammar.productions, narrow);
}

/// Finds a production's table by running it on children that are true or false everywhere. Empty
/// if it can be undefined.
std::vector<const Word*> tabulate(Circuit& circuit, Machine& machine, const Routine& routine,
                                  std::size_t arity, Buffer& scratch) {
  const std::size_t words = words_for(circuit.width);
  const auto same = [&](const Word* a, const Word* b) { return std::equal(a, a + words, b); };
  std::vector<const Word*> table;
  for (std::size_t row = 0; row < (std::size_t{1} << arity); ++row) {
    std::array<const Word*, kMostCircuitChildren> children{};
    for (std::size_t i = 0; i < arity; ++i) {
      children[i] = ((row >> i) & 1) != 0 ? circuit.always.data() : circuit.never.data();
    }
    const Word* value = machine.run(routine, children.data(), scratch.data());
    for (std::size_t i = 0; i < words; ++i) {
      if ((value[i] | value[words + i]) != circuit.always[i]) return {};
    }
    std::vector<const Word*> known = {circuit.never.data(), circuit.always.data()};
    known.insert(known.end(), table.begin(), table.end());
    const auto found = std::ranges::find_if(known, [&](auto plane) { return same(plane, value); });
    if (found != known.end()) {
      value = *found;
    } else if (value == scratch.data()) {
      value = circuit.planes.emplace_back(value, value + words).data();
    }
    table.push_back(value);
  }
  return table;
}

/// Builds steps for a table by splitting it on its last child, and returns the result's wire.
Wire wire_up(const Circuit& circuit, TruthTable table, std::vector<Circuit::Step>& steps) {
  const auto uniform = [&](const Word* plane) {
    return plane == circuit.always.data() || plane == circuit.never.data();
  };
  const auto word = [&](const Word* plane) {
    return plane == circuit.always.data() ? ~Word{0} : 0;
  };
  const auto add = [&](const Circuit::Step& step) {
    steps.push_back(step);
    return Wire{nullptr, kMostCircuitChildren + steps.size() - 1};
  };
  if (table.size() == 1) return {table[0]};
  const TruthTable low = table.first(table.size() / 2);
  const TruthTable high = table.last(table.size() / 2);
  if (std::ranges::equal(low, high)) return wire_up(circuit, low, steps);
  const Wire child{nullptr, static_cast<std::size_t>(std::countr_zero(low.size()))};
  if (table.size() == 4 && std::ranges::all_of(table, uniform)) {
    return add({Gate::from_table(word(table[0]), word(table[1]), word(table[2]), word(table[3])),
                Wire{}, child});
  }
  const Wire no = wire_up(circuit, low, steps);
  const Wire yes = wire_up(circuit, high, steps);
  if (uniform(no.plane)) {
    return add({Gate::from_table(word(no.plane), 0, word(no.plane), ~Word{0}), child, yes});
  }
  if (uniform(yes.plane)) {
    return add({Gate::from_table(0, word(yes.plane), ~Word{0}, word(yes.plane)), child, no});
  }
  return add({Gate{}, yes, no, child});
}

class CircuitWalk final : public Walk {
 public:
  explicit CircuitWalk(const Circuit& circuit)
      : Walk(circuit.plan), circuit_(circuit), words_(words_for(circuit.width)) {
    for (std::size_t i = 1; i < circuit.most_steps; ++i) results_.push_back(make_buffer(words_));
  }

  Outputs outputs(TreeView tree, Stale stale) override { return {evaluate(tree, stale)}; }

  std::uint64_t fingerprint(TreeView tree, Stale stale) override {
    work += cost::kPlaneFingerprint(words_);
    return hash_bytes(evaluate(tree, stale), words_ * sizeof(Word));
  }

 private:
  void apply(ProductionId production, const Word* const* children, Word* out) override {
    const auto read = [&](const Wire& wire) {
      if (wire.plane != nullptr) return wire.plane;
      return wire.index < kMostCircuitChildren ? children[wire.index]
                                               : results_[wire.index - kMostCircuitChildren].data();
    };
    const std::vector<Circuit::Step>& steps = circuit_.steps[production];
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const Circuit::Step& step = steps[i];
      Word* result = i + 1 == steps.size() ? out : results_[i].data();
      if (step.condition) {
        select_bits(read(*step.condition), read(step.a), read(step.b), result, words_);
      } else {
        apply_gate(step.gate, read(step.a), read(step.b), result, words_);
      }
      work += cost::kPlaneGate(words_);
    }
    if (words_ > 0) out[words_ - 1] &= tail_mask(circuit_.width);
  }

  const Circuit& circuit_;
  std::size_t words_;
  std::vector<Buffer> results_;
};

}  // namespace

std::optional<Circuit> make_circuit(const Grammar& grammar, const Program& program) {
  if (!qualifies(grammar, program)) return std::nullopt;
  const std::size_t words = words_for(program.width);
  Circuit circuit{
      .width = program.width, .always = make_buffer(2 * words), .never = make_buffer(2 * words)};
  for (std::size_t i = 0; i < words; ++i) {
    circuit.always[i] = i + 1 < words ? ~Word{0} : tail_mask(program.width);
    circuit.never[words + i] = circuit.always[i];
  }
  Machine machine(program);
  Buffer scratch = make_buffer(2 * words);
  for (ProductionId id = 0; id < grammar.productions.size(); ++id) {
    const std::size_t arity = grammar.productions[id].children.size();
    const TruthTable table = circuit.tables.emplace_back(
        tabulate(circuit, machine, program.routines[id], arity, scratch));
    if (table.empty() || circuit.planes.size() * words * sizeof(Word) > kMostConstantBytes) {
      return std::nullopt;
    }
    const bool passes =
        arity == 1 && table[0] == circuit.never.data() && table[1] == circuit.always.data();
    std::vector<Circuit::Step>& steps = circuit.steps.emplace_back();
    circuit.plan.add(arity, words, passes ? nullptr : wire_up(circuit, table, steps).plane, passes);
    circuit.most_steps = std::max(circuit.most_steps, steps.size());
  }
  return circuit;
}

std::unique_ptr<Walk> make_circuit_walk(const Circuit& circuit) {
  return std::make_unique<CircuitWalk>(circuit);
}

}  // namespace gramarye
