#include "semantics/columnar/assembler.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "core/exec/work_costs.hpp"

namespace gramarye {
namespace {

constexpr double kMegabyte = 1 << 20;
constexpr double kMostFrameWords = 1 << 24;
constexpr std::size_t kMostTemporaryWords = std::size_t{1} << 26;
/// Constants that no routine needs are dropped each time this many bytes have been made.
constexpr std::size_t kSweepBytes = std::size_t{32} << 20;
/// A leaf is widened in advance only up to this size.
constexpr std::size_t kMostWidenedCells = 4096;

std::uint64_t work_of(const Instruction& step) {
  const std::size_t cells = step.shape.cells();
  switch (step.code) {
    case Code::lift:
      return cost::kLiftPlanes(step.planes.size()) + cost::kLiftWords(step.shape.words());
    case Code::broadcast:
    case Code::logic:
      return cost::kLogic(step.shape.words());
    case Code::arithmetic:
      return step.op == Op::modulo ? cost::kModulo(cells) : cost::kArithmetic(cells);
    case Code::compare:
      return cost::kComparePlanes(step.shape.planes) + cost::kCompareCells(cells);
    case Code::call:
      return cost::kCall(cells) + step.primitive->work * cells;
    case Code::fold:
      return cost::kFold(step.slots * (step.shape.bits ? step.shape.half() : cells));
    case Code::choose:
      return step.shape.bits ? cost::kChooseBits(step.shape.words())
                             : cost::kOtherInstruction(cells);
    case Code::filter:
      return cost::kFilter(step.slots * cells);
    case Code::related:
      return cost::kRelated(cells);
    default:
      return cost::kOtherInstruction(cells);
  }
}

std::uint64_t key_of(const Instruction& step, std::span<const Term> arguments) {
  std::uint64_t key = 0x243f6a8885a308d3U;
  for (const std::uint64_t part :
       {static_cast<std::uint64_t>(step.code), static_cast<std::uint64_t>(step.op),
        std::bit_cast<std::uint64_t>(step.limit), std::uint64_t{step.index},
        std::uint64_t{step.slots}}) {
    key = mix(key, part);
  }
  for (const std::uint32_t plane : step.planes) key = mix(key, plane);
  for (const Term& argument : arguments) key = mix(key, argument.key);
  return key;
}

}  // namespace

Frame join(const Frame& a, const Frame& b) {
  Frame both{a.wide || b.wide, a.axes};
  both.axes.insert(both.axes.end(), b.axes.begin(), b.axes.end());
  std::ranges::sort(both.axes, std::greater());
  both.axes.erase(std::unique(both.axes.begin(), both.axes.end()), both.axes.end());
  return both;
}

Assembler::Assembler(Program& program, std::size_t axes)
    : slots(axes), program_(program), scratch_space_{program.strings} {}

void Assembler::check_size(double words) const {
  if (words <= kMostFrameWords) return;
  throw InputError(
      place,
      fmt::format("one value of this, for every object and every choice of its bound variables, "
                  "would take {:.0f} MB; the limit is {:.0f} MB",
                  std::ceil(words * sizeof(Word) / kMegabyte),
                  kMostFrameWords * sizeof(Word) / kMegabyte),
      "nest fewer binders, run them over `context` or shorter lists, or use fewer rows");
}

Shape Assembler::shape_of(const Frame& frame, bool bits) const {
  Shape shape{bits, 1, frame.wide ? program_.width : 1};
  for (const std::uint32_t axis : frame.axes) {
    const std::size_t words = std::max(shape.words(), shape.planes);
    check_size(static_cast<double>(words) * static_cast<double>(slots[axis]));
    shape.planes *= slots[axis];
  }
  return shape;
}

const Word* Assembler::keep(const Term& constant) {
  if (kept_.insert(constant.data.get()).second) {
    program_.constants.push_back(constant.data);
    kept_bytes_ += constant.data->size() * sizeof(Word);
    if (kept_bytes_ > kMostConstantBytes) {
      throw InputError(place,
                       fmt::format("the values of the grammar's leaves on {} objects would take "
                                   "more than 1 GB",
                                   program_.width),
                       "use fewer thresholds, features or rows");
    }
  }
  return constant.data->data();
}

Term Assembler::constant(std::uint64_t key, const Frame& frame, bool bits,
                         const std::function<void(const Shape&, Word*)>& fill) {
  const Shape shape = shape_of(frame, bits);
  key = mix(mix(mix(key, shape.planes), shape.width), bits ? 1 : 2);
  if (bytes_since_sweep_ > kSweepBytes) {
    std::erase_if(known_, [](const auto& entry) { return entry.second.use_count() == 1; });
    bytes_since_sweep_ = 0;
  }
  auto found = known_.find(key);
  if (found == known_.end()) {
    Buffer data = make_buffer(shape.words());
    fill(shape, data.data());
    bytes_since_sweep_ += data.size() * sizeof(Word) + 4 * kCacheLine;
    found = known_.emplace(key, std::make_shared<const Buffer>(std::move(data))).first;
  }
  return {frame, bits, {.constant = found->second->data()}, found->second, key};
}

Term Assembler::cell(double value) {
  return constant(mix(mix(0, 2), std::bit_cast<std::uint64_t>(value)), {}, false,
                  [&](const Shape&, Word* out) { *gramarye::as_cells(out) = value; });
}

Term Assembler::emit(Instruction instruction, const Frame& frame, bool bits,
                     std::span<const Term> arguments) {
  instruction.shape = shape_of(frame, bits);
  if (!std::ranges::all_of(arguments, [](const Term& term) { return term.data != nullptr; })) {
    return append(std::move(instruction), frame, arguments);
  }
  return constant(key_of(instruction, arguments), frame, bits, [&](const Shape&, Word* out) {
    std::vector<const Word*> inputs;
    for (const Term& argument : arguments) {
      instruction.arguments.push_back({.single = !argument.frame.wide});
      inputs.push_back(argument.operand.constant);
    }
    execute(program_, instruction, inputs.data(), out, scratch_space_);
    constant_work += work_of(instruction);
  });
}

Term Assembler::append(Instruction instruction, const Frame& frame,
                       std::span<const Term> arguments) {
  for (const Term& argument : arguments) {
    if (argument.data) keep(argument);
    instruction.arguments.push_back(argument.operand);
    instruction.arguments.back().single = !argument.frame.wide;
  }
  program_.most_arguments = std::max(program_.most_arguments, arguments.size());
  instruction.offset = temporary_words_;
  constexpr std::size_t kLineWords = kCacheLine / sizeof(Word);
  temporary_words_ += (instruction.shape.words() + kLineWords - 1) / kLineWords * kLineWords;
  if (temporary_words_ > kMostTemporaryWords) {
    throw InputError(place, "evaluating this production would take more than 512 MB",
                     "split it among several nonterminals, or use fewer rows");
  }
  routine_.work += cost::kInstruction + work_of(instruction);
  const Instruction& added = routine_.instructions.emplace_back(std::move(instruction));
  return {frame, added.shape.bits, {.from = Operand::From::temporary, .index = added.offset}};
}

Term Assembler::map(Instruction instruction, bool bits, std::vector<Term> arguments) {
  Frame frame;
  for (const Term& argument : arguments) frame = join(frame, argument.frame);
  for (Term& argument : arguments) {
    const bool single =
        instruction.code >= Code::arithmetic && !argument.bits && !argument.frame.wide;
    if (!single) argument = lift(argument, frame);
  }
  return emit(std::move(instruction), frame, bits, arguments);
}

Instruction Assembler::lifting(const Term& term, const Frame& frame) const {
  const Shape shape = shape_of(frame, term.bits);
  if (frame.wide && !term.frame.wide) return {.code = Code::broadcast, .shape = shape};
  Instruction step{.slots = shape_of(term.frame, term.bits).planes, .planes = {0}, .shape = shape};
  for (const std::uint32_t axis : frame.axes) {
    std::size_t stride = 0;
    for (const std::uint32_t own : term.frame.axes) stride = own == axis ? 1 : stride * slots[own];
    std::vector<std::uint32_t> planes;
    for (const std::uint32_t outer : step.planes) {
      for (std::size_t slot = 0; slot < slots[axis]; ++slot) {
        planes.push_back(static_cast<std::uint32_t>(outer + slot * stride));
      }
    }
    step.planes = std::move(planes);
  }
  return step;
}

Term Assembler::lift(const Term& term, const Frame& frame) {
  if (term.frame == frame) return term;
  return emit(lifting(term, frame), frame, term.bits, {&term, 1});
}

Term Assembler::as_bits(const Term& term) {
  return term.bits ? term : emit({.code = Code::to_bits}, term.frame, true, {&term, 1});
}

Term Assembler::as_cells(const Term& term) {
  return term.bits ? emit({.code = Code::to_cells}, term.frame, false, {&term, 1}) : term;
}

Routine Assembler::finish(const Term& result, const Frame& frame, bool bits, std::size_t arity) {
  Term value = bits ? as_bits(result) : as_cells(result);
  const bool bulky =
      !bits && value.frame != frame && shape_of(frame, bits).cells() > kMostWidenedCells;
  const bool one_of_many = value.operand.from == Operand::From::child && arity > 1;
  value =
      bulky || one_of_many ? append(lifting(value, frame), frame, {&value, 1}) : lift(value, frame);
  if (value.data) {
    routine_ = {.constant = keep(value)};
  } else if (!routine_.instructions.empty()) {
    program_.temporary_words =
        std::max(program_.temporary_words, routine_.instructions.back().offset);
  }
  temporary_words_ = 0;
  return std::exchange(routine_, {});
}

}  // namespace gramarye
