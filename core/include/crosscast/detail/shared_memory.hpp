// Device memory that other libraries use too, by DLPack or by Python's __cuda_array_interface__.
// Each synchronous use of such an array first waits for all the work on its device.
#pragma once

#include <optional>

#include "crosscast/array.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/native.hpp"
#include "crosscast/runtime.hpp"

namespace crosscast::detail {

/// Gives the address of the element at index zero, ready for any stream, or null if there is none.
/// Requires a container with addresses.
CROSSCAST_API void* lend_memory(const Array& array);

/// The driver says which container the memory is in, and which device it is on unless `device`
/// does. `options.container` and device 0 serve where the driver cannot say.
CROSSCAST_API Array borrow_cuda_memory(const Runtime& runtime, std::optional<int> device,
                                       void* first, DType dtype, const Dims& shape,
                                       NativeOptions options);

}  // namespace crosscast::detail
