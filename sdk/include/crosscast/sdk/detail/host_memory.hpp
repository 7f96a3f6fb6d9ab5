#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>

namespace crosscast::sdk::detail {

/// Uninitialised memory that starts a cache line, for std::free. Null if there is none.
inline void* allocate_on_host(std::size_t size) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = 2 << 20;
  // Page faults are most of the cost of filling new memory, and huge pages make them rare.
  const bool is_large = size >= 2 * huge_page;
  void* memory = nullptr;
  if (::posix_memalign(&memory, is_large ? huge_page : cache_line, size) != 0) return nullptr;
  if (is_large) ::madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

}  // namespace crosscast::sdk::detail
