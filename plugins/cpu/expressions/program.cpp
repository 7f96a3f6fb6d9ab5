#include "expressions/program.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "blocks.hpp"
#include "crosscast/sdk/plugin.hpp"
#include "expressions/chains.hpp"
#include "simd/loops.hpp"

namespace crosscast::cpu {
namespace {

using Kind = Step::Kind;
using Schedule = Step::Schedule;

/// Further constants are broadcast again for each block, so that they do not crowd the cache.
constexpr int most_resident_registers = 8;

[[noreturn]] void decline(const std::string& what) {
  throw sdk::Failure(XC_DECLINED, "the CPU plugin cannot evaluate " + what);
}

bool suits_single_rows(const xc_graph& graph) {
  constexpr std::int64_t shortest_row = 512;
  const xc_layout& layout = *graph.layout;
  const std::int64_t last = layout.rank - 1;
  if (last == 0 || layout.extents[last] < shortest_row) return false;
  bool broadcasts = false;
  for (const xc_node* node : std::span(graph.nodes, graph.node_count)) {
    if (node->kind != XC_NODE_LOAD && node->kind != XC_NODE_STORE) continue;
    const std::int64_t* strides = graph.operands[node->number]->strides;
    if (densest_axis(layout, strides) != last) return false;
    broadcasts |= (strides[last] == 0) != (strides[last - 1] == 0);
  }
  return broadcasts;
}

/// Turns nodes into steps. A leaf gets its step when it is first needed, so that it holds a
/// register for as short a time as can be.
class Translator {
 public:
  Translator(const xc_graph& graph, std::int64_t target, const Program::FindFunction& find_function,
             std::vector<Step>& steps)
      : graph_(graph),
        target_(target),
        find_function_(find_function),
        steps_(steps),
        values_(graph.node_count) {}

  /// Gives Program::results.
  std::vector<std::size_t> translate(std::span<const std::int64_t> result_nodes) {
    steps_.reserve(graph_.node_count + most_resident_registers);
    std::vector<Step> stores;
    for (std::int64_t number = 0; number < graph_.node_count; ++number) {
      const xc_node& node = *graph_.nodes[number];
      if (node.dtype != 0 && !sdk::is_builtin(XC_LANE_DTYPE(node.dtype))) {
        decline("a dtype that is not built in");
      }
      values_[number].variation = variation_of(node);
      // What varies only by row comes first, so that it does not cut a chain in two.
      if (values_[number].variation == Variation::by_row && is_plain(node)) step_of(number);
    }
    for (std::int64_t number = 0; number < graph_.node_count; ++number) {
      const xc_node& node = *graph_.nodes[number];
      if (node.kind == XC_NODE_STORE) {
        stores.push_back(step_for(number));
      } else if (node.argument_count > 0 || node.kind == XC_NODE_CALL) {
        step_of(number);
      }
    }
    for (Step& store : stores) add(std::move(store));

    std::vector<std::size_t> results;
    results.reserve(result_nodes.size());
    for (const std::int64_t node : result_nodes) results.push_back(block_of(node));
    return results;
  }

 private:
  enum class Variation { none, by_row, by_position };

  struct Value {
    Variation variation = Variation::none;
    std::optional<std::size_t> step;
    std::optional<std::size_t> broadcast;
  };

  Variation variation_of(const xc_node& node) const {
    if (node.kind == XC_NODE_LOAD || node.kind == XC_NODE_INDEX) {
      const std::span strides(graph_.operands[node.number]->strides, graph_.layout->rank);
      if (strides.back() != 0) return Variation::by_position;
      return std::ranges::count(strides, 0) < std::ssize(strides) ? Variation::by_row
                                                                  : Variation::none;
    }
    if (node.kind == XC_NODE_STORE || sdk::detail::writes_through_pointer(&node)) {
      return Variation::by_position;
    }
    Variation variation = Variation::none;
    for (const std::int64_t argument : std::span(node.arguments, node.argument_count))
      variation = std::max(variation, values_[argument].variation);
    return variation;
  }

  /// Whether it can run early: it cannot fail, and its arguments are leaves or have their steps.
  bool is_plain(const xc_node& node) const {
    constexpr std::size_t most_early_steps = 32;  // Each holds a register for longer.
    const auto is_ready = [this](std::int64_t number) {
      return values_[number].step || graph_.nodes[number]->kind == XC_NODE_SCALAR;
    };
    return steps_.size() < most_early_steps &&
           (node.kind == XC_NODE_LOAD || node.kind == XC_NODE_APPLY) &&
           std::ranges::all_of(std::span(node.arguments, node.argument_count), is_ready);
  }

