// Integer arithmetic that knows when a result does not fit.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <type_traits>

#include "crosscast/sdk/detail/host_device.hpp"
#include "crosscast/view/detail/failure.hpp"

namespace crosscast::detail::typed {

/// What a caller may pass as an extent, a stride or an index.
template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

/// What those are stored as.
template <class T>
concept Width = std::same_as<T, std::int32_t> || std::same_as<T, std::int64_t>;

/// Lets a deduction guide count the entries of a braced list that mixes integer types.
struct AnyInteger {
  CROSSCAST_HOST_DEVICE constexpr AnyInteger(Integer auto /*value*/) {}
};

template <class T>
inline constexpr std::int64_t largest = std::numeric_limits<T>::max();

template <class T>
inline constexpr int bit_count = 8 * sizeof(T);

template <class From, class To>
inline constexpr bool narrows = sizeof(To) < sizeof(From);

template <Width To, Integer From>
CROSSCAST_HOST_DEVICE constexpr bool fits(From value) {
  if constexpr (std::is_signed_v<From>) {
    return static_cast<To>(value) == value;
  } else {
    return std::uint64_t{value} <= std::uint64_t{largest<To>};
  }
}

template <Width To, Integer From>
CROSSCAST_HOST_DEVICE constexpr To checked_cast(From value) {
  if (!fits<To>(value)) {
    fail<std::out_of_range>(value, " does not fit a signed ", bit_count<To>, "-bit integer");
  }
  return static_cast<To>(value);
}

CROSSCAST_HOST_DEVICE constexpr std::uint64_t magnitude(std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  return value < 0 ? 0 - bits : bits;
}

/// Whether |a * b| is at most `limit`, which must not be negative.
CROSSCAST_HOST_DEVICE constexpr bool product_within(std::int64_t a, std::int64_t b,
                                                    std::int64_t limit) {
  const std::uint64_t x = magnitude(a);
  const std::uint64_t y = magnitude(b);
  // Small factors cannot wrap, which spares the usual case a 64-bit division.
  if ((x | y) >> 32 == 0) return x * y <= magnitude(limit);
  return x == 0 || y <= magnitude(limit) / x;
}

CROSSCAST_HOST_DEVICE constexpr std::int64_t lesser(std::int64_t a, std::int64_t b) {
  return a < b ? a : b;
}

CROSSCAST_HOST_DEVICE constexpr std::int64_t greater(std::int64_t a, std::int64_t b) {
  return a < b ? b : a;
}

}  // namespace crosscast::detail::typed
