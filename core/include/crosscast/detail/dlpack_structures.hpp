// The memory layout and the numbers of DLPack 1.1, under names of our own so that they cannot clash
// with a program's dlpack.h.
#pragma once

#include <cstdint>

namespace crosscast::detail::dlpack {

enum DeviceType : std::int32_t { cpu = 1, cuda = 2, cuda_host = 3, cuda_managed = 13 };

inline constexpr std::uint64_t read_only_flag = 1;
inline constexpr std::uint64_t copied_flag = 2;
/// Each element of fewer than 8 bits has a byte to itself. Without it, they are packed.
inline constexpr std::uint64_t padded_flag = 4;

struct Tensor {
  void* data;
  std::int32_t device_type;
  std::int32_t device_number;
  std::int32_t rank;
  std::uint8_t type_code;  ///< The dtype table has them.
  std::uint8_t bits;
  std::uint16_t lanes;
  std::int64_t* shape;
  std::int64_t* strides;  ///< In elements. Null means row-major.
  std::uint64_t byte_offset;
};

constexpr bool is_packed(const Tensor& tensor, std::uint64_t flags) {
  return tensor.bits < 8 && (flags & padded_flag) == 0;
}

struct Legacy {
  Tensor tensor;
  void* context;
  void (*deleter)(Legacy* self);
};

/// Up to the deleter, it is the same in every major version.
struct Versioned {
  std::uint32_t major = 1;
  std::uint32_t minor = 1;
  void* context;
  void (*deleter)(Versioned* self);
  std::uint64_t flags;
  Tensor tensor;
};

}  // namespace crosscast::detail::dlpack
