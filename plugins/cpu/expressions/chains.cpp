#include "expressions/chains.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "expressions/blocked_program.hpp"

namespace crosscast::cpu {
namespace {

using Code = Instruction::Code;
using Kind = Step::Kind;
using Schedule = Step::Schedule;

std::optional<Code> code_named(std::string_view operation) {
  if (operation == "max") return Code::fmax;
  if (operation == "min") return Code::fmin;
#define CROSSCAST_CODE(name) \
  if (operation == #name) return Code::name;
  CROSSCAST_CHAINED_OPERATIONS(CROSSCAST_CODE)
#undef CROSSCAST_CODE
  return std::nullopt;
}

Code load_of(xc_dtype dtype) {
  if (dtype == XC_BFLOAT16) return Code::load_bfloat16;
  if (dtype == XC_FLOAT16) return Code::load_float16;
  return dtype == XC_BOOL ? Code::load_bool : Code::load;
}

Code store_of(xc_dtype dtype) {
  if (dtype == XC_BFLOAT16) return Code::store_bfloat16;
  if (dtype == XC_FLOAT16) return Code::store_float16;
  return dtype == XC_BOOL ? Code::store_bool : Code::store;
}

/// What gives the same result with its two arguments swapped.
std::optional<Code> mirror_of(Code code) {
  switch (code) {
    case Code::add:
    case Code::multiply:
    case Code::equal:
    case Code::not_equal:
    case Code::bit_and:
    case Code::bit_or:
    case Code::bit_xor:
      return code;
    case Code::subtract:
      return Code::subtract_from;
    case Code::divide:
      return Code::divide_into;
    case Code::less:
      return Code::greater;
    case Code::less_equal:
      return Code::greater_equal;
    default:
      return std::nullopt;
  }
}

bool is_half(xc_dtype dtype) { return dtype == XC_BFLOAT16 || dtype == XC_FLOAT16; }

/// A cast to or from a half is `load`: it only takes its argument, in that one's dtype, and leaves
/// it to be stored in its own.
std::optional<Code> instruction_for(const xc_graph& graph, const Program& program,
                                    const Step& step) {
  const xc_node& node = *graph.nodes[step.node];
  // Bools are quicker as bytes, unless a chain has them already.
  const bool continues_chain = std::ranges::any_of(
      step.arguments, [&](std::size_t k) { return program.steps[k].instruction.has_value(); });
  if (step.kind == Kind::loop) {
    const std::optional<Code> code = code_named(node.operation);
    const bool is_logic = code == Code::bit_and || code == Code::bit_or || code == Code::bit_xor;
    const bool is_taken =
        is_logic ? node.element == XC_BOOL && continues_chain : node.element == XC_FLOAT32;
    return is_taken ? code : std::nullopt;
  }
  if (node.kind != XC_NODE_CAST || step.kind != Kind::cast) return std::nullopt;
  const xc_dtype from = graph.nodes[node.arguments[0]]->dtype;
  if (node.dtype == XC_FLOAT32 && from == XC_BOOL && continues_chain) return Code::bool_to_float;
  const bool widens = node.dtype == XC_FLOAT32 && is_half(from);
  const bool narrows = from == XC_FLOAT32 && is_half(node.dtype) &&
                       (node.mode == XC_MODE_CHECKED || node.mode == XC_MODE_UNCHECKED);
  return widens || narrows ? std::optional(Code::load) : std::nullopt;
}

/// Writes the instructions of one chain. For `exp(x) * (y - 1)` they are: load x, exp, store the
/// turn, load y, subtract 1, multiply by that turn, store the result.
class ChainWriter {
 public:
  /// `uses_left` starts as each step's uses, and serves all the chains of a program.
  ChainWriter(BlockedProgram& blocked, std::span<const std::size_t> numbers,
              std::vector<std::int64_t>& uses_left)
      : blocked_(blocked), steps_(blocked.program.steps), numbers_(numbers), uses_left_(uses_left) {
    for (const std::size_t number : numbers) {
      for (const std::size_t argument : steps_[number].arguments) --uses_left[argument];
    }
  }

  std::vector<Instruction> write() && {
    instructions_.reserve(3 * numbers_.size() + 2);
    for (const std::size_t number : numbers_) {
      if (steps_[number].kind == Kind::broadcast) continue;
      compute(steps_[number]);
      instructions_.push_back(
          {.code = store_of(dtype_of(number)),
           .checks = blocked_.graph.nodes[steps_[number].node]->mode == XC_MODE_CHECKED,
           .streams = blocked_.placements[number] == Placement::stream,
           .first = operand(number)});
      running_ = is_half(dtype_of(number)) ? std::nullopt : std::optional(number);
    }
    drop_unread_turns();
    return std::move(instructions_);
  }

 private:
  xc_dtype dtype_of(std::size_t number) const {
    return blocked_.graph.nodes[steps_[number].node]->dtype;
  }

  /// Whether this chain computes it, and nothing else needs it.
  bool is_private(std::size_t number) const {
    return steps_[number].instruction && number >= numbers_.front() && uses_left_[number] == 0 &&
           std::ranges::count(blocked_.program.results, number) == 0;
  }

  /// The first use of an operand that lies in memory also asks for its later turns.
  Instruction::Operand operand(std::size_t number) {
    const Step& step = steps_[number];
    if (step.kind == Kind::broadcast && step.instruction)
      return {.place = static_cast<std::uint32_t>(step.arguments[0]), .is_single = true};
    if (is_private(number)) return {.place = static_cast<std::uint32_t>(steps_.size() + number)};
    const Instruction::Operand values{static_cast<std::uint32_t>(number),
                                      static_cast<std::uint8_t>(step.size)};
    if (blocked_.placements[number] == Placement::operand &&
        std::erase(blocked_.prefetched, step.operand) > 0)
      instructions_.push_back({.code = Code::prefetch, .first = values});
    return values;
  }

  void compute(const Step& step) {
    Code code = step.instruction.value_or(Code::load);
    std::array<std::size_t, 3> arguments{};
    std::ranges::copy(step.arguments, arguments.begin());
    std::size_t count = step.arguments.size();
    if (code == Code::multiply && arguments[0] == arguments[1]) {
      code = Code::square;
      count = 1;
    }
    if (const auto mirror = mirror_of(code); mirror && running_ == arguments[1]) {
      code = *mirror;
      std::swap(arguments[0], arguments[1]);
    }

    if (running_ != arguments[0])
      instructions_.push_back(
          {.code = load_of(dtype_of(arguments[0])), .first = operand(arguments[0])});
    if (code == Code::load) return;
    instructions_.push_back({.code = code,
                             .first = count > 1 ? operand(arguments[1]) : Instruction::Operand(),
                             .second = count > 2 ? operand(arguments[2]) : Instruction::Operand()});
  }

  /// Most values are used by the next instruction alone. A store of a half stays, for its check.
  void drop_unread_turns() {
    const std::size_t first_turn = steps_.size() + numbers_.front();
    const auto is_plain_store = [](const Instruction& each) {
      return each.code == Code::store || each.code == Code::store_bool;
    };
    std::vector<bool> is_read(numbers_.back() - numbers_.front() + 1);
    for (const Instruction& each : instructions_) {
      for (const std::size_t place : {each.first.place, each.second.place}) {
        if (place >= first_turn && !is_plain_store(each)) is_read[place - first_turn] = true;
      }
    }
    std::erase_if(instructions_, [&](const Instruction& each) {
      return is_plain_store(each) && each.first.place >= first_turn &&
             !is_read[each.first.place - first_turn];
    });
  }

  BlockedProgram& blocked_;
  const std::vector<Step>& steps_;
  std::span<const std::size_t> numbers_;
  const std::vector<std::int64_t>& uses_left_;
  std::vector<Instruction> instructions_;
  std::optional<std::size_t> running_;  ///< The step whose value the registers hold.
};

}  // namespace

void find_instructions(const xc_graph& graph, Program& program) {
  std::vector<std::int64_t> chained_uses(program.steps.size());
  for (Step& step : program.steps) {
    if (step.schedule != Schedule::each_block || step.is_per_row) continue;
    step.instruction = instruction_for(graph, program, step);
    if (!step.instruction) continue;
    for (const std::size_t argument : step.arguments) ++chained_uses[argument];
  }

  // A chain reads a single float where it is, so only what is left of a block needs it repeated.
  for (std::size_t number = 0; number < program.steps.size(); ++number) {
    Step& step = program.steps[number];
    if (step.kind == Kind::broadcast &&
        (program.takes_single_rows || !program.steps[step.arguments[0]].is_per_row) &&
        graph.nodes[step.node]->dtype == XC_FLOAT32 && chained_uses[number] == step.uses &&
        std::ranges::count(program.results, number) == 0) {
      step.schedule = Schedule::each_block;
      step.instruction = Code::load;
    }
  }
}

std::vector<StepGroup> group_steps(BlockedProgram& blocked) {
  const std::vector<Step>& steps = blocked.program.steps;
  const std::span<const std::size_t> repeated = blocked.repeated;
  std::vector<std::int64_t> uses_left(steps.size());
  std::ranges::transform(steps, uses_left.begin(), &Step::uses);

  std::vector<StepGroup> step_groups;
  for (std::size_t first = 0; first < repeated.size(); first += step_groups.back().step_count) {
    const auto rest = repeated.subspan(first);
    const auto end =
        std::ranges::find_if(rest, [&](std::size_t k) { return !steps[k].instruction; });
    const std::span chain(rest.begin(), end);
    step_groups.push_back({first, std::max<std::size_t>(chain.size(), 1), {}});
    if (!chain.empty())
      step_groups.back().instructions = ChainWriter(blocked, chain, uses_left).write();
  }
  return step_groups;
}

}  // namespace crosscast::cpu
