#include "budget.hpp"

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

#include "crosscast/runtime.hpp"
#include "tile_converter.hpp"

namespace crosscast::formats {
namespace {

constexpr std::int64_t kibibyte = 1 << 10;
constexpr std::int64_t mebibyte = 1 << 20;

/// A chunk stays in one core's cache from the read to the write. More workers than this only queue
/// for the output file's lock.
constexpr Budget streaming{.workers = 8, .buffer_size = 256 * kibibyte};
/// A tile's runs, and so the reads and writes, grow only with the square root of its size.
constexpr Budget transposing{.workers = 4, .buffer_size = 16 * mebibyte};
/// Large enough to hide a transfer's latency, and small enough to leave memory for the driver. One
/// worker is at the files while the other is at the device.
constexpr Budget offloading{.workers = 2, .buffer_size = 4 * mebibyte};

/// Room for one element of any type, or for the four that fill whole bytes when they are packed.
constexpr std::int64_t min_buffer_size = 4 * sizeof(long double);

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
  bool transposes = false;
  for (const OutputTensor& tensor : tensors) {
    const std::int64_t size = std::max(tensor.source->size_bytes, tensor.size_bytes());
    largest = std::max(largest, size);
    total += size;
    transposes |= needs_transposing(*tensor.source);
  }

  const Device cpu = device.runtime().cpu();
  Budget budget = device != cpu ? within_limits_of(device.info())
                  : transposes  ? transposing
                                : streaming;
  budget.buffer_size = std::min(budget.buffer_size, largest);
  budget.buffer_size = std::max(budget.buffer_size, min_buffer_size);
  const std::int64_t most_workers = std::min(budget.workers, usable_threads(cpu));
  const std::int64_t full_buffers = total / budget.buffer_size;
  budget.workers = static_cast<int>(std::clamp<std::int64_t>(full_buffers, 1, most_workers));
  return budget;
}

}  // namespace crosscast::formats
