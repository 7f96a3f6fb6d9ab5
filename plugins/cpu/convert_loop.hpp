#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "crosscast/sdk/dtype_table.hpp"
#include "simd/kernels.hpp"

namespace crosscast::cpu {

/// Streaming fewer bytes than this would leave too many of their cache lines half written.
inline constexpr std::int64_t shortest_streamed_run = 4 * cache_line;

inline std::int64_t to_next_line(const std::byte* address) {
  return static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(address) % cache_line);
}

/// Calls `run(first, length)` until it has covered [begin, end). A core that cannot stream well
/// keeps more reads under way when it follows several runs of memory than when it follows one, so
/// there each of them gets `turn` elements, a power of two, before the next has its turn.
template <class Run>
void in_turns(std::int64_t begin, std::int64_t end, std::int64_t turn, std::int64_t source_size,
              Stores stores, const Run& run) {
  constexpr std::int64_t runs = 4;
  // Runs that lie closer than this many bytes only confuse the hardware's prefetcher.
  constexpr std::int64_t shortest_run = 16 << 10;
  std::int64_t share = (end - begin) / runs & -turn;
  if (stores != Stores::prefetched || share * source_size < shortest_run) share = 0;
  for (std::int64_t done = 0; done < share; done += turn) {
    for (std::int64_t k = 0; k < runs; ++k) run(begin + k * share + done, turn);
  }
  run(begin + runs * share, end - begin - runs * share);
}

/// One kernel, for any number of contiguous elements at any address. Each function writes every
/// element, and returns whether all of them fit.
class ConvertLoop {
 public:
  ConvertLoop() = default;
  ConvertLoop(ConvertKernel kernel, const sdk::Format& from, const sdk::Format& to)
      : kernel_(kernel),
        source_size_(from.size()),
        destination_size_(to.size()),
        zero_fits_(to.has_zero) {}

  const ConvertKernel& kernel() const { return kernel_; }

  bool convert(const std::byte* source, std::byte* destination, std::int64_t count) const;
  /// For a part of a copy that is too large for some cache.
  bool convert(const std::byte* source, std::byte* destination, std::int64_t count,
               Stores stores) const;

 private:
  bool convert_few(const std::byte* source, std::byte* destination, std::int64_t count) const;

  /// Sizes are powers of two, and a division would be most of the cost of a short run.
  std::int64_t elements_in(std::int64_t destination_bytes) const {
    return destination_bytes >> std::countr_zero(static_cast<std::uint64_t>(destination_size_));
  }

  ConvertKernel kernel_{};
  std::int64_t source_size_ = 0;
  std::int64_t destination_size_ = 0;
  bool zero_fits_ = true;
};

}  // namespace crosscast::cpu
