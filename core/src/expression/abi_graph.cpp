#include "expression/abi_graph.hpp"

#include <algorithm>
#include <cstdlib>

#include "array/array_state.hpp"
#include "crosscast/error.hpp"
#include "function/function_state.hpp"

namespace crosscast::detail {
namespace {

/// How the device's default container shows an array's memory, or null if it cannot.
const ContainerView* native_view(const DeviceState& device, const Array& array) {
  const auto& views = state_of(array).storage->place().container->views;
  const auto found = std::ranges::find(views, &device.container(), &ContainerView::as);
  return found != views.end() ? &*found : nullptr;
}

xc_operand operand_without_memory(DeviceState& device, const Array& array) {
  return {.struct_size = sizeof(xc_operand),
          .device = Place(&device, device.container()).device_handle(),
          .offset = state_of(array).offset,
          .size = state_of(array).storage->size(),
          .container = device.container().id,
          .dtype = array.dtype().id()};
}

template <class T>
std::vector<const T*> addresses_of(const std::vector<T>& values) {
  std::vector<const T*> addresses;
  addresses.reserve(values.size());
  for (const T& value : values) addresses.push_back(&value);
  return addresses;
}

}  // namespace

bool is_native_to(const DeviceState& device, const Array& array) {
  return native_view(device, array) != nullptr;
}

xc_operand abi_operand(DeviceState& device, const Array& array) {
  Storage& storage = *state_of(array).storage;
  xc_operand operand = operand_without_memory(device, array);
  operand.handle =
      native_view(device, array)->apply(storage.place().device_handle(), storage.memory().handle);
  return operand;
}

AbiGraph::AbiGraph(const Graph& graph, DeviceState& device, Purpose purpose) : graph_(graph) {
  const Dims still(std::vector<std::int64_t>(graph.shape.size()));
  for (const Operand& operand : graph.operands) {
    if (!operand.array) {
      operands_.push_back({.struct_size = sizeof(xc_operand), .dtype = XC_INT64});
      tracks_.push_back({operand.index_origin, operand.index_strides});
      continue;
    }
    const Array& array = *operand.array;
    const bool needs_memory = purpose == Purpose::run || !array.is_constant();
    operands_.push_back(needs_memory ? abi_operand(device, array)
                                     : operand_without_memory(device, array));
    tracks_.push_back({operands_.back().offset, operand.is_whole() ? still : array.byte_strides()});
  }
  // An index that no error will report need not keep axes from merging.
  tracks_.push_back({0, graph.can_fail() ? contiguous_strides(graph.shape, 1) : still});
  simplify_axes();

  for (std::size_t k = 0; k < operands_.size(); ++k) {
    operands_[k].offset = tracks_[k].origin;
    if (!graph.operands[k].is_whole()) operands_[k].strides = tracks_[k].strides.data();
  }
  add_nodes();
  operand_list_ = addresses_of(operands_);
  node_list_ = addresses_of(nodes_);
  layout_ = {sizeof(xc_layout), std::ssize(extents_), extents_.data(),
             tracks_.back().strides.data(), tracks_.back().origin};
  abi_ = {.struct_size = sizeof(xc_graph),
          .device = Place(&device, device.container()).device_handle(),
          .layout = &layout_,
          .operand_count = std::ssize(operand_list_),
          .operands = operand_list_.data(),
          .node_count = std::ssize(node_list_),
          .nodes = node_list_.data(),
          .misfit = &misfit_,
          .failed_node = &failed_node_};
}

std::size_t AbiGraph::leading_track() const {
  std::size_t leader = tracks_.size() - 1;
  std::int64_t fewest_repeats = max_rank + 1;
  for (std::size_t k = 0; k < graph_.operands.size(); ++k) {
    const Operand::Role role = graph_.operands[k].role;
    if (role == Operand::Role::stored) return k;
    const std::int64_t repeats = std::ranges::count(tracks_[k].strides, 0);
    if (role == Operand::Role::loaded && repeats < fewest_repeats) {
      leader = k;
      fewest_repeats = repeats;
    }
  }
  return leader;
}

void AbiGraph::simplify_axes() {
  const Dims& shape = graph_.shape;
  const Dims leading = tracks_[leading_track()].strides;
  std::vector<std::size_t> order;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    order.push_back(axis);
    if (leading[axis] >= 0) continue;
    for (Track& track : tracks_) {
      track.origin += (shape[axis] - 1) * track.strides[axis];
      track.strides[axis] = -track.strides[axis];
    }
  }
  std::ranges::sort(order, {},
                    [&](std::size_t axis) { return std::pair(-std::abs(leading[axis]), axis); });

  // An axis joins the one outside it if a whole pass along it is one step of that, on every track.
  std::vector<std::size_t> kept;
  for (const std::size_t axis : order) {
    const auto continues = [&](const Track& track) {
      const std::int64_t stride = track.strides[axis];
      return track.strides[kept.back()] - stride == (shape[axis] - 1) * stride;
    };
    if (!kept.empty() && std::ranges::all_of(tracks_, continues)) {
      extents_[extents_.size() - 1] *= shape[axis];
      kept.back() = axis;
    } else {
      extents_.push_back(shape[axis]);
      kept.push_back(axis);
    }
  }
  if (kept.empty()) extents_ = {1};
  for (std::size_t k = 0; k < tracks_.size(); ++k) {
    Dims strides;
    for (const std::size_t axis : kept) strides.push_back(tracks_[k].strides[axis]);
    // A lone element counts as contiguous.
    if (kept.empty()) strides = {k < operands_.size() ? DType(operands_[k].dtype).size() : 0};
    tracks_[k].strides = std::move(strides);
  }
}

void AbiGraph::add_nodes() {
  for (const Graph::Entry& entry : graph_.entries) {
    const Node& node = *entry.node;
    nodes_.push_back(
        {.struct_size = sizeof(xc_node),
         .kind = node.kind,
         .dtype = node.dtype.id(),
         .argument_count = std::ssize(entry.arguments),
         .arguments = entry.arguments.data(),
         .number = entry.number,
         .bits = node.bits,
         .mode = static_cast<xc_mode>(node.mode),
         .element = node.element,
         .operation = node.operation != nullptr ? node.operation->name.data() : nullptr,
         .function = node.function ? node.function->abi() : nullptr});
  }
}

void AbiGraph::check(const Dims& shape, std::int64_t first) const {
  if (!misfit_.found()) return;
  if (failed_node_ < 0 || failed_node_ >= std::ssize(nodes_) ||
      nodes_[failed_node_].kind != XC_NODE_CAST) {
    throw Error(ErrorCode::backend, "a plugin reported a misfit without the cast that had it");
  }
  const Node& cast = *graph_.entries[failed_node_].node;
  const DType from = cast.arguments[0]->dtype;
  std::uint64_t bits = 0;
  std::memcpy(&bits, misfit_.value, from.size());
  throw ConversionError({unravel(first + misfit_.index, shape), Scalar::from_bits(from, bits), from,
                         cast.dtype, cast.mode});
}

}  // namespace crosscast::detail
