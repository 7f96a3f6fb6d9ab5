#include "add_row_numbers.hpp"

namespace {

// A view is a pointer, a shape and strides, so a kernel takes it by value.
__global__ void kernel(Matrix matrix) {
  const std::int64_t position = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (position >= matrix.size()) return;
  const auto [row, column] = matrix.shape().indices_of(position);
  matrix(row, column) += static_cast<float>(row);
}

}  // namespace

cudaError_t add_row_numbers(Matrix matrix, cudaStream_t stream) {
  if (matrix.empty()) return cudaSuccess;
  constexpr int threads = 256;
  const auto blocks = static_cast<unsigned>((matrix.size() + threads - 1) / threads);
  kernel<<<blocks, threads, 0, stream>>>(matrix);
  return cudaGetLastError();
}
