#include "semantics/interpreter/runs.hpp"

#include "core/exec/work_costs.hpp"
#include "core/random.hpp"

namespace gramarye::interpreter {
namespace {

constexpr double kFirstCutoff = 1.0 / 40;
/// A pass divides the cutoff by between these, aiming just to reach the limit on outputs.
constexpr double kLeastDeepening = 3;
constexpr double kMostDeepening = 50;
constexpr double kRounding = 1 + 1e-9;

std::uint64_t hash_pair(double cell, std::uint64_t other) {
  return mix_hash(mix_hash(0, std::bit_cast<Word>(cell)), other);
}

}  // namespace

void Runs::start(TreeView tree, const Type& type, std::uint32_t row,
                 std::span<const double> inputs) {
  machine_.begin(tree.data(), row, limits.steps);
  std::ranges::copy(inputs, machine_.registers_.begin());
  first_registers_.assign(
      machine_.registers_.begin(),
      machine_.registers_.begin() + code_.register_of(code_.grammar.variables.size()));
  type_ = &type;
  cutoff_ = unexplored_ = 1;
  finished_ = false;
  outcomes_.clear();
  endings_.clear();
  ends_.clear();
  calls_.clear();
  choices_.clear();
  saved_.clear();
  memories_.assign(1, {});
  call_positions_.clear();
  memory_positions_.clear();
}

bool Runs::deepen() {
  if (finished_) return false;
  const double room = limits.outputs / (static_cast<double>(outcomes_.size()) + 1);
  const double cutoff = std::max(
      limits.probability,
      cutoff_ == 1 ? kFirstCutoff
                   : cutoff_ / std::clamp(room * std::sqrt(room), kLeastDeepening, kMostDeepening));
  std::ranges::copy(first_registers_, machine_.registers_.begin());
  const std::uint64_t list_steps = machine_.lists.steps;
  const Frame first{.cutoff = cutoff};
  // A part of a rule is not what its self-calls run.
  const std::optional<Options> found =
      machine_.stand_in ? follow(first, *type_)
                        : call(hash_inputs({first_registers_.data(), code_.inputs.size()}), first);
  machine_.work += machine_.lists.steps - list_steps + std::exchange(machine_.strings.work, 0);
  finished_ = true;
  if (!found) return false;
  cutoff_ = cutoff;
  publish(*found);
  finished_ =
      found->unexplored == 0 || cutoff == limits.probability || outcomes_.size() >= limits.outputs;
  return true;
}

void Runs::publish(const Options& options) {
  // A call that was too deep here may be met again where it is not.
  unexplored_ = options.too_deep ? std::max(0.0, 1 - options.total) : options.unexplored;
  Options merged = options;
  if (memories_.size() > 1) {
    for (std::uint32_t at = options.first; at < options.end; ++at) {
      ends_.push_back({endings_[at].cell, endings_[at].probability});
    }
    merge(0, merged);
  }
  outcomes_.clear();
  for (std::uint32_t at = merged.first; at < merged.end; ++at) {
    outcomes_.push_back({endings_[at].cell, endings_[at].probability});
  }
}

std::uint64_t Runs::hash_inputs(std::span<const double> inputs) {
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (code_.inputs[i].type.depth > 0 && !std::isnan(inputs[i])) {
      machine_.lists.steps += ListStore::size(inputs[i]);
      for (const double item : machine_.lists.items(inputs[i])) hash = hash_pair(item, hash);
      hash = mix_hash(hash, ListStore::size(inputs[i]));
    } else {
      hash = hash_pair(inputs[i], hash);
    }
  }
  return hash;
}

