#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "crosscast/kit/driver.hpp"

namespace crosscast::kit {

/// Keeps released memory for the next allocation of about that size, since drivers take long to
/// allocate, and some wait for the whole device to release.
class MemoryPool {
 public:
  MemoryPool(Driver& driver, const DeviceDescription& device) : driver_(driver), device_(device) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool() { trim_to(0); }

  /// Gives all idle memory back to the driver before it fails with XC_OUT_OF_MEMORY.
  void* allocate(MemoryKind kind, std::int64_t size);
  void release(MemoryKind kind, void* handle) noexcept;
  /// Gives all idle memory back to the driver.
  void release_idle();

  struct Return {
    MemoryPool* pool;
    MemoryKind kind;
    void operator()(void* handle) const { pool->release(kind, handle); }
  };
  using Loan = std::unique_ptr<void, Return>;
  /// As `allocate`, for memory that releases itself.
  Loan borrow(MemoryKind kind, std::int64_t size) { return {allocate(kind, size), {this, kind}}; }

 private:
  struct Block {
    MemoryKind kind;
    std::int64_t size;
    void* handle;
  };

  void* allocate_new(MemoryKind kind, std::int64_t size);
  void trim_to(std::int64_t idle_size) noexcept;

  Driver& driver_;
  const DeviceDescription& device_;

  std::mutex mutex_;
  /// Each block lent out is in a list of its own, so that releasing it allocates nothing.
  std::map<std::pair<MemoryKind, void*>, std::list<Block>> lent_;
  std::list<Block> idle_;  ///< The most recently released first.
  std::int64_t idle_size_ = 0;
  std::int64_t device_size_ = 0;  ///< Of MemoryKind::device, lent or idle.
};

}  // namespace crosscast::kit
