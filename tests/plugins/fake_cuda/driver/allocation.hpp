#pragma once

#include <cuda.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "pages.hpp"

namespace fake_cuda {

struct Context;

/// What memory holds before it is written, since CUDA does not clear it.
inline constexpr int noise = 0xA5;

/// Memory from the driver. It ends as close to a guard as its alignment lets it.
class Allocation {
 public:
  enum class Kind { device, pinned, managed };
  static constexpr std::size_t alignment = 256;

  /// Only device memory takes `device_address`. The others are where the host can reach them.
  Allocation(Kind memory_kind, Context& owner, std::size_t byte_count, CUdeviceptr device_address)
      : kind(memory_kind),
        context(&owner),
        size(byte_count),
        pages_(size),
        bytes_(pages_.bytes().last((size + alignment - 1) / alignment * alignment).data()),
        address_(kind == Kind::device ? device_address : reinterpret_cast<CUdeviceptr>(bytes_)) {
    std::memset(pages_.bytes().data(), noise, pages_.bytes().size());
  }

  CUdeviceptr address() const { return address_; }
  /// Where the byte at one of its addresses really is.
  std::byte* bytes_at(CUdeviceptr address) const { return bytes_ + (address - address_); }

  /// Whether nothing has written to the bytes between it and the guards.
  bool has_clean_margins() const {
    const auto is_noise = [](std::byte byte) { return byte == std::byte{noise}; };
    std::byte* first = pages_.bytes().data();
    return std::all_of(first, bytes_, is_noise) &&
           std::all_of(bytes_ + size, first + pages_.bytes().size(), is_noise);
  }

  const Kind kind;
  Context* const context;
  const std::size_t size;

 private:
  GuardedPages pages_;
  std::byte* bytes_;
  CUdeviceptr address_;
};

}  // namespace fake_cuda