std::optional<Runs::Options> Runs::call(std::uint64_t inputs, Frame frame) {
  const std::uint32_t position =
      call_positions_.find_or_add(mix_hash(inputs, frame.memory), calls_.size());
  if (position == calls_.size()) calls_.emplace_back();
  const Call& known = calls_[position];
  if (known.cutoff <= frame.cutoff * kRounding &&
      (!known.options.too_deep || known.depth <= frame.depth)) {
    return known.options;
  }
  // Nothing has been chosen since the same call began, so it never ends.
  if (known.open_cutoff == frame.cutoff) return Options{};
  if (frame.depth > limits.depth) return Options{.too_deep = true};
  const double outer = std::exchange(calls_[position].open_cutoff, frame.cutoff);
  const std::optional<Options> found = follow(frame, code_.grammar.nonterminals[kStart].type);
  if (found) {
    calls_[position] = {*found, found->unexplored > 0 ? frame.cutoff : 0, frame.depth, outer};
  }
  return found;
}

std::optional<Runs::Options> Runs::follow(Frame frame, const Type& type) {
  machine_.work += cost::kOpenCall;
  const std::size_t first_end = ends_.size();
  frame.first_choice = choices_.size();
  frame.at = machine_.open_frame(frame.base, code_.entries[machine_.tree_->production].start);
  do {
    const Instruction* const step = machine_.advance(frame.at);
    if (step == nullptr) return std::nullopt;
    if (step->code != Code::halt) {
      if (!pause(*step, frame)) return std::nullopt;
      continue;
    }
    double cell = machine_.stack_[frame.base];
    if (std::isnan(cell)) {
      cell = kUndefined;
    } else if (type.depth > 0) {
      machine_.lists.steps += ListStore::size(cell);
      cell = machine_.strings.intern_list(machine_.lists.items(cell));
    }
    ends_.push_back({cell, frame.weight, frame.memory});
  } while (take_next_option(frame));
  merge(first_end, frame.found);
  return frame.found;
}

bool Runs::pause(const Instruction& step, Frame& frame) {
  frame.at.height -= step.a;
  Choice choice{
      .at = frame.at, .saved = static_cast<std::uint32_t>(saved_.size()), .weight = frame.weight};
  for (std::size_t i = 0; i < first_registers_.size(); ++i)
    saved_.push_back(machine_.registers_[i]);
  for (std::uint32_t i = frame.base; i < frame.at.height; ++i) saved_.push_back(machine_.stack_[i]);
  if (step.code != Code::call) {
    choice.options = random_options(step, machine_.stack_[frame.at.height], frame.memory);
  } else if (!self_call(step, frame, choice)) {
    return false;
  }
  frame.found.unexplored += frame.weight * choice.options.unexplored;
  frame.found.too_deep = frame.found.too_deep || choice.options.too_deep;
  choices_.push_back(choice);
  return true;
}

bool Runs::self_call(const Instruction& step, Frame& frame, Choice& choice) {
  const std::span<const double> given(machine_.stack_.data() + frame.at.height, step.a);
  if (std::ranges::any_of(given, [](double cell) { return std::isnan(cell); })) {
    choice.options = equal_options({&kUndefined, 1}, frame.memory);
    return true;
  }
  const std::uint64_t inputs = hash_inputs(given);
  choice.gives_list = code_.grammar.nonterminals[kStart].type.depth > 0;
  if (step.b == 1) {
    for (std::uint32_t at = frame.memory; at != 0; at = memories_[at].earlier) {
      ++machine_.steps_;
      if (memories_[at].inputs != inputs) continue;
      choice.options = equal_options({&memories_[at].cell, 1}, frame.memory);
      return true;
    }
    choice.remembered = inputs;
  }
  if (machine_.stand_in) {
    std::array cells = {machine_.stand_in(given), machine_.stand_in(given)};
    for (double& cell : cells) {
      if (choice.gives_list && !std::isnan(cell))
        cell = machine_.strings.intern_list(machine_.lists.items(cell));
    }
    choice.options = equal_options(cells, frame.memory);
    return true;
  }
  std::ranges::copy(given, machine_.registers_.begin());
  ++machine_.steps_;
  const std::optional<Options> found = call(inputs, {.base = frame.at.height,
                                                     .cutoff = frame.cutoff / frame.weight,
                                                     .depth = frame.depth + 1,
                                                     .memory = frame.memory});
  if (found) choice.options = *found;
  return found.has_value();
}

