#include "work/budget.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/runtime.hpp"
#include "files/elements.hpp"
#include "model/quantization.hpp"

namespace crosscast::formats {
namespace {

constexpr std::int64_t kibibyte = 1 << 10;
constexpr std::int64_t mebibyte = 1 << 20;

/// A chunk stays in one core's cache from the read to the write. More workers than this only queue
/// for the output file's lock.
constexpr Budget streaming{.workers = 8, .buffer_size = 256 * kibibyte};
/// A tile of codes and scales takes several calls, which need more elements to pay for them.
constexpr Budget scaling{.workers = 8, .buffer_size = mebibyte};
/// A tile's runs, and so the reads and writes, grow only with the square root of its size.
constexpr Budget transposing{.workers = 4, .buffer_size = 16 * mebibyte};
/// Large enough to hide a transfer's latency, and small enough to leave memory for the driver. One
/// worker is at the files while the other is at the device.
constexpr Budget offloading{.workers = 2, .buffer_size = 4 * mebibyte};

/// Room for one element of any type, or for the four that fill whole bytes when they are packed.
constexpr std::int64_t min_buffer_size = 4 * sizeof(long double);

/// Besides its buffers, a worker may hold a tile's codes, scales, zero points and float32 values.
constexpr std::int64_t most_bytes_of_value = 16;
constexpr std::int64_t most_bytes = 128 * mebibyte;

bool is_scattered(const InputTensor& tensor) {
  // Then a step along a row is longer than one down a column.
  const bool is_permuted =
      tensor.strides != nullptr && (*tensor.strides)[tensor.strides->size() - 1] >
                                       std::max<std::int64_t>((*tensor.strides)[0], 1);
  return needs_transposing(tensor) || is_permuted ||
         (tensor.quantization != nullptr && tensor.quantization->is_scattered);
}

/// As many as the CPU plugin would use, which heeds the config and the affinity mask.
int usable_threads(const Device& cpu) {
  constexpr std::string_view key = "threads=";
  int threads = 1;
  for (const std::string& feature : cpu.info().features) {
    if (feature.starts_with(key)) {
      std::from_chars(feature.data() + key.size(), feature.data() + feature.size(), threads);
    }
  }
  return std::max(threads, 1);
}

Budget within_limits_of(const DeviceInfo& device) {
  Budget budget = offloading;
  if (device.max_allocation > 0) {
    budget.buffer_size = std::min(budget.buffer_size, device.max_allocation);
  }
  if (device.memory > 0) {
    // Half is left for the backend's own needs.
    const int buffers = 2 * budget.workers;
    budget.buffer_size = std::min(budget.buffer_size, device.memory / 2 / buffers);
  }
  return budget;
}

}  // namespace

Budget budget_for(std::span<const OutputTensor> tensors, const Device& device) {
  std::int64_t largest = 0;
  std::int64_t total = 0;
  Budget budget = streaming;
  for (const OutputTensor& tensor : tensors) {
    const std::int64_t size = std::max(
        tensor.source->type->size_of(element_count(tensor.source->shape)), tensor.size_bytes());
    largest = std::max(largest, size);
    total += size;
    const Budget& own = is_scattered(*tensor.source) ? transposing
                        : tensor.goes_by_values()    ? scaling
                                                     : streaming;
    if (own.buffer_size > budget.buffer_size) budget = own;
  }

  const Device cpu = device.runtime().cpu();
  if (device != cpu) budget = within_limits_of(device.info());
  budget.buffer_size = std::max(std::min(budget.buffer_size, largest), min_buffer_size);
  auto workers =
      std::min<std::int64_t>({budget.workers, usable_threads(cpu), total / budget.buffer_size});
  for (const OutputTensor& tensor : tensors) {
    if (tensor.goes_by_values())
      workers = std::min(
          workers, most_bytes / most_bytes_of_value / tile_capacity(tensor, budget.buffer_size));
  }
  budget.workers = static_cast<int>(std::max<std::int64_t>(workers, 1));
  return budget;
}

IterationSpace space_of(const OutputTensor& tensor) {
  const InputTensor& source = *tensor.source;
  if (tensor.goes_by_values()) return in_both_orders({element_count(source.shape)});
  if (needs_transposing(source)) {
    std::vector<std::int64_t> extents(source.shape.begin(), source.shape.end());
    std::erase(extents, 1);
    return in_both_orders(extents);
  }
  const bool stays_packed = tensor.type == source.type && source.type->is_packed();
  return in_both_orders({stays_packed ? source.size_bytes : element_count(source.shape)});
}

std::int64_t tile_capacity(const OutputTensor& tensor, std::int64_t buffer_size) {
  const InputTensor& source = *tensor.source;
  // What is only read is widened on the way.
  const int size = std::max(
      {source.type->size(), tensor.type->size(), tensor.offset == OutputTensor::only_read ? 4 : 1});
  std::int64_t granule = tensor.encoder                   ? tensor.encoder->granule()
                         : source.quantization != nullptr ? source.quantization->granule
                                                          : 1;
  // Four packed elements of any width fill whole bytes.
  if (source.type->is_packed() || tensor.type->is_packed()) granule = std::lcm(granule, 4);
  return std::max<std::int64_t>(buffer_size / size / granule, 1) * granule;
}

}  // namespace crosscast::formats
