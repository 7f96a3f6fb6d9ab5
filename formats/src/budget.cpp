#include "budget.hpp"

#include <sched.h>

#include <algorithm>
#include <thread>

#include "tile_converter.hpp"

namespace crosscast::formats {
namespace {

constexpr std::int64_t kibibyte = 1 << 10;
constexpr std::int64_t mebibyte = 1 << 20;

/// A chunk stays in one core's cache from the read to the write, and is too small for `copy` to
/// hand to other threads. More workers than this only queue for the output file's lock.
constexpr Budget streaming{.workers = 8, .buffer_size = 256 * kibibyte};
/// A tile's runs, and so the reads and writes, grow only with the square root of its size.
constexpr Budget transposing{.workers = 4, .buffer_size = 16 * mebibyte};
/// Large enough to hide a transfer's latency, and small enough to leave memory for the driver. One
/// worker is at the files while the other is at the device.
constexpr Budget offloading{.workers = 2, .buffer_size = 4 * mebibyte};

/// Room for one element of any type.
constexpr std::int64_t min_buffer_size = 2 * sizeof(long double);

int usable_cores() {
  cpu_set_t mask;
  if (::sched_getaffinity(0, sizeof mask, &mask) == 0) return CPU_COUNT(&mask);
  return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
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

Budget budget_for(std::span<const OutputTensor> tensors, const DeviceInfo* device) {
  std::int64_t largest = 0;
  std::int64_t total = 0;
  bool transposes = false;
  for (const OutputTensor& tensor : tensors) {
    const std::int64_t size = std::max(tensor.source->size_bytes, tensor.size_bytes());
    largest = std::max(largest, size);
    total += size;
    transposes |= needs_transposing(*tensor.source);
  }

  Budget budget = device != nullptr ? within_limits_of(*device)
                  : transposes      ? transposing
                                    : streaming;
  budget.buffer_size = std::min(budget.buffer_size, largest);
  budget.buffer_size = std::max(budget.buffer_size, min_buffer_size);
  const std::int64_t most_workers = std::min(budget.workers, usable_cores());
  const std::int64_t full_buffers = total / budget.buffer_size;
  budget.workers = static_cast<int>(std::clamp<std::int64_t>(full_buffers, 1, most_workers));
  return budget;
}

}  // namespace crosscast::formats
