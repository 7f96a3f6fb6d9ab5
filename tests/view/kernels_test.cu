// Kernels that use the typed views. Building this file shows that nvcc accepts them as device code.
// Running it checks their results, and needs a GPU: without one it reports a skip.
#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "crosscast/view.hpp"

namespace xc = crosscast;

namespace {

constexpr int skipped = 77;

static_assert([] {
  int values[]{0, 1, 2, 3};
  const xc::View square(values, {2, 2});
  xc::copy(square.permute<1, 0>(), square);
  return square.at(0, 1);
}() == 2);

template <class Source, class Destination>
__global__ void gather(Source source, Destination destination) {
  const unsigned position = blockIdx.x * blockDim.x + threadIdx.x;
  if (position >= destination.size()) return;
  const auto [row, column] = destination.indices_of(position);
  destination(row, column) = source.at(row, column);
}

/// One thread for each row, which it moves one place to the right.
__global__ void shift_rows(xc::View<int, 2> matrix) {
  const auto row = matrix.at(threadIdx.x);
  xc::copy(row.slice(0, -1), row.slice(1, row.size()));
}

__device__ void copy_bytes(void* destination, const void* source, std::size_t bytes) {
  memcpy(destination, source, bytes);
}

/// Reverses the order of the rows by way of shared memory.
__global__ void flip_rows(xc::StridedView<int, 2, std::int32_t> matrix) {
  __shared__ int tile[6];
  const auto [rows, columns] = matrix.shape();
  const xc::View staged(tile, xc::Shape<2, std::int32_t>{rows, columns});
  xc::copy(matrix, staged,
           [](void* to, const void* from, std::size_t bytes) { copy_bytes(to, from, bytes); });
  xc::copy(staged.slice(-1, -rows - 1, -1), matrix);
}

/// Derives views of a 2 by 3 matrix, and writes six facts about them.
__global__ void describe(xc::View<const int, 2> matrix, xc::View<int, 1> facts) {
  const xc::StridedView strided(matrix);
  const auto [first, shape, strides] = strided.permute<1, 0>();
  const xc::StridedView turned(first, shape, strides);
  const xc::Shape swapped = matrix.shape().gather<1, 0>();

  facts(0) = xc::View(strided.reshape(swapped)).at(2, 0);
  facts(1) = static_cast<int>(matrix.reinterpret<std::byte>().shape().slice<1>().size());
  facts(2) = *xc::widen(xc::narrow(turned)).pointer(turned.indices_of(5));
  facts(3) = static_cast<int>(turned.offset_of({1, 1}) + swapped.offset_of({1, 1}));
  facts(4) = xc::can_narrow(matrix) && xc::can_narrow(turned) && !turned.is_contiguous();
  facts(5) = matrix.reshape(xc::Shape{6}).at(1) + (strides == xc::Strides{1, 3});
}

__global__ void write_out_of_bounds(xc::View<int, 2> matrix) { matrix.at(2, 0) = 0; }

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// Six integers on the device, counting from zero.
class DeviceMatrix {
 public:
  DeviceMatrix() {
    int* memory = nullptr;
    check(cudaMalloc(&memory, 6 * sizeof(int)));
    memory_.reset(memory);
    const int values[]{0, 1, 2, 3, 4, 5};
    xc::copy(xc::View(values, {2, 3}), view(), transfer);
  }

  xc::View<int, 2> view() const { return {memory_.get(), {2, 3}}; }

  void expect(const std::string& kernel, const std::vector<int>& expected) const {
    check(cudaGetLastError());
    std::vector<int> values(6);
    xc::copy(view(), xc::View(values.data(), {2, 3}), transfer);
    if (values != expected) throw std::runtime_error(kernel + " left wrong values");
  }

 private:
  static void transfer(void* destination, const void* source, std::size_t bytes) {
    check(cudaMemcpy(destination, source, bytes, cudaMemcpyDefault));
  }

  std::unique_ptr<int, cudaError_t (*)(void*)> memory_{nullptr, cudaFree};
};

void run_kernels() {
  const DeviceMatrix source;
  const DeviceMatrix result;
  const auto transposed = source.view().permute<1, 0>();
  const auto tall = result.view().reshape(xc::Shape{3, 2});

  gather<<<1, 32>>>(transposed, tall);
  result.expect("gather", {0, 3, 1, 4, 2, 5});
  shift_rows<<<1, 2>>>(result.view());
  result.expect("shift_rows", {0, 0, 3, 4, 4, 2});
  flip_rows<<<1, 1>>>(xc::narrow(result.view()));
  result.expect("flip_rows", {4, 4, 2, 0, 0, 3});
  gather<<<1, 32>>>(xc::narrow(transposed), xc::narrow(tall));
  result.expect("32-bit gather", {0, 3, 1, 4, 2, 5});
  describe<<<1, 1>>>(source.view(), tall.reshape(xc::Shape{6}));
  result.expect("describe", {4, 12, 5, 7, 1, 2});

  // Last, because a trap makes the CUDA context unusable.
  write_out_of_bounds<<<1, 1>>>(result.view());
  if (cudaDeviceSynchronize() == cudaSuccess) throw std::runtime_error("`at` did not trap");
}

}  // namespace

int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::puts("The kernels compiled, but there is no CUDA device to run them on.");
    return skipped;
  }
  try {
    run_kernels();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
  return 0;
}
