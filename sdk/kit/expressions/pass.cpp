#include "kit/expressions/pass.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <utility>

#include "crosscast/sdk/detail/graphs.hpp"
#include "crosscast/sdk/operation_table.hpp"
#include "embedded/evaluate.hpp"
#include "embedded/index.hpp"
#include "embedded/pass.hpp"
#include "embedded/reduce.hpp"
#include "embedded/reduce_along.hpp"
#include "embedded/scatter.hpp"
#include "embedded/search.hpp"
#include "kit/division.hpp"
#include "kit/expressions/compute_source.hpp"
#include "kit/kernel_source.hpp"
#include "kit/launch_rules.hpp"

namespace crosscast::kit {
namespace {

using Kind = Purpose::Kind;

/// A reduction adds at most so many values in a row before it pairs them, as pairwise sums commonly
/// do.
constexpr std::int64_t longest_chain = 16;
/// A compiler's time grows faster than a kernel does.
constexpr std::int64_t most_nodes = 4096;

bool moves_elements(const xc_node* node) {
  return node->kind == XC_NODE_LOAD || node->kind == XC_NODE_STORE;
}

/// Roughly how much code a node makes.
int weight_of(const xc_node* node) {
  const bool is_builtin =
      node->kind == XC_NODE_APPLY &&
      std::ranges::count(sdk::operators, node->operation, &sdk::Operation::name) == 0;
  return is_builtin || node->kind == XC_NODE_CALL || node->kind == XC_NODE_ROUND ? 8 : 1;
}

}  // namespace

Pass::Pass(const Target& target, const xc_graph& graph, bool addressed, const Purpose& purpose)
    : target_(target), graph_(graph), addressed_(addressed), purpose_(purpose) {
  const std::span extents(graph.layout->extents, graph.layout->rank);
  extents_.assign(extents.rbegin(), extents.rend());
  if (extents_.empty()) extents_.push_back(1);
  if (graph.node_count > most_nodes)
    throw sdk::Failure(XC_DECLINED, "the kernel would be too long");
  check_pointers();

  const int value_size = purpose.value_node >= 0 ? size_of(nodes()[purpose.value_node]->dtype) : 1;
  group_size_ = group_size_for(target, value_size);
  unit_ = target.is_serial ? std::min(1024, 8192 / value_size) : lanes();
  unit_count_ = std::accumulate(extents_.begin() + 1, extents_.end(), divide_up(extents_[0], unit_),
                                std::multiplies());
  if (purpose.kind == Kind::reduce_along) {
    cut_runs();
  } else {
    steps_ = std::max(choose_steps(), divide_up(unit_count_, most_groups * group_size_));
  }

  const std::size_t words = parameters(/*stage=*/0).size() + operands().size() + 2;
  if (std::cmp_greater(words * 8, target.max_parameter_size)) {
    throw sdk::Failure(XC_DECLINED, "there are more operands and axes than a kernel can be given");
  }
}

std::span<const xc_node* const> Pass::nodes() const {
  return {graph_.nodes, static_cast<std::size_t>(graph_.node_count)};
}

std::span<const xc_operand* const> Pass::operands() const {
  return {graph_.operands, static_cast<std::size_t>(graph_.operand_count)};
}

std::int64_t Pass::step_of(const xc_operand& operand) const {
  return graph_.layout->rank == 0 ? 0 : operand.strides[graph_.layout->rank - 1];
}

bool Pass::is_aligned(const xc_operand& operand, std::int64_t size) const {
  std::int64_t bits = alignment_origin(operand, addressed_);
  for (std::int64_t axis = 0; operand.strides != nullptr && axis + 1 < graph_.layout->rank;
       ++axis) {
    bits |= operand.strides[axis];
  }
  return bits % size == 0;
}

void Pass::check_pointers() const {
  for (const xc_node* node : nodes()) {
    if (node->kind != XC_NODE_POINTER || !target_.dialect.pads_vectors) continue;
    const xc_operand& operand = *graph_.operands[node->number];
    if (XC_LANE_COUNT(operand.dtype) == 3 || !is_aligned(operand, size_of(operand.dtype))) {
      throw sdk::Failure(XC_DECLINED, "the device lays these short vectors out in another way");
    }
  }
}

/// As many as give the widest operand 128-bit accesses, while the code stays small.
int Pass::lanes() const {
  const int weight =
      std::transform_reduce(nodes().begin(), nodes().end(), 0, std::plus(), weight_of);
  if (purpose_.kind == Kind::scatter) return 1;
  int lanes = 16;
  while (lanes > 1 && (lanes * weight > 256 || lanes > extents_[0])) lanes /= 2;
  if (purpose_.kind == Kind::reduce_along) {
    // Its units are whole, and a work item has three values for each lane.
    const int value_size = size_of(nodes()[purpose_.value_node]->dtype);
    while (lanes > 1 && (extents_[0] % lanes != 0 || lanes * value_size > 64)) lanes /= 2;
  }
  for (const xc_node* node : nodes()) {
    if (!moves_elements(node)) continue;
    const xc_operand& operand = *graph_.operands[node->number];
    if (XC_LANE_COUNT(operand.dtype) > 1) return 1;
    const std::int64_t size = size_of(operand.dtype);
    if (step_of(operand) != size) continue;
    while (lanes > 1 && (lanes * size > 16 || !is_aligned(operand, lanes * size))) lanes /= 2;
  }
  return lanes;
}

bool Pass::folds_rows() const {
  return purpose_.kind == Kind::reduce_along && step_of(*operands().back()) == 0;
}

int Pass::bins() const {
  constexpr int most = 4096;
  return purpose_.kind == Kind::scatter && purpose_.combiner == XC_COMBINE_ADD &&
                 purpose_.place_count <= most
             ? most
             : 0;
}

void Pass::cut_runs() {
  const xc_layout& layout = *graph_.layout;
  runs_ = 1;
  for (std::int64_t axis = 0; axis < layout.rank; ++axis) {
    if (operands().back()->strides[axis] == 0) continue;
    runs_ *= axis + 1 == layout.rank ? divide_up(extents_[0], unit_) : layout.extents[axis];
  }
  // Parts are long enough for their results to take little room, and on a GPU short enough to fill
  // it.
  if (target_.is_serial) {
    steps_ = folds_rows() ? longest_chain : longest_chain * longest_chain;
  } else {
    const std::int64_t chains =
        unit_count_ / (longest_chain * group_size_ * groups_to_fill(target_, 8));
    steps_ = longest_chain * std::clamp<std::int64_t>(chains, 4, longest_chain);
  }
  const std::int64_t run_length = unit_count_ / runs_;
  parts_ = divide_up(run_length, steps_);
  const std::int64_t task_size =
      std::min(steps_, run_length) * std::min<std::int64_t>(extents_[0], unit_);
  tasks_per_item_ = std::max(target_.is_serial ? divide_up(serial_share, task_size) : 1,
                             divide_up(runs_ * parts_, most_groups * group_size_));
}

std::int64_t Pass::choose_steps() const {
  const bool reduces = purpose_.kind == Kind::reduce;
  // A group should count many values for each of the bins that it adds to the destination.
  const std::int64_t least_share =
      bins() > 0 ? 16 * std::max<std::int64_t>(purpose_.place_count, 1024) : 1;
  if (target_.is_serial) {
    return (reduces ? longest_chain * unit_ : std::max(serial_share, least_share)) /
           std::min<std::int64_t>(extents_[0], unit_);
  }
  if (!reduces) return divide_up(least_share, group_size_);

  // So few steps take less time than a second launch, which one group does without.
  const std::int64_t alone = divide_up(unit_count_, group_size_);
  if (alone <= 4) return alone;
  return std::clamp<std::int64_t>(alone / groups_to_fill(target_, 8), 1, longest_chain);
}

const char* Pass::form_of(const xc_node& node) const {
  const xc_operand& operand = *graph_.operands[node.number];
  const std::int64_t step = step_of(operand);
  if (node.kind != XC_NODE_INDEX && step == size_of(operand.dtype)) return "XC_DENSE";
  return step == 0 ? "XC_BROADCAST" : "XC_STRIDED";
}

bool Pass::needs_64_bits() const {
  // Half of an int's range leaves room for a last group that is not full.
  constexpr std::int64_t limit = 1 << 30;
  const xc_layout& layout = *graph_.layout;
  const auto is_far = [&](const std::int64_t* strides) {
    std::int64_t span = 0;
    for (std::int64_t axis = 0; strides != nullptr && axis < layout.rank; ++axis) {
      span += std::abs(strides[axis]) * (layout.extents[axis] - 1);
    }
    return span >= limit;
  };
  return unit_count_ >= limit || extents_[0] >= limit || is_far(layout.index_strides) ||
         std::ranges::any_of(operands(), is_far, &xc_operand::strides);
}

bool Pass::can_fail() const {
  return std::ranges::any_of(nodes(),
                             [this](const xc_node* node) { return kit::can_fail(graph_, *node); });
}

std::int64_t Pass::groups() const {
  return purpose_.kind == Kind::reduce_along
             ? divide_up(runs_ * parts_, tasks_per_item_ * group_size_)
             : divide_up(unit_count_, steps_ * group_size_);
}

/// The words of an XcPass, with the values that the scalars have now.
std::vector<std::int64_t> Pass::parameters(std::int64_t stage) const {
  std::vector<std::int64_t> words{stage, unit_count_, steps_, extents_[0]};
  words.insert(words.end(), {purpose_.kind == Kind::scatter ? purpose_.place_count : runs_, parts_,
                             part_stride_, tasks_per_item_});
  for (std::size_t axis = 0; axis < extents_.size(); ++axis) {
    const std::int64_t extent = axis == 0 ? divide_up(extents_[0], unit_) : extents_[axis];
    words.insert(words.end(), {extent, std::bit_cast<std::int64_t>(Reciprocal(extent))});
  }
  const xc_layout& layout = *graph_.layout;
  const auto add_operand = [&](std::int64_t offset, const std::int64_t* strides) {
    words.push_back(offset);
    for (std::int64_t k = 1; k <= std::ssize(extents_); ++k) {
      words.push_back(strides != nullptr && k <= layout.rank ? strides[layout.rank - k] : 0);
    }
  };
  for (const xc_operand* operand : operands()) add_operand(operand->offset, operand->strides);
  add_operand(layout.index_origin, layout.index_strides);
  for (const xc_node* node : nodes()) {
    if (node->kind == XC_NODE_SCALAR) words.push_back(static_cast<std::int64_t>(node->bits));
  }
  words.push_back(0);
  return words;
}

void Pass::declare_operands(Source& source) const {
  Text& text = source.declarations;
  text << "#define XC_OPERANDS(X)";
  for (std::size_t k = 0; k < operands().size(); ++k) text << " X(" << k << ')';

  const auto declare = [&](const char* list, xc_node_kind kind) {
    text << "\n#define " << list << "(X)";
    for (std::int64_t number = 0; number < graph_.node_count; ++number) {
      const xc_node& node = *graph_.nodes[number];
      if (node.kind != kind) continue;
      const xc_dtype dtype =
          kind == XC_NODE_INDEX ? xc_dtype{XC_INT64} : graph_.operands[node.number]->dtype;
      text << " X(v" << number << ", " << node.number << ", " << source.type(dtype) << ", "
           << form_of(node) << ')';
    }
  };
  declare("XC_LOADS", XC_NODE_LOAD);
  declare("XC_INDICES", XC_NODE_INDEX);
  declare("XC_STORES", XC_NODE_STORE);

  text << "\n#define XC_NARROWS(X)";
  for (std::int64_t number = 0; number < graph_.node_count; ++number) {
    const xc_node& node = *graph_.nodes[number];
    if (stores_narrowed(graph_, node))
      text << " X(v" << number << ", " << graph_.operands[node.number]->dtype << ')';
  }
  text << '\n';
}

std::string Pass::source_around(std::string_view file, const Purpose& purpose) const {
  Source source(target_);
  Text& text = source.declarations;
  text.define("group", group_size_);
  text.define("unit", unit_);
  text.define("wide", needs_64_bits());
  text.define("rank", extents_.size());
  text.define("operand_count", operands().size());
  text.define("scalar_count", std::ranges::count(nodes(), XC_NODE_SCALAR, &xc_node::kind));
  text.define("independent", std::ranges::none_of(nodes(), sdk::detail::writes_through_pointer));
  text.define("gives_value", purpose.value_node >= 0);
  text.define("gives_place", purpose.place_node >= 0);
  declare_operands(source);
  if (purpose.kind == Kind::scatter) {
    text.define("adds", purpose.combiner == XC_COMBINE_ADD);
    text.define("bins", bins());
    text << "typedef " << source.type(nodes()[purpose.value_node]->dtype) << " XcValue;\n";
  } else if (purpose.kind != Kind::evaluate) {
    text.define("folds_rows", folds_rows());
    source.define_combiner(nodes()[purpose.value_node]->dtype, purpose.combiner, purpose.function);
  }
  write_compute(source, graph_, purpose.value_node, purpose.place_node);
  return source.joined({embedded::index, embedded::pass, file});
}

const char* Pass::kernel() const {
  constexpr std::array names{"xc_evaluate", "xc_reduce", "xc_reduce_along", "xc_scatter_values"};
  return names.at(static_cast<std::size_t>(purpose_.kind));
}

std::string Pass::source() const {
  constexpr std::array files{embedded::evaluate, embedded::reduce, embedded::reduce_along,
                             embedded::scatter};
  return source_around(files.at(static_cast<std::size_t>(purpose_.kind)), purpose_);
}

std::string Pass::search_source() const { return source_around(embedded::search, {}); }

Signature Pass::signature() const {
  Signature signature(unit_, needs_64_bits(), std::ssize(extents_), graph_.operand_count,
                      graph_.node_count);
  for (const xc_operand* operand : operands()) signature.add(operand->dtype);
  for (const xc_node* node : nodes()) {
    signature.add(node->kind, node->dtype, node->number, node->mode, node->element, node->operation,
                  node->function, node->argument_count);
    for (std::int64_t k = 0; k < node->argument_count; ++k) signature.add(node->arguments[k]);
    if (moves_elements(node) || node->kind == XC_NODE_INDEX) signature.add(form_of(*node));
  }
  signature.add(kernel(), purpose_.combiner, purpose_.function, purpose_.value_node,
                purpose_.place_node, folds_rows(), bins());
  return signature;
}

void Pass::launch(Queue& queue, const Program& program, const char* kernel, void* report,
                  void* output, std::int64_t stage) const {
  std::vector<void*> buffers{report, output};
  for (const xc_operand* operand : operands()) buffers.push_back(operand->handle);
  const std::vector<std::int64_t> words = parameters(stage);
  queue.launch({.program = program,
                .kernel = kernel,
                .groups = groups(),
                .group_size = group_size_,
                .buffers = buffers,
                .parameters = std::as_bytes(std::span(words))});
}

}  // namespace crosscast::kit
