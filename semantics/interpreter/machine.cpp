#include "semantics/interpreter/machine.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/exec/work_costs.hpp"
#include "grammar/vectors.hpp"
#include "semantics/arithmetic.hpp"

namespace gramarye::interpreter {
namespace {

/// Where to go on when a child or a self-call has finished. It takes one cell of the stack.
struct Return {
  std::uint32_t node;
  std::uint32_t next;
};

/// What a binder keeps on the stack.
enum LoopCell : std::uint8_t { kList, kPosition, kOuterValue, kTotal, kLoopCells };

bool any_undefined(const double* cells, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (std::isnan(cells[i])) return true;
  }
  return false;
}

double truth(bool holds) { return holds ? 1 : 0; }

double compare(Op op, double a, double b) {
  if (std::isunordered(a, b)) return is_missing(a) || is_missing(b) ? 0 : kUndefined;
  switch (op) {
    case Op::equal:
      return truth(a == b);
    case Op::not_equal:
      return truth(a != b);
    case Op::less:
      return truth(a < b);
    case Op::less_equal:
      return truth(a <= b);
    case Op::greater:
      return truth(a > b);
    default:
      return truth(a >= b);
  }
}

double calculate(Op op, double a, double b) {
  switch (op) {
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return a * b;
    case Op::divide:
      return a / b;
    default:
      return modulo(a, b);
  }
}

}  // namespace

Machine::Machine(const ProgramCode& code)
    : lists(code.lists),
      strings(&code.strings),
      code_(code),
      registers_(code.registers),
      stack_(4 * code.most_cells) {}

void Machine::forget_text() {
  constexpr std::size_t kMostBytes = std::size_t{4} << 20;
  if (strings.bytes() <= kMostBytes) return;
  strings = Strings(&code_.strings);
  cache_.clear();
  ++times_forgotten_;
}

double Machine::run(TreeView tree, std::uint32_t row, std::span<const double> inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) registers_[i] = inputs[i];
  return execute(tree.data(), code_.entries[tree[0].production].start, row);
}

Value Machine::first_input(std::size_t input, std::uint32_t row) {
  const auto& [start, type] = code_.inputs[input];
  forget_text();
  const double cell = start == 0 ? kUndefined : execute(nullptr, start, row);
  if (std::isnan(cell)) return {.number = cell};
  return strings.value_of(type.depth > 0 ? strings.intern_list(lists.items(cell)) : cell, type);
}

double* Machine::make_room(double* top) {
  const std::ptrdiff_t height = top - stack_.data();
  stack_.resize(2 * stack_.size());
  return stack_.data() + height;
}

double Machine::call_primitive_on(const Instruction& step, const double* arguments) {
  const Primitive& primitive = *step.primitive;
  std::array<double, kMostParameters> cells;
  std::array<const double*, kMostParameters> columns;
  for (std::size_t i = 0; i < step.a; ++i) {
    const bool is_list = primitive.parameters[i].depth > 0;
    if (is_list) lists.steps += ListStore::size(arguments[i]);
    cells[i] = is_list ? strings.intern_list(lists.items(arguments[i])) : arguments[i];
    columns[i] = &cells[i];
  }
  double result = kUndefined;
  call_primitive(primitive, {{columns.data(), step.a}, 1, &result, strings},
                 primitive.result.depth > 0 ? kLargestInteger : step.number);
  work += primitive.work + cost::kProgramPrimitive;
  // Text counts towards the steps as lists do, which bounds the memory that one run takes.
  if (!std::isnan(result) && is_interned(primitive.result.kind, primitive.result.depth)) {
    lists.steps += strings.text(result).size() / (8 * sizeof(double));
  }
  if (std::isnan(result) || primitive.result.depth == 0) return result;
  const std::span<const double> items = strings.list(result);
  return items.size() > lists.longest ? kUndefined : lists.copy(items);
}

double Machine::call_cached(const Instruction& step, double* arguments) {
  constexpr std::size_t kIndexBits = 14;
  const double first = arguments[0];
  const double second = arguments[step.a - 1];
  if (std::isunordered(first, second)) return kUndefined;
  if (cache_.empty()) cache_.resize(std::size_t{1} << kIndexBits);
  const std::uint64_t hash =
      mix(mix(step.b, std::bit_cast<Word>(first)), std::bit_cast<Word>(second));
  work += cost::kFindCall;
  CachedCall& call = cache_[hash % (std::size_t{1} << kIndexBits)];
  if (call.primitive == step.primitive && call.arguments[0] == first &&
      call.arguments[1] == second) {
    lists.steps += call.steps;
    return call.result;
  }
  const std::uint64_t before = lists.steps;
  const double result = call_primitive_on(step, arguments);
  call = {step.primitive, {first, second}, result, lists.steps - before};
  work += cost::kCacheCall;
  return result;
}

