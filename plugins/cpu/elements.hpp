// The elements of expressions, which may be short vectors.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "crosscast/abi_expressions.h"
#include "crosscast/sdk/detail/graphs.hpp"
#include "crosscast/sdk/dtype_table.hpp"
#include "simd/kernels.hpp"

namespace crosscast::cpu {

inline const sdk::Format& lane_format(xc_dtype dtype) {
  return sdk::format_of(XC_LANE_DTYPE(dtype));
}

/// It is wide, since it multiplies counts.
inline std::int64_t element_size(xc_dtype dtype) { return sdk::detail::element_size(dtype); }

inline std::byte* first_byte(const xc_operand& operand) {
  return static_cast<std::byte*>(operand.handle) + operand.offset;
}

inline xc_misfit misfit_at(std::int64_t index, const std::byte* value, std::int64_t size) {
  xc_misfit misfit{.index = index};
  std::memcpy(misfit.value, value, size);
  return misfit;
}

/// Fills in the host's, whose size is the host's to set.
inline void report(const xc_misfit& misfit, xc_misfit& hosts) {
  hosts.index = misfit.index;
  std::ranges::copy(misfit.value, hosts.value);
}

/// Calls `body(size)`, with a constant for the commonest sizes, so that copying one is no call.
template <class Body>
void with_size(std::int64_t size, const Body& body) {
  if (size == 4) return body(std::integral_constant<std::int64_t, 4>());
  if (size == 8) return body(std::integral_constant<std::int64_t, 8>());
  body(size);
}

/// A MoveKernel for elements of any size, which it moves in the widest words that divide them.
class Mover {
 public:
  Mover() = default;
  Mover(std::int64_t target, std::int64_t size)
      : size_(size),
        word_(std::min<std::int64_t>(size & -size, sizeof(std::uint64_t))),
        kernel_(move_kernel(target, word_)) {}

  void operator()(SourceGrid source, DestinationGrid destination, std::int64_t rows,
                  std::int64_t columns) const {
    if (size_ != word_ && source.column_stride == size_ && destination.column_stride == size_) {
      source.column_stride = destination.column_stride = word_;
      return kernel_(source, destination, rows, columns * (size_ / word_));
    }
    for (std::int64_t done = 0; done < size_; done += word_) {
      kernel_(source, destination, rows, columns);
      source.first += word_;
      destination.first += word_;
    }
  }

  /// One row, between strides in bytes.
  void operator()(const std::byte* source, std::int64_t source_stride, std::byte* destination,
                  std::int64_t destination_stride, std::int64_t count) const {
    (*this)({source, 0, source_stride}, {destination, 0, destination_stride}, 1, count);
  }

 private:
  std::int64_t size_ = 0;
  std::int64_t word_ = 0;
  MoveKernel kernel_ = nullptr;
};

}  // namespace crosscast::cpu
