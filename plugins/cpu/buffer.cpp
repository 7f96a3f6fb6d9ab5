#include "buffer.hpp"

#include <cstdlib>
#include <new>

#include "crosscast/sdk/detail/host_memory.hpp"

namespace crosscast::cpu {

Buffer::Buffer(std::int64_t count, std::int64_t element_size) {
  std::size_t size = 0;
  if (__builtin_mul_overflow(count, element_size, &size)) throw std::bad_alloc();
  memory_.reset(sdk::detail::allocate_on_host(size));
  if (!memory_) throw std::bad_alloc();
}

void Buffer::Free::operator()(void* memory) const { std::free(memory); }

}  // namespace crosscast::cpu
