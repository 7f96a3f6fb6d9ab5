#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <new>
#include <span>

namespace fake_cuda {

/// Whole pages, between two stretches that fault when touched.
class GuardedPages {
 public:
  explicit GuardedPages(std::size_t least_size) {
    const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
    const std::size_t size = (least_size + page - 1) / page * page;
    void* start = ::mmap(nullptr, size + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    bytes_ = {static_cast<std::byte*>(start) + guard, size};
    if (::mprotect(bytes_.data(), size, PROT_READ | PROT_WRITE) != 0) {
      unmap();
      throw std::bad_alloc();
    }
  }
  GuardedPages(const GuardedPages&) = delete;
  GuardedPages& operator=(const GuardedPages&) = delete;
  ~GuardedPages() { unmap(); }

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  static constexpr std::size_t guard = 1 << 20;

  void unmap() { ::munmap(bytes_.data() - guard, bytes_.size() + 2 * guard); }

  std::span<std::byte> bytes_;
};

}  // namespace fake_cuda
