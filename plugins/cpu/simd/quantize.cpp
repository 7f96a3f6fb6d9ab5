#include "simd/targets.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "simd/quantize.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/quantize.cpp"
#include <hwy/foreach_target.h>

#include "simd/convert-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

using Floats = hn::ScalableTag<float>;
using Words = hn::ScalableTag<std::uint32_t>;
constexpr std::int64_t lanes = hn::MaxLanes(Floats());

template <xc_dtype Id>
HWY_INLINE auto load_floats(const std::byte* elements) {
  const auto bits = load(hn::Rebind<Bits<Id>, Floats>(), elements);
  if constexpr (format<Id>.is_float()) {
    return decode<Id>(bits);
  } else {
    // Extending the sign in whole lanes spares the arithmetic on bytes.
    constexpr int unused = 32 - format<Id>.bits;
    return hn::ConvertTo(Floats(),
                         hn::ShiftRight<unused>(hn::ShiftLeft<unused>(resize<std::int32_t>(bits))));
  }
}

template <xc_dtype Value>
Bits<Value> magnitude_at(const std::byte* values, std::int64_t k) {
  Bits<Value> bits = 0;
  std::memcpy(&bits, values + k * sizeof(bits), sizeof(bits));
  return bits & (format<Value>.sign_bit() - 1);
}

// As integers, magnitudes keep their order, with infinity and then NaN above the rest.

template <xc_dtype Value>
void raise(const std::byte* values, std::int64_t count, std::byte* HWY_RESTRICT magnitudes) {
  for (std::int64_t k = 0; k < count; ++k) {
    const Bits<Value> larger =
        std::max(magnitude_at<Value>(values, k), magnitude_at<Value>(magnitudes, k));
    std::memcpy(magnitudes + k * sizeof(larger), &larger, sizeof(larger));
  }
}

#if HWY_TARGET != HWY_SCALAR
template <xc_dtype Value, class V>
HWY_INLINE V larger_of(V a, V b) {
  const hn::ScalableTag<Bits<Value>> own;
  return hn::BitCast(Words(), hn::Max(hn::BitCast(own, a), hn::BitCast(own, b)));
}

/// Reads `Count` vectors, and gives in each word the largest magnitudes of that many in a row. Each
/// level of the tree sets the even words of two vectors against their odd ones.
template <xc_dtype Value, int Count>
HWY_INLINE auto largest_of_words(const std::byte* values) {
  if constexpr (Count == 1) {
    return load(Words(), values) &
           hn::Set(Words(), sizeof(Bits<Value>) == 2 ? 0x7FFF'7FFF : 0x7FFF'FFFF);
  } else {
    const auto low = largest_of_words<Value, Count / 2>(values);
    const auto high =
        largest_of_words<Value, Count / 2>(values + Count / 2 * lanes * sizeof(float));
    return larger_of<Value>(hn::ConcatEven(Words(), high, low), hn::ConcatOdd(Words(), high, low));
  }
}

/// A vector's worth of short blocks at a time. Returns how many blocks it has done.
template <xc_dtype Value, int Block>
std::int64_t find_largest_by_tree(const std::byte* values, std::int64_t count,
                                  std::uint32_t* largest) {
  constexpr int size = sizeof(Bits<Value>);
  const std::int64_t blocks = count / Block & -lanes;
  for (std::int64_t k = 0; k < blocks; k += lanes) {
    auto words = largest_of_words<Value, Block * size / 4>(values + k * Block * size);
    if constexpr (size == 2) words = larger_of<Value>(words, hn::ShiftRight<16>(words));
    hn::StoreU(as_unsigned(decode<Value>(resize<Bits<Value>>(words))), Words(), largest + k);
  }
  return blocks;
}
#endif

