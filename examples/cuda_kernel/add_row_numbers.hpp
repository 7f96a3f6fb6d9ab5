#pragma once

#include <cuda_runtime_api.h>

#include <crosscast/view.hpp>
#include <cstdint>

/// Floats in device memory, at any strides. A GPU is faster with 32-bit indices.
using Matrix = crosscast::StridedView<float, 2, std::int32_t>;

/// Queues a kernel that adds to each element the number of its row.
cudaError_t add_row_numbers(Matrix matrix, cudaStream_t stream);
