#pragma once

#include <cstddef>
#include <cstdint>

#include "crosscast/sdk/dtype_table.hpp"
#include "simd/kernels.hpp"

namespace crosscast::cpu {

/// Streaming fewer bytes than this would leave too many of their cache lines half written.
inline constexpr std::int64_t shortest_streamed_run = 4 * cache_line;

/// One pair of dtypes in one mode, for contiguous elements. Requires the default floating-point
/// environment, and memory that does not overlap.
class Converter {
 public:
  Converter(std::int64_t target, xc_dtype from, xc_dtype to, xc_mode mode);

  std::int64_t source_size() const { return from_->size(); }
  std::int64_t destination_size() const { return to_->size(); }
  bool is_identity() const { return from_ == to_; }

  /// Writes every element, and returns whether all of them fit.
  bool convert(const std::byte* source, std::byte* destination, std::int64_t count) const;
  /// The same, for a part of a copy that is too large for some cache.
  bool convert(const std::byte* source, std::byte* destination, std::int64_t count,
               Stores stores) const;

  /// Whether one element fits. It is for finding the culprit once a block has failed.
  bool fits(const std::byte* element) const;

 private:
  bool convert_few(const std::byte* source, std::byte* destination, std::int64_t count) const;
  bool convert_one_by_one(const std::byte* source, std::byte* destination,
                          std::int64_t count) const;

  const sdk::Format* from_;
  const sdk::Format* to_;
  xc_mode mode_;
  ConvertKernel kernel_;
};

}  // namespace crosscast::cpu