template <xc_dtype Value>
void find_largest(const std::byte* values, std::int64_t count, std::int64_t block,
                  std::uint32_t* largest) {
  std::int64_t done = 0;
#if HWY_TARGET != HWY_SCALAR
  if (block == 16) done = find_largest_by_tree<Value, 16>(values, count, largest);
  if (block == 32) done = find_largest_by_tree<Value, 32>(values, count, largest);
#endif
  for (std::int64_t k = done * block; k < count; ++done) {
    Bits<Value> most = 0;
    for (const std::int64_t end = std::min(k + block, count); k < end; ++k)
      most = std::max(most, magnitude_at<Value>(values, k));
    largest[done] =
        hn::GetLane(as_unsigned(decode<Value>(hn::Set(hn::Rebind<Bits<Value>, Floats>(), most))));
  }
}

/// Each lane is a block. `values` are magnitudes, and `step` is the scale, in the same unit.
template <class V>
HWY_INLINE V squared_error(const V* values, V step) {
  const V reciprocal = splat(step, 1) / step;
  V sum = splat(step, 0);
  for (int k = 0; k < sdk::detail::searched_block; ++k) {
    // The last bit of this sum is worth one step of float4_e2m1fn, so the addition rounds to a
    // code.
    const V quotient = hn::Min(values[k] * reciprocal, splat(step, 6));
    const auto binade = as_signed(quotient) & splat(as_signed(step), single.overflow_bits());
    const V base = as<float>(hn::Max(binade, splat(binade, power_of_two_bits(0))) +
                             splat(binade, 22 << single.mantissa_bits));
    const V error = values[k] - (quotient + base - base) * step;
    sum = sum + error * error;
  }
  return sum;
}

void search(const float* values, std::int64_t stride, std::int64_t blocks, float tensor_scale,
            int largest_code, std::byte* scales) {
  const auto unit = hn::Set(Floats(), std::ldexp(1.0F, -std::ilogb(tensor_scale)));
  const hn::Rebind<std::uint8_t, Floats> bytes;
  for (std::int64_t first = 0; first < blocks; first += lanes) {
    hn::Vec<Floats> magnitudes[sdk::detail::searched_block];
    for (int k = 0; k < sdk::detail::searched_block; ++k)
      magnitudes[k] = hn::Abs(hn::LoadU(Floats(), values + k * stride + first)) * unit;
    const auto error_at = [&](auto code) HWY_ATTR {
      return squared_error(magnitudes, decode<XC_FLOAT8_E4M3FN>(resize<std::uint8_t>(code)) *
                                           splat(unit, tensor_scale) * unit);
    };
    const auto start = resize<std::int32_t>(load(bytes, scales + first));
    auto best = start;
    auto least = error_at(start) * splat(unit, sdk::detail::search_margin);
    for (const int offset : sdk::detail::search_offsets) {
      const auto code = hn::Min(hn::Max(start + splat(start, offset), splat(start, 1)),
                                splat(start, largest_code));
      const auto error = error_at(code);
      best = select(error < least, code, best);
      least = select(error < least, error, least);
    }
    store(resize<std::uint8_t>(best), scales + first);
  }
}

/// Requires finite values.
template <xc_dtype Code, class V>
HWY_INLINE auto nearest_code(V quotients) {
  constexpr sdk::Format code = format<Code>;
  constexpr auto highest = real_of<float>(sdk::decode(code, code.max_bits()));
  constexpr float lowest = code.is_float() ? -highest : -highest - 1;
  const V limited =
      hn::Min(hn::Max(quotients, splat(quotients, lowest)), splat(quotients, highest));
  if constexpr (code.is_float()) {
    return encode<Code>(limited);
  } else {
    // Beside 1.5 × 2^23, the nearest integer stands in the low bits.
    return bits_of<Code>(resize<std::uint8_t>(as_unsigned(limited + splat(limited, 0x1.8p23F))));
  }
}

