#include "heap.hpp"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::int64_t> live = 0;
std::atomic<std::int64_t> blocks = 0;
thread_local std::int64_t countdown = -1;
thread_local bool keeps_failing = false;

std::int64_t size_of(void* block) { return static_cast<std::int64_t>(::malloc_usable_size(block)); }

void* allocate(std::size_t size, std::size_t alignment) {
  void* block = nullptr;
  const bool is_due = countdown == 0 || (keeps_failing && countdown < 0);
  if (countdown >= 0) --countdown;
  if (is_due ||
      ::posix_memalign(&block, std::max(alignment, alignof(std::max_align_t)), size) != 0) {
    throw std::bad_alloc();
  }
  live += size_of(block);
  ++blocks;
  return block;
}

void release(void* block) {
  live -= size_of(block);
  blocks -= block != nullptr ? 1 : 0;
  std::free(block);
}

}  // namespace

namespace crosscast::testing::heap {

std::int64_t live_bytes() { return live; }

std::int64_t live_blocks() { return blocks; }

void fail_after(std::int64_t allocations) {
  countdown = allocations;
  keeps_failing = false;
}

void run_out_after(std::int64_t allocations) {
  countdown = allocations;
  keeps_failing = true;
}

bool is_armed() { return countdown >= 0; }

}  // namespace crosscast::testing::heap

// The forms for arrays, and those that do not throw, call these.
void* operator new(std::size_t size) { return allocate(size, 1); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { release(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  release(block);
}
