#include "buffer.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

#include "simd/kernels.hpp"

namespace crosscast::cpu {

Buffer::Buffer(std::int64_t count, std::int64_t element_size) {
  constexpr std::size_t huge_page = 2 << 20;
  std::size_t size = 0;
  if (__builtin_mul_overflow(count, element_size, &size)) throw std::bad_alloc();
  const bool is_large = size >= 2 * huge_page;
  void* memory = nullptr;
  if (::posix_memalign(&memory, is_large ? huge_page : cache_line, size) != 0) {
    throw std::bad_alloc();
  }
  memory_.reset(memory);
  // Faulting in small pages would take longer than a pass over them does.
  if (is_large) ::madvise(memory, size, MADV_HUGEPAGE);
}

void Buffer::Free::operator()(void* memory) const { std::free(memory); }

}  // namespace crosscast::cpu