/// Where one vector holds all the values of a 4-bit code, they are looked up.
template <xc_dtype Code>
HWY_INLINE auto load_codes(const std::byte* codes) {
  if constexpr (Code == XC_FLOAT4_E2M1FN && lanes == 16) {
    alignas(cache_line) static constexpr float values[]{0,    0.5,  1,  1.5,  2,  3,  4,  6,
                                                        -0.0, -0.5, -1, -1.5, -2, -3, -4, -6};
    const auto indices = resize<std::int32_t>(load(hn::Rebind<std::uint8_t, Floats>(), codes)) &
                         hn::Set(hn::RebindToSigned<Floats>(), 15);
    return hn::TableLookupLanes(hn::Load(Floats(), values), hn::IndicesFromVec(Floats(), indices));
  } else {
    return load_floats<Code>(codes);
  }
}

/// For values that fit. A NaN comes from a code, so it has no low bits that rounding could carry
/// from.
template <xc_dtype To, class V>
HWY_INLINE auto round_safely(V values) {
  if constexpr (To == XC_BFLOAT16) {
    return resize<Bits<To>>(hn::ShiftRight<16>(round_to_upper_half(values)));
  } else {
    return encode<To>(values);
  }
}

#if HWY_TARGET != HWY_SCALAR
/// Two vectors of codes to one of bfloat16, so that the work on 16-bit lanes is done only once.
template <xc_dtype Code>
HWY_INLINE auto decode_two_safely(const std::byte* codes, float first_scale, float second_scale) {
  const hn::ScalableTag<std::uint16_t> halves;
  const auto join = [&](auto first, auto second) HWY_ATTR {
    return hn::ConcatOdd(
        halves, hn::BitCast(halves, round_to_upper_half(second * splat(second, second_scale))),
        hn::BitCast(halves, round_to_upper_half(first * splat(first, first_scale))));
  };
  if constexpr (Code == XC_FLOAT8_E4M3FN && has_float16_instructions) {
    const auto moved =
        move_into_float16<Code>(load(hn::Rebind<std::uint8_t, decltype(halves)>(), codes));
    first_scale *= float16_shortfall<Code>;
    second_scale *= float16_shortfall<Code>;
    return join(decode<XC_FLOAT16>(hn::LowerHalf(moved)),
                decode<XC_FLOAT16>(hn::UpperHalf(hn::Half<decltype(halves)>(), moved)));
  } else {
    return join(load_codes<Code>(codes), load_codes<Code>(codes + lanes));
  }
}
#endif

enum class Work { encode, decode, decode_safely };

template <xc_dtype From, xc_dtype To, Work Kind, class Misfits>
HWY_INLINE auto scaled(const std::byte* elements, float factor, Misfits& misfits) {
  const auto scale = hn::Set(Floats(), factor);
  if constexpr (Kind == Work::encode) {
    return nearest_code<To>(load_floats<From>(elements) / scale);
  } else if constexpr (Kind == Work::decode) {
    return float_to_float<To, XC_MODE_CHECKED>(load_codes<From>(elements) * scale, misfits);
  } else {
    return round_safely<To>(load_codes<From>(elements) * scale);
  }
}

/// Whole turns of `turn` elements, with one scale for each 2^shift. Returns how many it has done.
template <xc_dtype From, xc_dtype To, Work Kind, bool Streams, class Misfits>
HWY_INLINE std::int64_t run_turns(const std::byte* source, std::byte* destination,
                                  std::int64_t count, const float* scales, int shift,
                                  std::int64_t ahead, Misfits& misfits) {
  constexpr std::int64_t turn = 2 * lanes;
  constexpr std::int64_t size = sizeof(Bits<To>);
  for (std::int64_t k = 0; k + turn <= count; k += turn) {
    __builtin_prefetch(source + k * sizeof(Bits<From>) + ahead, 0, Kind == Work::encode ? 2 : 3);
    if constexpr (turn * sizeof(Bits<From>) > cache_line)
      __builtin_prefetch(source + k * sizeof(Bits<From>) + ahead + cache_line, 0, 2);
    if constexpr (!Streams) __builtin_prefetch(destination + k * size + prefetch_distance);
    const auto write = [&](auto results, std::int64_t at) HWY_ATTR {
      if constexpr (Streams) {
        stream(results, destination + at * size);
      } else {
        store(results, destination + at * size);
      }
    };
#if HWY_TARGET != HWY_SCALAR
    if constexpr (Kind == Work::decode_safely && To == XC_BFLOAT16) {
      write(decode_two_safely<From>(source + k, scales[k >> shift], scales[(k + lanes) >> shift]),
            k);
      continue;
    }
#endif
    for (const std::int64_t at : {k, k + lanes})
      write(scaled<From, To, Kind>(source + at * sizeof(Bits<From>), scales[at >> shift], misfits),
            at);
  }
  return count & -turn;
}