std::uint32_t Machine::dispatch(const Instruction& step, std::uint32_t otherwise) {
  const std::vector<ProgramCode::Rule>& rules = code_.lexicons[step.a];
  const auto found = std::ranges::find(rules, registers_[step.b], &ProgramCode::Rule::name);
  if (found == rules.end()) return otherwise;
  rules_run |= Word{1} << std::min<std::size_t>(found - rules.begin(), kWordBits - 1);
  return found->start;
}

double Machine::related(const double* arguments) const {
  if (any_undefined(arguments, 3)) return kUndefined;
  const auto& relations = code_.objects.relations;
  const auto found = std::ranges::find(relations, strings.text(arguments[0]), &Relation::name);
  const std::pair pair(static_cast<std::uint32_t>(arguments[1]),
                       static_cast<std::uint32_t>(arguments[2]));
  return truth(found != relations.end() &&
               std::ranges::binary_search(code_.pairs[found - relations.begin()], pair));
}

double Machine::reduce(const Instruction& step, double list) {
  if (step.op == Op::list_size) return static_cast<double>(ListStore::size(list));
  lists.steps += ListStore::size(list);
  double total = start_of(step.op);
  for (const double item : lists.items(list)) total = accumulate(step.op, total, item, step.number);
  return bounded(total, step.number);
}

/// The instructions that take `step.a` cells, none of them undefined, and give one.
double Machine::combine(const Instruction& step, double* arguments) {
  const std::span<double> cells(arguments, step.a);
  switch (step.code) {
    case Code::primitive:
      return call_primitive_on(step, arguments);
    case Code::reduce:
      return reduce(step, cells[0]);
    case Code::compare_lists:
      lists.steps += std::min(ListStore::size(cells[0]), ListStore::size(cells[1]));
      return truth(std::ranges::equal(lists.items(cells[0]), lists.items(cells[1])) ==
                   (step.op == Op::equal));
    case Code::make_set:
      std::ranges::sort(cells);
      return lists.copy({cells.begin(), std::ranges::unique(cells).begin()});
    case Code::make_range: {
      const double count = std::max(0.0, std::floor(cells[1] - cells[0]) + 1);
      if (count > static_cast<double>(lists.longest)) return kUndefined;
      const double list = lists.make(static_cast<std::size_t>(count));
      std::iota(lists.items(list).begin(), lists.items(list).end(), cells[0]);
      return list;
    }
    default:
      return cells.size() > lists.longest ? kUndefined : lists.copy(cells);
  }
}

/// What a binder gives for no items. `map` and `filter` get room for all of them.
double Machine::first_total(const Instruction& step, double list) {
  switch (step.op) {
    case Op::map:
    case Op::filter:
      return ListStore::slice(lists.make(ListStore::size(list)), 0, 0);
    case Op::fold_step:
      return registers_[step.c];
    case Op::forall:
      return 1;
    default:
      return start_of(step.op);
  }
}

/// Takes the body's value for one item into a binder's total. Returns whether that settles it.
bool Machine::take_in(const Instruction& step, double* frame, double value) {
  double& total = frame[kTotal];
  if (step.op == Op::exists || step.op == Op::forall) {
    const bool decisive = value == truth(step.op == Op::exists);
    if (decisive || std::isnan(value)) total = decisive ? value : kUndefined;
    return decisive;
  }
  if (std::isnan(value)) {
    total = kUndefined;
    return true;
  }
  if (step.op == Op::fold_step) {
    total = registers_[step.c] = value;
  } else if (step.op != Op::map && step.op != Op::filter) {
    total = accumulate(step.op, total, value, step.number);
  } else if (step.op == Op::map || value != 0) {
    total = ListStore::slice(total, 0, ListStore::size(total) + 1);
    lists.items(total).back() = step.op == Op::map ? value : registers_[step.a];
  }
  return false;
}

void Machine::begin(const Node* tree, std::uint32_t row, std::uint64_t most_steps) {
  most_steps_ = most_steps;
  tree_ = tree;
  row_ = row;
  steps_ = 1;
  lists.clear();
}

