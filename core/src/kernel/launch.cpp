#include "kernel/launch.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "array/array_state.hpp"
#include "array/overlap.hpp"
#include "backend/sink.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"

namespace crosscast::detail {
namespace {

/// How the device's default container sees the array's memory. Null if it cannot.
const ContainerView* view_from(DeviceState& device, const ArrayState& array) {
  const MemorySpace& own = array.storage->memory_space();
  const bool is_in_reach = device.container().is_builtin() || own.device == &device;
  return is_in_reach ? own.container->view_as(device.container().id) : nullptr;
}

/// A constant is not, since that would give the caller's array storage for good.
bool is_usable_in_place(DeviceState& device, const Array& array) {
  const ArrayState& state = state_of(array);
  return view_from(device, state) != nullptr && is_dense_and_aligned(state) && !array.is_constant();
}

/// Arrays that are usable in place, as the ABI lists them.
class AbiArrays {
 public:
  AbiArrays(DeviceState& device, std::span<const Array> arrays) {
    described_.reserve(arrays.size());
    for (const Array& array : arrays) {
      const ArrayState& state = state_of(array);
      xc_kernel_array& described = described_.emplace_back(xc_kernel_array{
          sizeof(xc_kernel_array), nullptr, 0, state.size, array.rank(), state.shape.data()});
      list_.push_back(&described);
      if (state.size == 0) continue;
      const Memory memory = state.memory();
      xc_device* const owner = state.storage->memory_space().device_handle();
      described.handle = view_from(device, state)->apply(owner, memory.handle);
      described.offset = memory.origin;
    }
  }
  AbiArrays(const AbiArrays&) = delete;
  AbiArrays& operator=(const AbiArrays&) = delete;

  const xc_kernel_array* const* data() const { return list_.data(); }

 private:
  std::vector<xc_kernel_array> described_;
  std::vector<const xc_kernel_array*> list_;
};

bool call_plugin(const NamedKernel& kernel, DeviceState& device, std::span<const Array> inputs,
                 std::span<const Array> outputs, std::span<const std::uint64_t> scalars) {
  static_assert(std::endian::native == std::endian::little, "a scalar's low bits come first");
  std::vector<const void*> scalar_list;
  for (const std::uint64_t& bits : scalars) scalar_list.push_back(&bits);
  const AbiArrays input_list(device, inputs);
  const AbiArrays output_list(device, outputs);
  const MemorySpace memory_space(&device, device.container());
  const xc_kernel_call call{sizeof(xc_kernel_call), memory_space.device_handle(), input_list.data(),
                            output_list.data(), scalar_list.data()};

  std::optional<DeviceState::SharedWrite> writing;
  if (memory_space.device != nullptr) writing.emplace(device);
  Sink sink;
  const xc_status status = kernel.run(kernel.context, &call, &sink);
  if (status == XC_DECLINED) return false;
  sink.check(status, device.name(), "run " + kernel.name);
  return true;
}

}  // namespace

bool launch(const NamedKernel& kernel, const Device& device, const KernelArguments& arguments) {
  require_separate_outputs(kernel, arguments.outputs);
  const std::vector<std::uint64_t> scalars = convert_scalars(kernel, arguments.scalars);
  const auto is_empty = [](const Array& array) { return array.size() == 0; };
  if (std::ranges::all_of(arguments.outputs, is_empty)) return true;

  DeviceState& state = *Access::state(device);
  std::vector<Array> inputs;
  for (const Array& input : arguments.inputs) {
    const bool is_usable = is_usable_in_place(state, input);
    inputs.push_back(is_usable ? input : empty_like(input, device));
    if (!is_usable) copy(input, inputs.back());
  }

  std::vector<Array> outputs;
  std::vector<std::size_t> to_copy_back;
  for (const Array& output : arguments.outputs) {
    const auto overlaps = [&output](const Array& input) { return may_share_bytes(input, output); };
    const bool is_usable =
        is_usable_in_place(state, output) && std::ranges::none_of(inputs, overlaps);
    if (!is_usable) to_copy_back.push_back(outputs.size());
    outputs.push_back(is_usable ? output : empty_like(output, device));
  }

  if (!call_plugin(kernel, state, inputs, outputs, scalars)) return false;
  for (const std::size_t k : to_copy_back) copy(outputs[k], arguments.outputs[k]);
  return true;
}

}  // namespace crosscast::detail
