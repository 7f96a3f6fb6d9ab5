/// @file
/// The counter-based generator behind random arrays and stochastic rounding. It never changes.
#pragma once

#include <cstdint>

/// Threefry-2x32 with 20 rounds, by Salmon, Moraes, Dror and Shaw (2011), as the body of
/// `ulong f(ulong counter, ulong key)`. The first word of the counter, of the key and of the result
/// is the low half. It is a macro so that C++ and the devices' C have one text.
#define CROSSCAST_DETAIL_THREEFRY                                      \
  {                                                                    \
    uint first_key = (uint)key;                                        \
    uint second_key = (uint)(key >> 32);                               \
    uint spare_key = first_key ^ second_key ^ 0x1BD11BDAU;             \
    uint a = (uint)counter + first_key;                                \
    uint b = (uint)(counter >> 32) + second_key;                       \
    for (uint round = 1; round <= 5; ++round) {                        \
      const uint turns = (round & 1) != 0 ? 0x061A0F0DU : 0x18101D11U; \
      for (uint shift = 0; shift < 32; shift += 8) {                   \
        const uint turn = (turns >> shift) & 31;                       \
        a += b;                                                        \
        b = rotate(b, turn) ^ a;                                       \
      }                                                                \
      const uint used = first_key;                                     \
      first_key = second_key;                                          \
      second_key = spare_key;                                          \
      spare_key = used;                                                \
      a += first_key;                                                  \
      b += second_key + round;                                         \
    }                                                                  \
    return ((ulong)b << 32) | a;                                       \
  }

namespace crosscast::sdk {
namespace detail {

using uint = std::uint32_t;
using ulong = std::uint64_t;

/// Where the counters of stochastic rounding start, apart from those of random arrays.
inline constexpr std::uint64_t first_rounding_counter = std::uint64_t{1} << 62;

constexpr uint rotate(uint bits, uint turn) { return bits << turn | bits >> (32 - turn); }

[[gnu::always_inline]] constexpr ulong threefry(ulong counter, ulong key) {
  CROSSCAST_DETAIL_THREEFRY
}

}  // namespace detail

/// The 32 bits by which element `number` rounds stochastically. One counter serves two elements.
constexpr std::uint32_t rounding_draw(std::uint64_t seed, std::int64_t number) {
  const auto position = static_cast<std::uint64_t>(number);
  const std::uint64_t both = detail::threefry(detail::first_rounding_counter + position / 2, seed);
  return static_cast<std::uint32_t>(both >> position % 2 * 32);
}

}  // namespace crosscast::sdk
