#include "expressions/recent_programs.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "expressions/frame.hpp"

namespace crosscast::cpu {
namespace {

constexpr std::int64_t most_nodes = 64;
constexpr std::int64_t most_positions = 1 << 19;

std::span<const xc_node* const> nodes_of(const xc_graph& graph) {
  return {graph.nodes, static_cast<std::size_t>(graph.node_count)};
}

bool is_small(const xc_graph& graph) {
  const auto is_simple = [](const xc_node* node) {
    return node->kind == XC_NODE_LOAD || node->kind == XC_NODE_APPLY ||
           node->kind == XC_NODE_STORE || node->kind == XC_NODE_SCALAR ||
           node->kind == XC_NODE_CAST;
  };
  return graph.node_count <= most_nodes && graph.layout->rank == 1 &&
         graph.layout->extents[0] <= most_positions &&
         std::ranges::all_of(nodes_of(graph), is_simple);
}

/// It need only spread the graphs over the slots.
std::uint64_t hash_of(const xc_graph& graph) {
  auto hash = static_cast<std::uint64_t>(graph.layout->extents[0]);
  for (const xc_node* node : nodes_of(graph)) {
    hash = hash * 131 + node->dtype;
    if (node->kind == XC_NODE_APPLY)
      hash = (hash * 131 + node->operation[0]) * 131 + node->operation[2];
  }
  return hash;
}

/// What a program depends on, of an operand's address: how it is aligned, and the last operand that
/// has the same one.
std::pair<std::uintptr_t, std::int64_t> placing_of(const xc_graph& graph, std::int64_t number) {
  const std::uintptr_t address = address_of(*graph.operands[number]);
  std::int64_t last = graph.operand_count - 1;
  while (address_of(*graph.operands[last]) != address) --last;
  return {address % XC_MAX_ELEMENT_SIZE, last};
}

/// A graph of one axis that owns all its parts.
class GraphCopy {
 public:
  explicit GraphCopy(const xc_graph& source)
      : nodes_(source.node_count),
        operands_(source.operand_count),
        extent_(source.layout->extents[0]) {
    for (std::size_t k = 0; k < nodes_.size(); ++k) {
      const xc_node& node = *source.nodes[k];
      OwnedNode& own = nodes_[k];
      own.arguments.assign(node.arguments, node.arguments + node.argument_count);
      if (node.kind == XC_NODE_APPLY) own.operation = node.operation;
      own.node = node;
      own.node.arguments = own.arguments.data();
      own.node.operation = own.operation.c_str();
      node_list_.push_back(&own.node);
    }
    for (std::int64_t k = 0; k < source.operand_count; ++k) {
      OwnedOperand& own = operands_[k];
      own = {*source.operands[k], source.operands[k]->strides[0], placing_of(source, k)};
      own.operand.strides = &own.stride;
      operand_list_.push_back(&own.operand);
    }
    graph_ = {.struct_size = sizeof(xc_graph),
              .layout = &layout_,
              .operand_count = source.operand_count,
              .operands = operand_list_.data(),
              .node_count = source.node_count,
              .nodes = node_list_.data()};
    bind(source);
  }
  GraphCopy(const GraphCopy&) = delete;
  GraphCopy& operator=(const GraphCopy&) = delete;
  ~GraphCopy() = default;

  const xc_graph& graph() const { return graph_; }

  bool has_form_of(const xc_graph& other) const {
    const auto is_alike = [](const OwnedNode& own, const xc_node* node) {
      return own.node.kind == node->kind && own.node.dtype == node->dtype &&
             own.node.number == node->number && own.node.mode == node->mode &&
             own.node.element == node->element &&
             std::ranges::equal(own.arguments, std::span(node->arguments, node->argument_count)) &&
             (node->kind != XC_NODE_APPLY || own.operation == node->operation);
    };
    if (extent_ != other.layout->extents[0] || std::ssize(operands_) != other.operand_count)
      return false;
    for (std::int64_t k = 0; k < other.operand_count; ++k) {
      const OwnedOperand& own = operands_[k];
      const xc_operand& operand = *other.operands[k];
      if (own.operand.dtype != operand.dtype || own.stride != operand.strides[0] ||
          own.placing != placing_of(other, k))
        return false;
    }
    return std::ranges::equal(nodes_, nodes_of(other), is_alike);
  }

  /// Takes the addresses and the scalars of a graph that has its form.
  void bind(const xc_graph& other) {
    for (std::size_t k = 0; k < nodes_.size(); ++k) nodes_[k].node.bits = other.nodes[k]->bits;
    for (std::size_t k = 0; k < operands_.size(); ++k) {
      operands_[k].operand.handle = other.operands[k]->handle;
      operands_[k].operand.offset = other.operands[k]->offset;
    }
    layout_.index_strides = other.layout->index_strides;
    layout_.index_origin = other.layout->index_origin;
    graph_.misfit = other.misfit;
    graph_.failed_node = other.failed_node;
  }

 private:
  struct OwnedNode {
    xc_node node;
    std::vector<std::int64_t> arguments;
    std::string operation;
  };
  struct OwnedOperand {
    xc_operand operand;
    std::int64_t stride;
    std::pair<std::uintptr_t, std::int64_t> placing;
  };

  std::vector<OwnedNode> nodes_;
  std::vector<OwnedOperand> operands_;
  std::vector<const xc_node*> node_list_;
  std::vector<const xc_operand*> operand_list_;
  std::int64_t extent_;
  xc_layout layout_{.struct_size = sizeof(xc_layout), .rank = 1, .extents = &extent_};
  xc_graph graph_{};
};

}  // namespace

class RecentPrograms::Entry {
 public:
  Entry(const xc_graph& graph, const Resources& resources)
      : copy_(graph), blocked_(copy_.graph(), resources, nullptr) {}

  bool has_form_of(const xc_graph& graph) const { return copy_.has_form_of(graph); }

  xc_status evaluate(const xc_graph& graph) {
    copy_.bind(graph);
    if (blocked_.cost >= blocked_.resources.parallel_threshold()) return cpu::evaluate(blocked_);

    // On one thread, the registers can be kept too.
    const DefaultFloatEnvironment environment;
    failure_.emplace();
    frame_ ? frame_->compute_constants() : static_cast<void>(frame_.emplace(blocked_, *failure_));
    blocked_.blocks.for_each(0, blocked_.blocks.size(),
                             [&](const Block& block) { frame_->run(block); });
    if (blocked_.stores == Stores::streamed) finish_streaming();
    return conclude(graph, *failure_);
  }

 private:
  GraphCopy copy_;
  BlockedProgram blocked_;
  std::optional<FirstFailedCast> failure_;
  std::optional<Frame> frame_;
};

RecentPrograms::RecentPrograms(const Resources& resources) : resources_(resources) {}

RecentPrograms::~RecentPrograms() = default;

std::optional<xc_status> RecentPrograms::evaluate(const xc_graph& graph) {
  if (!is_small(graph)) return std::nullopt;
  Slot& slot = slots_[hash_of(graph) % slots_.size()];
  if (slot.is_taken.test_and_set(std::memory_order_acquire)) return std::nullopt;
  const auto give_back = [](Slot* taken) { taken->is_taken.clear(std::memory_order_release); };
  const std::unique_ptr<Slot, decltype(give_back)> taken(&slot);
  if (!slot.entry || !slot.entry->has_form_of(graph))
    slot.entry = std::make_unique<Entry>(graph, resources_);
  return slot.entry->evaluate(graph);
}

}  // namespace crosscast::cpu
