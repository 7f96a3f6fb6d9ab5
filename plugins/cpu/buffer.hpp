#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace crosscast::cpu {

/// Uninitialised memory that starts a cache line. Throws std::bad_alloc.
class Buffer {
 public:
  Buffer(std::int64_t count, std::int64_t element_size);

  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(memory_.get());
  }

 private:
  struct Free {
    void operator()(void* memory) const;
  };
  std::unique_ptr<void, Free> memory_;
};

}  // namespace crosscast::cpu
