#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>

namespace crosscast::sdk::detail {

/// Page faults are most of the cost of filling new memory, and huge pages make them rare.
inline void prefer_huge_pages(void* memory, std::size_t size) {
  constexpr std::size_t least_size = 4 << 20;
  constexpr std::uintptr_t largest_page = 64 << 10;
  if (size < least_size) return;
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(memory) % largest_page;
  ::madvise(static_cast<std::byte*>(memory) + head, size - head, MADV_HUGEPAGE);
}

/// Uninitialised memory that starts a cache line, for std::free. Null if there is none.
inline void* allocate_on_host(std::size_t size) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = 2 << 20;
  // Up to this size, glibc hands out memory again that has its pages already, but only if it need
  // not align it by much.
  constexpr std::size_t largest_reused = 32 << 20;
  void* memory = nullptr;
  if (::posix_memalign(&memory, size >= largest_reused ? huge_page : cache_line, size) != 0)
    return nullptr;
  prefer_huge_pages(memory, size);
  return memory;
}

}  // namespace crosscast::sdk::detail
