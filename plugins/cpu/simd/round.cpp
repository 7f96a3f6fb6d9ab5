#include "simd/targets.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "simd/kernels.hpp"
#include "simd/round.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/round.cpp"
#include <hwy/foreach_target.h>

#include "simd/convert-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {
namespace {

/// Room for the draws of some values, from an odd number on, and for a last vector's excess.
using DrawBuffer = std::array<std::uint64_t, Rounder::most_values / 2 + cache_line / 4>;

bool are_consecutive(const std::int64_t* numbers, std::int64_t count) {
  std::int64_t differences = 0;
  for (std::int64_t k = 0; k < count; ++k) differences |= (numbers[k] - k) ^ numbers[0];
  return differences == 0;
}

/// For counters with one high word, so that all is done in 32-bit lanes.
void draw_pairs(std::uint64_t high, std::uint32_t low, std::uint64_t seed, std::uint32_t count,
                std::byte* HWY_RESTRICT draws) {
#pragma GCC unroll 2
  for (std::uint32_t k = 0; k < count; ++k) {
    const std::uint64_t both = sdk::detail::threefry(high << 32 | (low + k), seed);
    std::memcpy(draws + std::size_t{k} * sizeof(both), &both, sizeof(both));
  }
}

/// Gives where in the buffer the 32-bit draws start. The compiler vectorises these loops.
const std::byte* draw(const Draws& draws, std::int64_t count, DrawBuffer& buffer) {
  const std::uint64_t seed = draws.seed;
  auto* bytes = reinterpret_cast<std::byte*>(buffer.data());
  if (draws.listed != nullptr ? are_consecutive(draws.listed, count) : draws.stride == 1) {
    const std::int64_t first = draws.listed != nullptr ? *draws.listed : draws.first;
    const std::uint64_t counter =
        sdk::detail::first_rounding_counter + static_cast<std::uint64_t>(first) / 2;
    const std::int64_t skipped = first & 1;
    const std::int64_t pairs = (skipped + count + 1) / 2;
    const auto low = static_cast<std::uint32_t>(counter);
    if (low + static_cast<std::uint32_t>(pairs) < low) {
      for (std::int64_t k = 0; k < pairs; ++k) buffer[k] = sdk::detail::threefry(counter + k, seed);
    } else {
      draw_pairs(counter >> 32, low, seed, static_cast<std::uint32_t>(pairs), bytes);
    }
    return bytes + skipped * sizeof(std::uint32_t);
  }
  std::array<std::int64_t, Rounder::most_values> spaced;
  const std::int64_t* numbers = draws.listed != nullptr ? draws.listed : spaced.data();
  for (std::int64_t k = 0; draws.listed == nullptr && k < count; ++k)
    spaced[k] = draws.first + k * draws.stride;
  for (std::int64_t k = 0; k < count; ++k) {
    const std::uint32_t bits = sdk::rounding_draw(seed, numbers[k]);
    std::memcpy(bytes + k * sizeof(bits), &bits, sizeof(bits));
  }
  return bytes;
}

/// The last two reach as far as a float32 does, so it could not hold their values in steps.
enum class Goal { integer, narrower_range, bfloat16, power_of_two };

/// To whole numbers.
template <xc_rounding Rounding, class V, class DrawVector>
HWY_INLINE V round_to_whole(V values, DrawVector draws) {
  if constexpr (Rounding == XC_ROUNDING_STOCHASTIC) {
    const V magnitude = hn::Abs(values);
    const V whole = hn::Floor(magnitude);
    // An infinity would leave NaN, which no integer holds.
    const V rest = hn::IfThenElseZero(magnitude > whole, magnitude - whole);
    const auto fraction = truncate<XC_UINT32>(rest * splat(values, 0x1p32));
    const auto goes_away = resize<hwy::MakeUnsigned<Lane<V>>>(fraction) >
                           resize<hwy::MakeUnsigned<Lane<V>>>(hn::Not(draws));
    return hn::CopySignToAbs(select(goes_away, whole + splat(values, 1), whole), values);
  } else if constexpr (Rounding == XC_ROUNDING_NEAREST) {
    return hn::Round(values);
  } else if constexpr (Rounding == XC_ROUNDING_TOWARD_ZERO) {
    return hn::Trunc(values);
  } else {
    return hn::CopySign(Rounding == XC_ROUNDING_UP ? hn::Ceil(values) : hn::Floor(values), values);
  }
}

/// Counts each value in the steps of its binade, which is exact since they are powers of two.
template <xc_rounding Rounding, class V, class DrawVector>
HWY_INLINE V round_in_steps(V values, const Spacing& spacing, DrawVector draws) {
  constexpr sdk::Format real = format < sizeof(Lane<V>) == 4 ? XC_FLOAT32 : XC_FLOAT64 > ;
  const auto bits = as_signed(values);
  // The reciprocal's field wraps, until the binade is taken from it.
  constexpr std::uint64_t unit = std::uint64_t{1} << real.mantissa_bits;
  const auto field = [bits](std::uint64_t number) HWY_ATTR { return splat(bits, number * unit); };
  // Far above the destination's range the steps stop growing, so that no result overflows.
  const auto binade = hn::Min(
      hn::Max(bits & splat(bits, real.overflow_bits()), field(real.bias() + spacing.least_binade)),
      field(real.bias() + real.max_exponent() / 2));
  const V step = as<Lane<V>>(binade - field(spacing.mantissa_bits));
  const V reciprocal = as<Lane<V>>(field(2 * real.bias() + spacing.mantissa_bits) - binade);
  return round_to_whole<Rounding>(values * reciprocal, draws) * step;
}

/// Works on the bits of a float32: it adds less than a step to the magnitude, and clears what is
/// below the step. A carry into the exponent is just what is wanted.
template <xc_rounding Rounding, Goal To, class V>
HWY_INLINE V round_bits(V bits, V draws) {
  constexpr int dropped = To == Goal::bfloat16 ? 16 : single.mantissa_bits;
  const auto magnitude = as_signed(bits & splat(bits, single.sign_bit() - 1));
  auto below_step = splat(magnitude, (1 << dropped) - 1);
  auto increment = splat(magnitude, 0);
  if constexpr (Rounding == XC_ROUNDING_DOWN)
    increment = hn::BroadcastSignBit(as_signed(bits)) & below_step;
  if constexpr (Rounding == XC_ROUNDING_UP)
    increment = hn::AndNot(hn::BroadcastSignBit(as_signed(bits)), below_step);
  if constexpr (Rounding == XC_ROUNDING_STOCHASTIC)
    increment = as_signed(hn::ShiftRight<32 - dropped>(draws));
  if constexpr (To == Goal::power_of_two) {
    // Its least binade is subnormal as a float32.
    const auto is_subnormal = magnitude < splat(magnitude, 1 << dropped);
    below_step = select(is_subnormal, hn::ShiftRight<1>(below_step), below_step);
    increment = select(is_subnormal, hn::ShiftRight<1>(increment), increment);
  }
  auto rounded = hn::AndNot(below_step, magnitude + increment);
  // A positive value stays positive, and a finite one finite, so that the mode sees it overflow.
  if constexpr (To == Goal::power_of_two)
    rounded = hn::Max(rounded, hn::Min(magnitude, splat(magnitude, 1)));
  const auto largest = splat(magnitude, single.max_bits());
  return select(magnitude > largest, bits,
                as_unsigned(hn::Min(rounded, largest)) | (bits ^ as_unsigned(magnitude)));
}

template <class Real, xc_rounding Rounding, Goal To, class V>
HWY_INLINE V round_vector(V bits, const Spacing& spacing, const std::byte* drawn) {
  const Like<std::uint32_t, V> words;
  const auto draws = Rounding == XC_ROUNDING_STOCHASTIC ? load(words, drawn) : hn::Zero(words);
  if constexpr (To == Goal::integer) {
    return as_unsigned(round_to_whole<Rounding>(as<Real>(bits), draws));
  } else if constexpr (To == Goal::narrower_range) {
    return as_unsigned(round_in_steps<Rounding>(as<Real>(bits), spacing, draws));
  } else if constexpr (sizeof(Real) == 8) {
    // Below the least power there is nothing to choose, and a positive value must stay so.
    const auto values = as<Real>(bits);
    return select(values < splat(values, 0x1p-127), bits,
                  as_unsigned(round_in_steps<Rounding>(values, spacing, draws)));
  } else {
    return round_bits<Rounding, To>(bits, draws);
  }
}

template <class Real, xc_rounding Rounding, Goal To>
void round_run(const std::byte* source, std::byte* destination, std::int64_t count,
               const Spacing& shared_spacing, const Draws& draws) {
  const hn::ScalableTag<hwy::MakeUnsigned<Real>> words;
  constexpr std::int64_t lanes = hn::MaxLanes(words);
  constexpr std::int64_t size = sizeof(Real);
  const Spacing spacing = shared_spacing;  // No store can change a copy.
  DrawBuffer buffer;
  const std::byte* drawn =
      Rounding == XC_ROUNDING_STOCHASTIC ? draw(draws, count, buffer) : destination;

  // A last vector that is not whole is made up in the destination.
  const std::int64_t whole = count & -lanes;
  if (whole < count) {
    store(hn::Zero(words), destination + whole * size);
    std::memcpy(destination + whole * size, source + whole * size, (count - whole) * size);
  }
  for (std::int64_t k = 0; k < count; k += lanes) {
    const std::byte* values = (k < whole ? source : destination) + k * size;
    hwy::Prefetch(values + Rounder::most_values * size);
    store(round_vector<Real, Rounding, To>(load(words, values), spacing,
                                           drawn + k * sizeof(std::uint32_t)),
          destination + k * size);
  }
}

template <class Real, Goal To>
Rounder::Kernel kernel_for(xc_rounding rounding) {
  // The first is whichever of these two is not the destination's default.
  constexpr xc_rounding other = To == Goal::integer ? XC_ROUNDING_NEAREST : XC_ROUNDING_TOWARD_ZERO;
  if (rounding == other) return &round_run<Real, other, To>;
  if (rounding == XC_ROUNDING_UP) return &round_run<Real, XC_ROUNDING_UP, To>;
  if (rounding == XC_ROUNDING_DOWN) return &round_run<Real, XC_ROUNDING_DOWN, To>;
  return &round_run<Real, XC_ROUNDING_STOCHASTIC, To>;
}

Rounder::Kernel find_rounder(xc_dtype real, xc_dtype to, xc_rounding rounding) {
  const bool is_float = sdk::format_of(to).is_float();
  if (real == XC_FLOAT64 && to == XC_FLOAT8_E8M0FNU)
    return kernel_for<double, Goal::power_of_two>(rounding);
  if (real == XC_FLOAT64)
    return is_float ? kernel_for<double, Goal::narrower_range>(rounding)
                    : kernel_for<double, Goal::integer>(rounding);
  if (to == XC_BFLOAT16) return kernel_for<float, Goal::bfloat16>(rounding);
  if (to == XC_FLOAT8_E8M0FNU) return kernel_for<float, Goal::power_of_two>(rounding);
  return is_float ? kernel_for<float, Goal::narrower_range>(rounding)
                  : kernel_for<float, Goal::integer>(rounding);
}

}  // namespace
}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscast::cpu {

Rounder::Rounder(std::int64_t target, const sdk::Format& real, const sdk::Format& to,
                 xc_rounding rounding)
    : spacing_{to.mantissa_bits, to.min_exponent()},
      kernel_(CROSSCAST_FOR_TARGET(target, find_rounder)(real.id, to.id, rounding)) {}

}  // namespace crosscast::cpu
#endif