  /// Whether it is a cast between bools and integers that leaves every byte as it is.
  bool keeps_bits(const xc_node& node) const {
    if (node.kind != XC_NODE_CAST) return false;
    const sdk::Format& from = lane_format(graph_.nodes[node.arguments[0]]->dtype);
    const sdk::Format& to = lane_format(node.dtype);
    const auto is_integer = [](const sdk::Format& format) {
      return (format.kind == XC_KIND_INT || format.kind == XC_KIND_UINT) && format.bits >= 8;
    };
    return is_integer(to) && from.size() == to.size() &&
           (from.id == XC_BOOL || (is_integer(from) && node.mode == XC_MODE_UNCHECKED));
  }

  std::size_t add(Step step) {
    for (const std::size_t argument : step.arguments) ++steps_[argument].uses;
    steps_.push_back(std::move(step));
    return steps_.size() - 1;
  }

  /// It recurses no further than to a leaf, since all other arguments have their steps already.
  std::size_t step_of(std::int64_t number) {
    std::optional<std::size_t>& step = values_[number].step;
    if (step) return *step;
    const xc_node& node = *graph_.nodes[number];
    if (keeps_bits(node)) return step.emplace(step_of(node.arguments[0]));
    std::size_t added = add(step_for(number));
    if (steps_[added].kind == Kind::load && node.dtype == XC_BOOL) {
      added = add({.kind = Kind::cast,
                   .schedule = steps_[added].schedule,
                   .node = number,
                   .size = 1,
                   .arguments = {added},
                   .is_per_row = steps_[added].is_per_row,
                   .converter = Converter(target_, XC_UINT8, XC_BOOL, XC_MODE_UNCHECKED)});
    }
    return step.emplace(added);
  }

  /// The step that has a node's value for each position of a block, or just for each row.
  std::size_t block_of(std::int64_t number, Variation needed = Variation::by_position) {
    const std::size_t step = step_of(number);
    Value& value = values_[number];
    if (value.variation >= needed || steps_[step].kind == Kind::pointer) return step;
    if (value.broadcast) return *value.broadcast;
    const bool is_resident =
        value.variation == Variation::none && broadcasts_++ < most_resident_registers;
    return value.broadcast.emplace(
        add({.kind = Kind::broadcast,
             .schedule = is_resident ? Schedule::resident : Schedule::each_block,
             .node = number,
             .size = steps_[step].size,
             .arguments = {step},
             .mover = Mover(target_, steps_[step].size)}));
  }

  Step step_for(std::int64_t number) {
    const xc_node& node = *graph_.nodes[number];
    const Variation variation = values_[number].variation;
    const bool varies = variation != Variation::none;
    Step step{.kind = Kind::loop,
              .schedule = varies ? Schedule::each_block : Schedule::single,
              .node = number,
              .size = element_size(node.dtype),
              .is_per_row = variation == Variation::by_row};
    if (node.kind == XC_NODE_APPLY && node.argument_count == 2 &&
        values_[node.arguments[1]].variation == Variation::none)
      step.loop = find_uniform_loop(target_, node.operation, node.element);
    const bool takes_single =
        step.loop != nullptr || node.kind == XC_NODE_SUBSCRIPT || node.kind == XC_NODE_ROUND;
    step.arguments.reserve(node.argument_count);
    for (const std::int64_t argument : std::span(node.arguments, node.argument_count)) {
      const bool is_single = takes_single && step.arguments.size() == 1;
      if (is_single && values_[argument].variation != Variation::none)
        decline("an extent or a seed that varies");
      step.arguments.push_back(block_of(argument, is_single ? Variation::none : variation));
    }

    switch (node.kind) {
      case XC_NODE_SCALAR:
        step.kind = Kind::scalar;
        break;
      case XC_NODE_POINTER:
      case XC_NODE_INDEX:
        step.kind = node.kind == XC_NODE_INDEX ? Kind::index : Kind::pointer;
        step.operand = graph_.operands[node.number];
        break;
      case XC_NODE_LOAD:
      case XC_NODE_STORE:
        step.kind = node.kind == XC_NODE_LOAD ? Kind::load : Kind::store;
        step.operand = graph_.operands[node.number];
        step.mover = Mover(target_, element_size(step.operand->dtype));
        break;
      case XC_NODE_CAST:
      case XC_NODE_ROUND:
        if (node.number > XC_ROUNDING_STOCHASTIC) decline("an unknown rounding");
        step.kind = Kind::cast;
        step.converter.emplace(target_, graph_.nodes[node.arguments[0]]->dtype, node.dtype,
                               node.mode, static_cast<xc_rounding>(node.number));
        break;
      case XC_NODE_SUBSCRIPT:
        step.kind = Kind::subscript;
        step.subscript = subscript_loop(target_, graph_.nodes[node.arguments[0]]->dtype);
        break;
      case XC_NODE_GATHER:
        step.kind = Kind::gather;
        step.loop = gather_loop(step.size, graph_.nodes[node.arguments[1]]->dtype);
        break;
      case XC_NODE_PACK:
      case XC_NODE_LANE:
        step.kind = node.kind == XC_NODE_PACK ? Kind::pack : Kind::lane;
        step.mover = Mover(target_, lane_format(node.dtype).size());
        break;
      case XC_NODE_APPLY:
        if (step.loop == nullptr)
          step.loop =
              find_loop(target_, node.operation, node.element, static_cast<int>(node.number));
        if (step.loop == nullptr) decline(std::string("the operation ") + node.operation);
        break;
      case XC_NODE_CALL:
        step.kind = Kind::call;
        step.function = find_function_(*node.function);
        break;
      default:
        decline("a node of kind " + std::to_string(node.kind));
    }
    return step;
  }

