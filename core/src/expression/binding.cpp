#include "expression/binding.hpp"

namespace crosscast::detail {

Binding::Binding(DeviceState& device, std::span<const Operand> operands,
                 const IterationSpace& space, std::span<const Memory> memory)
    : device_(device), space_(space) {
  xc_device* const handle = MemorySpace(&device, device.container()).device_handle();
  const auto count = static_cast<int>(operands.size());
  operands_.reserve(count);
  operand_list_.reserve(count);
  for (int k = 0; k < count; ++k) {
    const std::optional<Array>& array = operands[k].array;
    const DType dtype = array ? array->dtype() : int64;
    // A lone element counts as contiguous.
    if (space_.extent(0) == 1) space_.stride(k, 0) = dtype.size();
    operands_.push_back({.struct_size = sizeof(xc_operand),
                         .device = array ? handle : nullptr,
                         .handle = memory[k].handle,
                         .offset = memory[k].origin + space_.offset(k),
                         .size = memory[k].size,
                         .strides = operands[k].is_whole() ? nullptr : space_.strides(k).data(),
                         .container = array ? device.container().id : 0,
                         .dtype = dtype.id()});
    operand_list_.push_back(&operands_.back());
  }
  layout_ = {sizeof(xc_layout), space_.rank(), space_.extents().data(),
             space_.strides(count).data(), space_.offset(count)};
  graph_ = {.struct_size = sizeof(xc_graph),
            .device = handle,
            .layout = &layout_,
            .operand_count = count,
            .operands = operand_list_.data(),
            .misfit = &misfit_,
            .failed_node = &misfit_.node};
}

Binding::~Binding() {
  if (memo_.destroy != nullptr) memo_.destroy(memo_.value);
}

const xc_expressions& Binding::plugin() const {
  static constexpr xc_expressions none{};
  return device_.has_backend() ? device_.backend().expressions() : none;
}

const xc_algorithms& Binding::algorithms() const {
  static constexpr xc_algorithms none{};
  return device_.has_backend() ? device_.backend().algorithms() : none;
}

const xc_graph* Binding::graph(std::span<const xc_node* const> nodes) {
  graph_.node_count = std::ssize(nodes);
  graph_.nodes = nodes.data();
  return &graph_;
}

xc_operand Binding::without_strides(std::size_t operand) const {
  xc_operand contiguous = operands_[operand];
  contiguous.strides = nullptr;
  return contiguous;
}

}  // namespace crosscast::detail