template <xc_dtype From, xc_dtype To, Work Kind>
bool run_scaled(const ScaledRun& run) {
  constexpr std::int64_t source_size = sizeof(Bits<From>);
  constexpr std::int64_t size = sizeof(Bits<To>);
  auto misfits = hn::Zero(Words());
  // Blocks whose length is a power of two go in one piece, and others one by one.
  const bool is_regular =
      run.block >= lanes && std::has_single_bit(static_cast<std::uint64_t>(run.block));
  const int shift = is_regular ? std::countr_zero(static_cast<std::uint64_t>(run.block)) : 62;
  const std::int64_t piece = is_regular ? run.count : run.block;

  const float* scales = run.scales;
  for (std::int64_t first = 0; first < run.count; first += piece, ++scales) {
    const std::byte* source = run.source + first * source_size;
    std::byte* destination = run.destination + first * size;
    const std::int64_t count = std::min(piece, run.count - first);
    std::int64_t done = 0;
    if constexpr (lanes * size >= 16) {
      if (run.stores == Stores::streamed &&
          reinterpret_cast<std::uintptr_t>(destination) %
                  std::min<std::int64_t>(cache_line, 2 * lanes * size) ==
              0)
        done = run_turns<From, To, Kind, true>(source, destination, count, scales, shift, run.ahead,
                                               misfits);
    }
    if (done == 0)
      done = run_turns<From, To, Kind, false>(source, destination, count, scales, shift, run.ahead,
                                              misfits);
    for (; done < count; done += lanes) {
      const std::int64_t rest = std::min(lanes, count - done);
      std::array<std::byte, lanes * sizeof(float)> padded{};
      std::memcpy(padded.data(), source + done * source_size, rest * source_size);
      store(scaled<From, To, Kind>(padded.data(), scales[done >> shift], misfits), padded.data());
      std::memcpy(destination + done * size, padded.data(), rest * size);
    }
  }
  return hn::AllTrue(Words(), misfits == hn::Zero(Words()));
}

template <xc_dtype Value, xc_dtype Code>
constexpr QuantizeLoops loops{
    &raise<Value>, &find_largest<Value>, &search, &run_scaled<Value, Code, Work::encode>,
    &run_scaled<Code, Value, Work::decode>, &run_scaled<Code, Value, Work::decode_safely>,
    // No code's magnitude reaches 2^9.
    power_of_two<float>(format<Value>.max_exponent() - 9)};

template <xc_dtype Value>
QuantizeLoops loops_for(xc_dtype code) {
  if (code == XC_INT8) return loops<Value, XC_INT8>;
  if (code == XC_INT4) return loops<Value, XC_INT4>;
  return code == XC_FLOAT4_E2M1FN ? loops<Value, XC_FLOAT4_E2M1FN> : loops<Value, XC_FLOAT8_E4M3FN>;
}

QuantizeLoops find_loops(xc_dtype value, xc_dtype code) {
  if (value == XC_FLOAT32) return loops_for<XC_FLOAT32>(code);
  return value == XC_FLOAT16 ? loops_for<XC_FLOAT16>(code) : loops_for<XC_BFLOAT16>(code);
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

QuantizeLoops quantize_loops(std::int64_t target, xc_dtype value, xc_dtype code) {
  return CROSSCAST_FOR_TARGET(target, find_loops)(value, code);
}

}  // namespace crosscast::cpu
#endif
