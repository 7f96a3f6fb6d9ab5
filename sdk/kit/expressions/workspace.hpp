#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "kit/context.hpp"

namespace crosscast::kit {

/// A queue, with temporary memory for the work on it. It must outlive that work.
class Workspace {
 public:
  Workspace(Context& context, Queue& queue) : context_(context), queue_(queue) {}

  Context& context() { return context_; }
  const Target& target() const { return context_.driver->target(); }
  Queue& queue() { return queue_; }

  /// Device memory.
  void* allocate(std::int64_t size) {
    return blocks_.emplace_back(context_.memory.borrow(MemoryKind::device, size)).get();
  }

  /// Device memory that starts as a copy of some bytes, which may go as soon as this returns.
  void* upload(const void* bytes, std::int64_t size) {
    const auto* first = static_cast<const std::byte*>(bytes);
    void* handle = allocate(size);
    queue_.upload(uploads_.emplace_back(first, first + size).data(), {handle}, size);
    return handle;
  }

  /// Waits for all the work so far.
  void download(void* handle, void* bytes, std::int64_t size) {
    queue_.download({handle}, bytes, size);
    queue_.finish();
  }

 private:
  Context& context_;
  Queue& queue_;
  std::vector<MemoryPool::Loan> blocks_;
  std::deque<std::vector<std::byte>> uploads_;
};

inline Location location_of(const xc_operand& operand) { return {operand.handle, operand.offset}; }

template <class Parameters>
std::span<const std::byte> bytes_of(const Parameters& parameters) {
  return std::as_bytes(std::span(&parameters, 1));
}

}  // namespace crosscast::kit