Machine::Position Machine::open_frame(std::uint32_t height, std::uint32_t start) {
  if (height + 4 * code_.most_cells > stack_.size()) stack_.resize(2 * stack_.size());
  stack_[height] = std::bit_cast<double>(Return{0, 0});
  return {height + 1, start, 0};
}

double Machine::execute(const Node* tree, std::uint32_t start, std::uint32_t row) {
  begin(tree, row, code_.grammar.limits.steps);
  Position at = open_frame(0, start);
  const bool finished = advance(at) != nullptr;
  work += lists.steps + std::exchange(strings.work, 0);
  return finished ? stack_[at.height - 1] : kUndefined;
}

// One loop, so that its state stays in the processor's registers.
// NOLINTNEXTLINE(readability-function-cognitive-complexity,readability-function-size)
const Instruction* Machine::advance(Position& at) {
  const Node* const tree = tree_;
  const std::uint32_t row = row_;
  const Instruction* const instructions = code_.instructions.data();
  const ProgramCode::Entry* const entries = code_.entries.data();
  double* const registers = registers_.data();
  const std::uint64_t most_steps = most_steps_;
  const double* full = stack_.data() + stack_.size() - 2 * code_.most_cells;
  // Just past the top cell.
  double* top = stack_.data() + at.height;
  const Instruction* next = instructions + at.next;
  std::uint32_t node = at.node;
  std::uint32_t depth = 0;
  std::uint64_t steps = steps_;
  std::uint64_t executed = 0;

  const auto stop_at = [&](const Instruction* step) {
    work += cost::kProgramRun(executed);
    steps_ = steps;
    at = {static_cast<std::uint32_t>(top - stack_.data()),
          static_cast<std::uint32_t>(next - instructions), node};
    return steps + lists.steps > most_steps ? nullptr : step;
  };
  const auto enter = [&](std::uint32_t callee) {
    if (top > full) {
      top = make_room(top);
      full = stack_.data() + stack_.size() - 2 * code_.most_cells;
    }
    *top++ = std::bit_cast<double>(Return{node, static_cast<std::uint32_t>(next - instructions)});
    node = callee;
    next = instructions + entries[tree[node].production].start;
  };

  for (;; ++executed) {
    const Instruction& step = *next++;
    switch (step.code) {
      case Code::load:
        *top++ = registers[step.a];
        break;
      case Code::hole:
      case Code::last_hole: {
        std::uint32_t child = node + 1;
        for (std::uint32_t i = 0; i < step.a; ++i) child += tree[child].size;
        ++steps;
        const std::uint32_t only = entries[tree[child].production].only_register;
        if (only != ProgramCode::kNoRegister) {
          *top++ = registers[only];
          break;
        }
        if (steps + lists.steps > most_steps) return stop_at(nullptr);
        if (step.code == Code::hole) {
          enter(child);
        } else {
          node = child;
          next = instructions + entries[tree[node].production].start;
        }
        break;
      }
      case Code::finish: {
        const auto back = std::bit_cast<Return>(top[-2]);
        top[-2] = top[-1];
        --top;
        node = back.node;
        next = instructions + back.next;
        break;
      }
      case Code::halt:
      case Code::call:
      case Code::flip:
      case Code::sample:
        return stop_at(&step);
      case Code::dispatch:
        next = instructions + dispatch(step, static_cast<std::uint32_t>(next - instructions));
        break;
      case Code::cached_primitive:
        top -= step.a;
        *top = call_cached(step, top);
        ++top;
        break;
      case Code::image:
        top[-1] = code_.things.image(step.a, top[-1], lists, marks_);
        work += cost::kImage;
        if (lists.steps > most_steps) return stop_at(nullptr);
        break;
      case Code::recurse: {
        double* const given = top - step.a;
        if (any_undefined(given, step.a)) {
          top = given;
          *top++ = kUndefined;
          ++next;
          break;
        }
        // A call on the very same inputs would come here again and again, until the limit.
        bool same = true;
        for (std::uint32_t i = 0; i < step.a; ++i) {
          same = same && std::bit_cast<Word>(given[i]) == std::bit_cast<Word>(registers[i]);
          std::swap(given[i], registers[i]);
        }
        if (same || ++depth > code_.grammar.limits.depth || ++steps + lists.steps > most_steps) {
          return stop_at(nullptr);
        }
        if (stand_in) {
          *top++ = stand_in({registers, step.a});
        } else {
          enter(0);
        }
        break;
      }
      case Code::resume:
        --depth;
        top -= step.a;
        std::copy_n(top - 1, step.a, registers);
        top[-1] = top[static_cast<std::ptrdiff_t>(step.a) - 1];
        break;
      case Code::self:
        *top++ = row;
        break;
      case Code::context:
        *top++ = code_.scenes[code_.objects.scenes[row]];
        break;
      case Code::objects:
        *top++ = code_.all_objects;
        break;
      case Code::column:
        if (!std::isnan(top[-1])) {
          const ProgramCode::Column& column = code_.columns[step.a];
          const std::uint32_t level = column.codes[static_cast<std::uint32_t>(top[-1])];
          top[-1] = level == kMissing ? kMissingCell : column.levels[level];
        }
        break;
      case Code::list_function:
        top -= step.a;
        // There are one, two or three.
        *top = std::isunordered(*top, top[step.a - 1]) || std::isnan(top[step.a / 2])
                   ? kUndefined
                   : step.function(lists, top);
        ++top;
        if (lists.steps > most_steps) return stop_at(nullptr);
        break;
      case Code::primitive:
      case Code::make_list:
      case Code::make_set:
      case Code::make_range:
      case Code::reduce:
      case Code::compare_lists:
        top -= step.a;
        *top = any_undefined(top, step.a) ? kUndefined : combine(step, top);
        ++top;
        if (lists.steps > most_steps) return stop_at(nullptr);
        break;
      case Code::related:
        top -= 2;
        top[-1] = related(top - 1);
        break;
      case Code::in_range:
        top -= 2;
        top[-1] = in_range(top[-1], top[0], top[1]);
        break;
      case Code::in_list:
        --top;
        if (std::isunordered(top[-1], *top)) {
          top[-1] = is_missing(top[-1]) ? 0 : kUndefined;
        } else {
          lists.steps += ListStore::size(*top);
          top[-1] = truth(contains(lists.items(*top), top[-1]));
        }
        break;
      case Code::negation:
        top[-1] = std::isnan(top[-1]) ? kUndefined : 1 - top[-1];
        break;
      case Code::decide:
        if (top[-1] == step.number) next = instructions + step.a;
        break;
      case Code::connect:
        --top;
        top[-1] = *top != step.number && std::isunordered(top[-1], *top) ? kUndefined : *top;
        break;
      case Code::compare:
        --top;
        top[-1] = compare(step.op, top[-1], *top);
        break;
      case Code::arithmetic:
        --top;
        top[-1] = bounded(calculate(step.op, top[-1], *top), step.number);
        break;
      case Code::branch:
        if (std::isnan(top[-1])) {
          next = instructions + step.b;
        } else if (*--top == 0) {
          next = instructions + step.a;
        }
        break;
      case Code::jump:
        next = instructions + step.a;
        break;
      case Code::define:
        if (std::isnan(top[-1])) top[-1] = kUndefined;
        break;
      case Code::bind:
        std::swap(top[-1], registers[step.a]);
        break;
      case Code::unbind:
        --top;
        registers[step.a] = std::exchange(top[-1], *top);
        break;
      case Code::loop: {
        const double list = top[-1];
        const double total = std::isnan(list) ? kUndefined : first_total(step, list);
        if (std::isnan(total) || ListStore::size(list) == 0) {
          top[-1] = std::isinf(total) ? kUndefined : total;
          next = instructions + step.b;
          break;
        }
        double* const frame = top - 1;
        frame[kPosition] = 0;
        frame[kOuterValue] = std::exchange(registers[step.a], lists.items(list)[0]);
        frame[kTotal] = total;
        top = frame + kLoopCells;
        break;
      }
      case Code::next: {
        double* const frame = --top - kLoopCells;
        const bool settled = take_in(step, frame, *top);
        const auto position = static_cast<std::size_t>(static_cast<int>(++frame[kPosition]));
        if (++steps + lists.steps > most_steps) return stop_at(nullptr);
        if (!settled && position < ListStore::size(frame[kList])) {
          registers[step.a] = lists.items(frame[kList])[position];
          next = instructions + step.b;
          break;
        }
        registers[step.a] = frame[kOuterValue];
        frame[0] = frame[kTotal];
        top = frame + 1;
        break;
      }
    }
  }
}

}  // namespace gramarye::interpreter
