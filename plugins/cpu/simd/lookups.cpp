#include "simd/targets.hpp"

#include <cstdint>
#include <type_traits>

#include "combining.hpp"
#include "simd/lookups.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/lookups.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

template <class T>
bool resolve(const void* input, std::int64_t count, std::int64_t extent,
             std::int64_t* HWY_RESTRICT results) {
  const auto* indices = static_cast<const T*>(input);
  const auto last = static_cast<std::uint64_t>(extent - 1);
  // The top bit is set by a position below zero, or by one past the last.
  std::uint64_t outside = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse)
    auto position = static_cast<std::uint64_t>(static_cast<std::int64_t>(indices[i]));
    if constexpr (std::is_signed_v<T>) position += (0 - (position >> 63)) & extent;
    outside |= position | (last - position);
    results[i] = static_cast<std::int64_t>(position);
  }
  return outside >> 63 == 0;
}

SubscriptLoop find_subscript_loop(xc_dtype dtype) {
  return for_integer<SubscriptLoop>(dtype, []<class T>(T /*zero*/) { return &resolve<T>; });
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {
namespace {

/// Plain loads are as fast as the instructions that gather, and on many processors faster.
template <class Word, class Index>
void gather(std::int64_t count, void* const* arguments, void* HWY_RESTRICT results) {
  const auto* elements = static_cast<const Word*>(arguments[0]);
  const auto* places = static_cast<const Index*>(arguments[1]);
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < count; ++i) static_cast<Word*>(results)[i] = elements[places[i]];
}

template <class Index>
xc_host_loop gather_by(std::int64_t size) {
  if (size == 1) return &gather<std::uint8_t, Index>;
  if (size == 2) return &gather<std::uint16_t, Index>;
  return size == 4 ? &gather<std::uint32_t, Index> : &gather<std::uint64_t, Index>;
}

}  // namespace

SubscriptLoop subscript_loop(std::int64_t target, xc_dtype indices) {
  return CROSSCAST_FOR_TARGET(target, find_subscript_loop)(indices);
}

xc_host_loop gather_loop(std::int64_t element_size, xc_dtype places) {
  return places == XC_INT32 ? gather_by<std::int32_t>(element_size)
                            : gather_by<std::int64_t>(element_size);
}

}  // namespace crosscast::cpu
#endif
