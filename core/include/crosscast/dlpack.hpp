/// @file
/// Arrays to and from other libraries, without copying, by DLPack 1.x. See docs/embedding.md.
#pragma once

#include <optional>
#include <utility>

#include "crosscast/array.hpp"
#include "crosscast/detail/export.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/stream.hpp"

// <dlpack/dlpack.h> defines these. Only a program that looks inside them needs it.
struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace crosscast {

/// Shows an array in host or CUDA memory as a tensor, which keeps it alive until the tensor's
/// deleter is called. Throws Error for what DLPack cannot describe.
///
/// `consumer` is the stream on which the other library will use it. The deleter waits for that
/// stream, so that the memory is not given out again while it is in use.
CROSSCAST_API DLManagedTensorVersioned* to_dlpack(
    const Array& array, const std::optional<Stream>& consumer = std::nullopt);
/// For libraries from before DLPack 1.0, whose tensors cannot be read-only: such an array throws.
CROSSCAST_API DLManagedTensor* to_legacy_dlpack(
    const Array& array, const std::optional<Stream>& consumer = std::nullopt);

/// Takes a tensor over: its deleter is called when the last view of the array goes, or before this
/// throws. `producer` is the stream on which the other library wrote it, and is waited for.
/// A tensor of packed elements, of fewer than 8 bits, is the exception: it is unpacked into a
/// read-only copy.
CROSSCAST_API Array from_dlpack(const Runtime& runtime, DLManagedTensorVersioned* tensor,
                                const std::optional<Stream>& producer = std::nullopt);
CROSSCAST_API Array from_dlpack(const Runtime& runtime, DLManagedTensor* tensor,
                                const std::optional<Stream>& producer = std::nullopt);

/// Where DLPack would say that an array is: a DLDeviceType and a device number.
CROSSCAST_API std::pair<int, int> dlpack_device(const Array& array);

}  // namespace crosscast
