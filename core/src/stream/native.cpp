#include "crosscast/native.hpp"

#include "array/foreign.hpp"
#include "backend/sink.hpp"
#include "crosscast/error.hpp"
#include "crosscast/view/array_bridge.hpp"
#include "runtime/runtime_state.hpp"
#include "stream/stream_state.hpp"
#include "values/names.hpp"

namespace crosscast {
namespace {

using detail::Access;
using detail::DeviceState;
using detail::Sink;

[[noreturn]] void refuse(const std::string& who, std::string_view action, const std::string& why) {
  throw Error(ErrorCode::invalid_argument, who + ": cannot " + std::string(action) + ": " + why);
}

/// Throws if the device's plugin lacks the function.
template <class Function>
Function native_function(const DeviceState& device, Function xc_native::* member,
                         std::string_view action) {
  if (device.container().is_builtin() || device.backend().native().*member == nullptr) {
    refuse(device.name(), action, "its backend does not offer that");
  }
  return device.backend().native().*member;
}

}  // namespace

Array wrap_native(const Device& device, void* handle, DType dtype, const Dims& shape,
                  const NativeOptions& options) {
  constexpr std::string_view action = "wrap native memory";
  const auto& owner = Access::state(device);
  const auto inspect = native_function(*owner, &xc_native::inspect_memory, action);
  const detail::Container& container = owner->container(options.container);
  Dims strides = detail::foreign_strides(dtype, shape, options.byte_strides);
  const detail::ByteRange reach = detail::byte_range(shape, strides, dtype.size());

  std::int64_t offset = options.offset;
  std::int64_t size = 0;
  if (reach.size() > 0) {
    const std::uintptr_t base = container.addressed ? reinterpret_cast<std::uintptr_t>(handle) : 0;
    if (!detail::is_aligned(base + offset, shape, strides, dtype.alignment())) {
      refuse(device.name(), action, "its elements are misaligned");
    }
    if (container.addressed) {  // An address may point into the middle, with elements before it.
      handle = reinterpret_cast<void*>(base + offset + reach.begin);
      offset = -reach.begin;
    }
    Sink sink;
    sink.check(inspect(owner->handle(), container.id, handle, &size, &sink), device.name(), action);
    if (offset < -reach.begin || offset > size - reach.end) {
      refuse(device.name(), action,
             "the array reaches outside its " + std::to_string(size) + " bytes");
    }
    size = offset + reach.end;
  }
  auto storage = std::make_shared<detail::Storage>(owner.shared(), container,
                                                   detail::Memory{handle, size}, options.owner);
  return detail::make_array({std::move(storage), dtype, shape, std::move(strides), offset});
}

Array detail::typed::wrap_address(const Device& device, void* first, DType dtype, const Dims& shape,
                                  const Dims& strides, Owner owner) {
  const Dims byte_strides = strides_in_bytes(shape, strides, dtype);
  const Container& container = Access::state(device)->container();
  if (container.is_builtin()) {
    return device.runtime().wrap_bytes(first, dtype, shape, byte_strides, std::move(owner));
  }
  if (!container.addressed) {
    refuse(device.name(), "wrap a typed view", "its memory has no addresses; use wrap_native");
  }
  return wrap_native(device, first, dtype, shape,
                     {.byte_strides = byte_strides, .owner = std::move(owner)});
}

Stream wrap_native_stream(const Device& device, void* handle, Owner owner) {
  constexpr std::string_view action = "wrap a native stream";
  const auto& state = Access::state(device);
  const auto wrap = native_function(*state, &xc_native::wrap_stream, action);
  if (state->streams() == nullptr) refuse(device.name(), action, "its backend has no streams");
  Sink sink;
  xc_stream* stream = nullptr;
  sink.check(wrap(state->handle(), handle, &stream, &sink), device.name(), action);
  detail::NativeStream native(stream, state->streams()->destroy);
  return Access::make<Stream>(
      std::make_shared<detail::StreamState>(state.shared(), std::move(native), std::move(owner)));
}

Device adopt_device(const Runtime& runtime, std::string_view backend_name, void* stream_handle) {
  constexpr std::string_view action = "adopt a device";
  detail::RuntimeState& state = *Access::state(runtime);
  const detail::Backend& backend = state.backend(detail::lower_case(backend_name));
  const auto open = backend.native().open_shared;
  if (open == nullptr) {
    refuse(backend.name(), action, "it has no contexts to choose from; use Runtime::device");
  }
  Sink sink;
  std::int32_t index = 0;
  xc_device* handle = nullptr;
  sink.check(open(backend.plugin().context, stream_handle, &index, &handle, &sink), backend.name(),
             action);
  DeviceState& device =
      state.keep(std::make_unique<DeviceState>(*backend.devices().at(index), handle));
  return Access::make<Device>(state.share(device));
}

void* native_handle(const Device& device, std::string_view name) {
  const std::string action = "give the handle " + detail::quote(name);
  DeviceState& state = *Access::state(device);
  const auto get = native_function(state, &xc_native::device_handle, action);
  Sink sink;
  void* handle = nullptr;
  sink.check(get(state.handle(), std::string(name).c_str(), &handle, &sink), device.name(), action);
  return handle;
}

void* native_handle(const Stream& stream) {
  constexpr std::string_view action = "give a stream's handle";
  const detail::StreamState& state = *Access::state(stream);
  const auto get = native_function(*state.device(), &xc_native::stream_handle, action);
  if (state.native() == nullptr)
    refuse(state.device()->name(), action, "its backend has no streams");
  return get(state.native());
}

}  // namespace crosscast
