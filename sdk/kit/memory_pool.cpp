#include "kit/memory_pool.hpp"

#include <algorithm>
#include <bit>

namespace crosscast::kit {
namespace {

/// Keeps the search for an idle block short.
constexpr std::size_t most_idle_blocks = 256;

/// Rounds up by less than an eighth, so that similar sizes share blocks.
std::int64_t size_class(std::int64_t size) {
  const auto step = std::max<std::int64_t>(
      256, static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(size)) / 8));
  return size > INT64_MAX - step ? size : (size + step - 1) / step * step;
}

}  // namespace

void* MemoryPool::allocate(MemoryKind kind, std::int64_t size) {
  std::int64_t rounded = size_class(size);
  if (device_.max_allocation > 0)
    rounded = std::max(size, std::min(rounded, device_.max_allocation));

  const std::scoped_lock lock(mutex_);
  const auto idle = std::ranges::find_if(idle_, [&](const Block& block) {
    return block.kind == kind && block.size >= size && block.size <= rounded;
  });
  if (idle != idle_.end()) {
    std::list<Block>& lent = lent_[{kind, idle->handle}];
    lent.splice(lent.begin(), idle_, idle);
    idle_size_ -= idle->size;
    return idle->handle;
  }

  try {
    return allocate_new(kind, rounded);
  } catch (const sdk::Failure& failure) {
    if (failure.status() != XC_OUT_OF_MEMORY) throw;
  }
  trim_to(0);
  return allocate_new(kind, size);
}

void* MemoryPool::allocate_new(MemoryKind kind, std::int64_t size) {
  // Some drivers promise more than the device has, and fail only when the memory is touched.
  const std::int64_t counted = kind == MemoryKind::device ? size : 0;
  if (counted > device_.memory - device_size_) {
    throw sdk::Failure(XC_OUT_OF_MEMORY, "out of memory: " + std::to_string(device_size_) +
                                             " of the device's " + std::to_string(device_.memory) +
                                             " bytes are in use");
  }
  void* handle = driver_.allocate(kind, size);
  if (handle == nullptr)
    throw sdk::Failure(XC_OUT_OF_MEMORY, "the plugin's Driver::allocate gave null");
  try {
    lent_.insert({{kind, handle}, {{kind, size, handle}}});
  } catch (...) {
    driver_.release(kind, handle);
    throw;
  }
  device_size_ += counted;
  return handle;
}

void MemoryPool::release(MemoryKind kind, void* handle) noexcept {
  const std::scoped_lock lock(mutex_);
  auto lent = lent_.extract({kind, handle});
  idle_size_ += lent.mapped().front().size;
  idle_.splice(idle_.begin(), lent.mapped());
  // Other libraries in the process may want the device's memory too.
  trim_to(device_.memory / 8);
}

void MemoryPool::release_idle() {
  const std::scoped_lock lock(mutex_);
  trim_to(0);
}

void MemoryPool::trim_to(std::int64_t idle_size) noexcept {
  for (; idle_size_ > idle_size || idle_.size() > most_idle_blocks; idle_.pop_back()) {
    const Block& block = idle_.back();
    driver_.release(block.kind, block.handle);
    idle_size_ -= block.size;
    if (block.kind == MemoryKind::device) device_size_ -= block.size;
  }
}

}  // namespace crosscast::kit
