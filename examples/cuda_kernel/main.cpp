// An application with a CUDA kernel, a stream and device memory of its own, which shares all three
// with Crosscast. Nothing is copied to get from one side to the other.
#include <cuda_runtime_api.h>

#include <crosscast/crosscast.hpp>
#include <crosscast/native.hpp>
#include <crosscast/view/array_bridge.hpp>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

#include "add_row_numbers.hpp"

namespace xc = crosscast;

namespace {

constexpr int no_gpu = 77;

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

std::shared_ptr<CUstream_st> create_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

std::shared_ptr<void> allocate(std::size_t bytes) {
  void* address = nullptr;
  check(cudaMalloc(&address, bytes));
  return {address, cudaFree};
}

bool run(const xc::Device& gpu) {
  // Crosscast holds on to an owner for as long as it uses the handle.
  const auto own_stream = create_stream();
  const xc::Stream stream = xc::wrap_native_stream(gpu, own_stream.get(), own_stream);
  const auto own_memory = allocate(6 * xc::float16.size());
  const xc::Array halves =
      xc::wrap_native(gpu, own_memory.get(), xc::float16, {3, 2}, {.owner = own_memory});

  const std::vector<float> values{10, 20, 30, 40, 50, 60};
  const xc::Array matrix = gpu.runtime().wrap(values).reshape({2, 3}).to(gpu).transpose();

  // The application's kernel works on Crosscast's memory, and then Crosscast's on the
  // application's. The stream keeps the two in order.
  check(add_row_numbers(xc::as_strided_view<float, 2, std::int32_t>(matrix), own_stream.get()));
  xc::copy_async(matrix, halves, stream);
  stream.wait();

  std::cout << halves << '\n';
  return halves.to_vector<float>() == std::vector<float>{10, 40, 21, 51, 32, 62};
}

}  // namespace

int main() {
  try {
    // The CUDA runtime starts on device 0 as well, in the same context.
    if (run(xc::Runtime().device("cuda:0"))) return 0;
    std::cerr << "the result is wrong\n";
  } catch (const xc::Error& error) {
    if (error.code() == xc::ErrorCode::unavailable) {
      std::cerr << "This example needs an NVIDIA GPU: " << error.what() << '\n';
      return no_gpu;
    }
    std::cerr << error.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return 1;
}
