#include "expression/host_evaluation.hpp"

#include <algorithm>
#include <array>
#include <boost/container/static_vector.hpp>

#include "backend/sink.hpp"
#include "expression/binding.hpp"
#include "values/conversions.hpp"

namespace crosscast::detail {
namespace {

constexpr std::size_t most_nodes = 48;
/// With room for the store.
template <class T>
using List = boost::container::static_vector<T, most_nodes + 1>;

/// A graph of one axis, as a plugin takes it.
class HostGraph {
 public:
  explicit HostGraph(const ArrayState& destination) : destination_(destination) {}

  /// Gives the node's number, or -1 if it cannot be had this way.
  std::int64_t add(const Node& node) {
    const auto known =
        std::ranges::find_if(sources_, [&](const Node* each) { return is_same(*each, node); });
    if (known != sources_.end()) return known - sources_.begin();
    // This bounds the depth too. A node that was merged is not known, and is visited at each use.
    if (++visits_ > 2 * most_nodes || !can_take(node)) return -1;

    std::array<std::int64_t, 3> arguments{};
    for (std::size_t k = 0; k < node.arguments.size(); ++k) {
      arguments.at(k) = add(*node.arguments[k]);
      if (arguments[k] < 0) return -1;
    }
    for (std::size_t k = 0; k < sources_.size() && !node.arguments.empty(); ++k) {
      if (arguments_[k] == arguments && does_same(*sources_[k], node))
        return static_cast<std::int64_t>(k);
    }
    if (nodes_.size() == most_nodes) return -1;
    xc_node flat = abi_of(node);
    if (node.array) flat.number = add_operand(state_of(*node.array));
    can_fail_ |= node.converts() && can_fail(node.arguments[0]->dtype, node.dtype, node.mode);
    sources_.push_back(&node);
    return append(flat, arguments);
  }

  bool store_and_run(std::int64_t value) {
    const xc_operand output = operand_for(destination_);
    const auto is_in_danger = [&](const xc_operand& input) {
      const bool is_identical = begin_of(input) == begin_of(output) && input.dtype == output.dtype;
      return begin_of(input) < end_of(output) && begin_of(output) < end_of(input) &&
             (can_fail_ || !is_identical);
    };
    if (std::ranges::any_of(operands_, is_in_danger)) return false;
    append({.struct_size = sizeof(xc_node),
            .kind = XC_NODE_STORE,
            .argument_count = 1,
            .number = add_operand(destination_)},
           {value});

    DeviceState& device = *destination_.storage->device();
    if (!device.has_backend() || !device.backend().knows(dtypes_)) return false;
    const std::int64_t index_stride = 1;
    const xc_layout layout{sizeof(xc_layout), 1, &destination_.size, &index_stride, 0};
    Misfit misfit;
    const xc_graph graph{.struct_size = sizeof(xc_graph),
                         .layout = &layout,
                         .operand_count = std::ssize(operands_),
                         .operands = operand_list_.data(),
                         .node_count = std::ssize(nodes_),
                         .nodes = node_list_.data(),
                         .misfit = &misfit,
                         .failed_node = &misfit.node};
    Sink sink;
    const xc_status status =
        call_plugin(device.backend().expressions(), &xc_expressions::evaluate, graph, &sink);
    if (status == XC_DECLINED || status == XC_DOES_NOT_FIT) return false;
    sink.check(status, device.name(), "evaluate an expression");
    return true;
  }

 private:
  static bool is_same(const Node& a, const Node& b) {
    return &a == &b ||
           (a.array && b.array && a.kind == b.kind && &state_of(*a.array) == &state_of(*b.array));
  }

  static bool does_same(const Node& a, const Node& b) {
    return a.kind == b.kind && a.operation == b.operation && a.number == b.number &&
           a.dtype == b.dtype && a.mode == b.mode;
  }

  bool can_take(const Node& node) const {
    if (!node.dtype.is_builtin()) return false;
    if (node.kind == XC_NODE_LOAD && node.array) {
      const ArrayState& array = state_of(*node.array);
      return array.is_plain() && array.size == destination_.size;
    }
    return node.kind == XC_NODE_SCALAR || node.kind == XC_NODE_APPLY || node.kind == XC_NODE_CAST;
  }

  static std::uintptr_t begin_of(const xc_operand& operand) {
    return reinterpret_cast<std::uintptr_t>(operand.handle) + operand.offset;
  }
  std::uintptr_t end_of(const xc_operand& operand) const {
    return begin_of(operand) + destination_.size * DType(operand.dtype).size();
  }

  static xc_operand operand_for(const ArrayState& array) {
    const Memory memory = array.memory();
    return {.struct_size = sizeof(xc_operand),
            .handle = memory.handle,
            .offset = memory.origin,
            .size = memory.size,
            .container = XC_CONTAINER_HOST,
            .dtype = array.dtype.id()};
  }

  std::int64_t add_operand(const ArrayState& array) {
    operand_list_.push_back(&operands_.emplace_back(operand_for(array)));
    operands_.back().strides = &strides_.emplace_back(array.dtype.size());
    return std::ssize(operands_) - 1;
  }

  std::int64_t append(xc_node node, const std::array<std::int64_t, 3>& arguments) {
    node.arguments = arguments_.emplace_back(arguments).data();
    if (node.dtype != 0) dtypes_.set(node.dtype);
    node_list_.push_back(&nodes_.emplace_back(node));
    return std::ssize(nodes_) - 1;
  }

  const ArrayState& destination_;
  List<const Node*> sources_;
  List<xc_node> nodes_;
  List<const xc_node*> node_list_;
  List<std::array<std::int64_t, 3>> arguments_;
  List<xc_operand> operands_;
  List<const xc_operand*> operand_list_;
  List<std::int64_t> strides_;
  DTypeSet dtypes_;
  std::size_t visits_ = 0;
  bool can_fail_ = false;
};

}  // namespace

bool try_host_evaluation(const Node& value, const ArrayState& destination) {
  // Past this, the general way's overhead no longer shows.
  constexpr std::int64_t most_bytes = 2 << 20;
  if (!destination.is_plain() || destination.size == 0 || destination.size_bytes > most_bytes)
    return false;
  // Another plugin might decline, and would then be offered the graph a second time.
  if (destination.storage->device()->name() != "cpu") return false;
  HostGraph graph(destination);
  const std::int64_t number = graph.add(value);
  return number >= 0 && graph.store_and_run(number);
}

}  // namespace crosscast::detail
