#include "crosscast/detail/shared_memory.hpp"

#include <string>

#include "array/array_state.hpp"
#include "backend/sink.hpp"
#include "runtime/runtime_state.hpp"

namespace crosscast::detail {

void* lend_memory(const Array& array) {
  const NativeMemory memory = array.native();
  if (array.size() == 0) return nullptr;
  state_of(array).storage->share(Storage::Sharing::lent);
  return static_cast<std::byte*>(memory.handle) + memory.offset;
}

Array borrow_cuda_memory(const Runtime& runtime, std::optional<int> device, void* first,
                         DType dtype, const Dims& shape, NativeOptions options) {
  const xc_shared_memory& plugin = Access::state(runtime)->backend("cuda").shared_memory();
  std::int32_t index = 0;
  const char* container = nullptr;
  if (plugin.locate != nullptr && element_count(shape) > 0) {
    Sink sink;
    const xc_status status = plugin.locate(plugin.context, first, &index, &container, &sink);
    if (status != XC_DECLINED) sink.check(status, "cuda", "look up an address");
  }
  if (container != nullptr) options.container = container;

  const Device owner = runtime.device("cuda:" + std::to_string(device.value_or(index)));
  Array array = wrap_native(owner, first, dtype, shape, options);
  state_of(array).storage->share(Storage::Sharing::borrowed);
  return array;
}

}  // namespace crosscast::detail