  const xc_graph& graph_;
  std::int64_t target_;
  const Program::FindFunction& find_function_;
  std::vector<Step>& steps_;
  std::vector<Value> values_;
  int broadcasts_ = 0;
};

/// Finds the outputs that are also inputs, and offers each of the others to the step that computes
/// it.
void connect_outputs(std::vector<Step>& steps) {
  // Without a handle, as when a graph is only described, an operand can equal only itself.
  const auto identity = [](const xc_operand& operand) -> const void* {
    if (operand.handle == nullptr) return &operand;
    return first_byte(operand);
  };
  std::map<const void*, Step*> stores;
  for (Step& step : steps) {
    if (step.kind == Kind::store) stores[identity(*step.operand)] = &step;
  }
  for (Step& step : steps) {
    if (step.kind != Kind::load) continue;
    const auto store = stores.find(identity(*step.operand));
    if (store != stores.end()) step.is_in_place = store->second->is_in_place = true;
  }
  for (const Step& store : steps) {
    if (store.kind != Kind::store) continue;
    Step& source = steps[store.arguments[0]];
    source.is_stored = true;
    if (!store.is_in_place && source.schedule == Schedule::each_block &&
        source.operand == nullptr) {
      source.operand = store.operand;
    }
  }
}

/// A step's result never shares a register with one of its arguments.
void assign_registers(Program& program) {
  std::vector<Step>& steps = program.steps;
  std::vector<std::int64_t> uses_left(steps.size());
  std::map<std::int64_t, std::vector<std::int64_t>> free_by_size;
  const auto release_if_dead = [&](std::size_t number) {
    const Step& step = steps[number];
    if (uses_left[number] == 0 && step.schedule == Schedule::each_block && step.size > 0 &&
        std::ranges::count(program.results, number) == 0) {
      free_by_size[step.size].push_back(step.offset);
    }
  };
  const auto extend = [](std::int64_t& end, std::int64_t size) {
    return std::exchange(end, end + size);
  };

  for (std::size_t number = 0; number < steps.size(); ++number) {
    Step& step = steps[number];
    const auto free = free_by_size.find(step.size);
    if (step.schedule == Schedule::single) {
      constexpr std::int64_t alignment = alignof(std::max_align_t);
      step.offset = extend(program.single_bytes, (step.size + alignment - 1) & -alignment);
    } else if (step.schedule == Schedule::resident || free == free_by_size.end() ||
               free->second.empty()) {
      step.offset = extend(program.register_bytes, step.size);
    } else {
      step.offset = free->second.back();
      free->second.pop_back();
    }
    uses_left[number] = step.uses;
    // A chain reads the one value of its broadcast in every turn, long after this step.
    if (step.kind == Kind::broadcast && step.instruction) continue;
    for (const std::size_t argument : step.arguments) {
      --uses_left[argument];
      release_if_dead(argument);
    }
    release_if_dead(number);
  }
}

}  // namespace

Program::Program(const xc_graph& graph, std::int64_t target, const FindFunction& find_function,
                 std::span<const std::int64_t> result_nodes)
    : takes_single_rows(suits_single_rows(graph)) {
  results = Translator(graph, target, find_function, steps).translate(result_nodes);
  connect_outputs(steps);
  find_instructions(graph, *this);
  assign_registers(*this);
  for (const Step& step : steps) most_arguments = std::max(most_arguments, step.arguments.size());
}

}  // namespace crosscast::cpu