Runs::Options Runs::equal_options(std::span<const double> cells, std::uint32_t memory) {
  const auto first = static_cast<std::uint32_t>(endings_.size());
  machine_.steps_ += cells.size();
  for (const double cell : cells) {
    endings_.push_back({cell, 1 / static_cast<double>(cells.size()), memory});
  }
  return {first, static_cast<std::uint32_t>(endings_.size()), 1};
}

Runs::Options Runs::random_options(const Instruction& step, double argument, std::uint32_t memory) {
  const bool defined = step.code == Code::flip
                           ? argument >= 0 && argument <= 1
                           : !std::isnan(argument) && ListStore::size(argument) > 0;
  if (!defined) return equal_options({&kUndefined, 1}, memory);
  if (step.code == Code::sample) return equal_options(machine_.lists.items(argument), memory);
  const double likelier = argument >= 0.5 ? 1 : 0;
  if (argument == likelier) return equal_options({&likelier, 1}, memory);
  const Options options = equal_options(std::array{likelier, 1 - likelier}, memory);
  endings_[options.first].probability = std::max(argument, 1 - argument);
  endings_[options.first + 1].probability = std::min(argument, 1 - argument);
  return options;
}

bool Runs::take_next_option(Frame& frame) {
  for (; choices_.size() > frame.first_choice; choices_.pop_back()) {
    Choice& choice = choices_.back();
    Options& left = choice.options;
    if (left.first < left.end) {
      const Ending option = endings_[left.first];
      frame.weight = choice.weight * option.probability;
      if (frame.weight * kRounding >= frame.cutoff) {
        ++left.first;
        left.total -= option.probability;
        frame.at = choice.at;
        frame.memory = choice.remembered
                           ? remember({*choice.remembered, option.cell, option.memory})
                           : option.memory;
        // These are short, and plain loops are quicker than calls of memmove.
        const double* from = saved_.data() + choice.saved;
        double* const registers = machine_.registers_.data();
        double* const stack = machine_.stack_.data();
        for (std::size_t i = 0; i < first_registers_.size(); ++i) registers[i] = *from++;
        for (std::uint32_t i = frame.base; i < frame.at.height; ++i) stack[i] = *from++;
        stack[frame.at.height++] = choice.gives_list && !std::isnan(option.cell)
                                       ? machine_.lists.copy(machine_.strings.list(option.cell))
                                       : option.cell;
        machine_.steps_ += 1 + (frame.at.height - frame.base) / 16;
        machine_.work += cost::kTakeChoice;
        return true;
      }
      frame.found.unexplored += std::max(frame.weight, choice.weight * left.total);
    }
    saved_.resize(choice.saved);
  }
  return false;
}

std::uint32_t Runs::remember(const Memory& memory) {
  const std::uint32_t position = memory_positions_.find_or_add(
      mix_hash(hash_pair(memory.cell, memory.inputs), memory.earlier), memories_.size());
  if (position == memories_.size()) memories_.push_back(memory);
  return position;
}

void Runs::merge(std::size_t first, Options& options) {
  machine_.work += cost::kMergeRuns(ends_.size() - first);
  ending_positions_.clear();
  options.first = endings_.size();
  options.total = 0;
  for (Ending& end : std::span(ends_).subspan(first)) {
    options.total += end.probability;
    end.order = ending_positions_.find_or_add(hash_pair(end.cell, end.memory), endings_.size());
    if (end.order == endings_.size()) {
      endings_.push_back(end);
    } else {
      endings_[end.order].probability += end.probability;
    }
  }
  ends_.resize(first);
  options.end = endings_.size();
  const auto comes_first = [](const Ending& a, const Ending& b) {
    return a.probability > b.probability || (a.probability == b.probability && a.order < b.order);
  };
  const auto own = std::span(endings_).subspan(options.first);
  if (!std::ranges::is_sorted(own, comes_first)) std::ranges::sort(own, comes_first);
}

}  // namespace gramarye::interpreter
