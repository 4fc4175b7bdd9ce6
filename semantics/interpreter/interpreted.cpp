#include "semantics/interpreter/interpreted.hpp"

#include <fmt/format.h>

#include "core/exec/work_costs.hpp"
#include "core/random.hpp"
#include "grammar/lexicon.hpp"
#include "grammar/vectors.hpp"
#include "semantics/columnar/walk.hpp"

namespace gramarye::interpreter {

Interpreted::Interpreted(const Grammar& grammar, const Registry& registry, const Objects& objects,
                         std::vector<std::uint32_t> object_rows, std::span<const Value> classes)
    : code(compile_code(grammar, registry, objects)) {
  rows = std::move(object_rows);
  if (grammar.stochastic && grammar.limits.depth > kDeepestRandomCall) {
    throw InputError(
        fmt::format("the `depth` of a program that makes random choices can be at most {}",
                    kDeepestRandomCall),
        "lower it in `limits(...)`");
  }
  labels_are_outputs =
      classes.empty() || classes[0].type.depth == grammar.nonterminals[kStart].type.depth;
  for (const std::string_view text :
       {"\1\2", "\3\4\5", "\6", "\7\10\11\12", "\13\14", "\15\16\17", "\20\21", "\22\23\24"}) {
    if (grammar.stochastic) made_up_texts.push_back(code.strings.intern(text));
  }
  for (const Value& value : classes) class_cells.push_back(code.strings.cell_of(value));
  // A machine's own text is lost with it, and no text may be added while it is there.
  std::vector<Value> values;
  {
    Machine machine(code);
    for (const std::uint32_t row : rows) {
      for (std::size_t i = 0; i < code.inputs.size(); ++i) {
        values.push_back(machine.first_input(i, row));
      }
    }
  }
  inputs = transformed(values, [&](const Value& value) { return code.cell_of(value); });
  code.lists.keep();
  if (!has_words(grammar)) return;
  for (std::size_t object = 0; object < rows.size(); ++object) {
    word_cells.push_back(inputs_of(object)[selector_of(grammar).index]);
  }
}

std::unique_ptr<TreeRunner> Interpreted::runner() const {
  return std::make_unique<ProgramRunner>(*this);
}

ProgramRunner::ProgramRunner(const Interpreted& back_end)
    : machine(back_end.code),
      back_end_(back_end),
      type_(back_end.code.grammar.nonterminals[kStart].type),
      cells_(back_end.rows.size()),
      planes_(make_buffer(2 * words_for(cells_.size()))) {
  if (!back_end.word_cells.empty()) words_.emplace(back_end.code.grammar, back_end.word_cells);
}

double ProgramRunner::cell_on(TreeView tree, std::size_t object) {
  const double cell = run(tree, object);
  return type_.depth == 0 || std::isnan(cell)
             ? cell
             : machine.strings.intern_list(machine.lists.items(cell));
}

void ProgramRunner::follow_runs(TreeView tree, std::size_t object) {
  machine.forget_text();
  for (start_runs(tree, object); runs.deepen();) {
  }
}

Outputs ProgramRunner::distributions(TreeView tree) {
  distributions_.resize(cells_.size());
  // The outcomes are copied out, so that the far more texts that led to them can be forgotten.
  outcome_strings_ = Strings(&back_end_.code.strings);
  for (std::size_t object = 0; object < cells_.size(); ++object) {
    follow_runs(tree, object);
    std::vector<Outcome>& own = distributions_[object];
    own.assign(runs.outcomes().begin(), runs.outcomes().end());
    for (Outcome& outcome : own) {
      outcome.cell = outcome_strings_.cell_of(machine.strings.value_of(outcome.cell, type_));
    }
    machine.work += 2 * std::exchange(outcome_strings_.work, 0);
    cells_[object] = own.empty() ? kUndefined : own[0].cell;
  }
  return {.cells = cells_.data(), .strings = &outcome_strings_, .distributions = distributions_};
}

Outputs ProgramRunner::outputs(TreeView tree) {
  if (back_end_.code.grammar.stochastic) return distributions(tree);
  machine.forget_text();
  if (words_) {
    words_->find_cells(tree, machine, cells_,
                       [&](std::size_t object) { return cell_on(tree, object); });
  } else {
    for (std::size_t object = 0; object < cells_.size(); ++object)
      cells_[object] = cell_on(tree, object);
  }
  if (type_ != Type{Kind::boolean}) return {.cells = cells_.data(), .strings = &machine.strings};
  std::ranges::fill(planes_, 0);
  Word* const fails = planes_.data() + words_for(cells_.size());
  for (std::size_t object = 0; object < cells_.size(); ++object) {
    if (!std::isnan(cells_[object])) set_bit(cells_[object] != 0 ? planes_.data() : fails, object);
  }
  return {planes_.data(), fails};
}

std::uint64_t ProgramRunner::fingerprint(TreeView tree) {
  machine.forget_text();
  std::uint64_t hash = 1;
  const bool stochastic = back_end_.code.grammar.stochastic;
  if (words_ && !stochastic) outputs(tree);
  for (std::size_t object = 0; object < cells_.size(); ++object) {
    if (stochastic) {
      follow_runs(tree, object);
      hash = hash_outcomes(hash, type_);
    } else if (words_) {
      hash = mix_hash(hash, machine.strings.hash_of(cells_[object], type_));
    } else {
      hash = hash_cell(hash, run(tree, object), type_);
    }
  }
  return hash;
}

std::uint64_t ProgramRunner::hash_outcomes(std::uint64_t hash, const Type& type) {
  machine.work += cost::kTextFingerprint(runs.outcomes().size());
  return mix_hash(hash, total_of(runs.outcomes(), [&](const Outcome& outcome) {
                    return hash_of(outcome, machine.strings, type);
                  }));
}

std::uint64_t ProgramRunner::hash_cell(std::uint64_t hash, double cell, const Type& type) {
  const bool interned = is_interned(type.kind, 0);
  const auto of_item = [&](double item) {
    if (!interned) return std::bit_cast<std::uint64_t>(item);
    const std::string_view text = machine.strings.text(item);
    return hash_bytes(text.data(), text.size());
  };
  // The constant keeps a run of zeros from leaving the hash as it was.
  constexpr std::uint64_t kOdd = 0x2545f4914f6cdd1dU;
  if (std::isnan(cell)) return mix(hash + kOdd, 1);
  if (type.depth == 0) return mix(hash + kOdd, of_item(cell));
  machine.work += cost::kHashList(ListStore::size(cell));
  for (const double item : machine.lists.items(cell)) hash = mix(hash + kOdd, of_item(item));
  return mix(hash + kOdd, 2);
}

}  // namespace gramarye::interpreter
