// The conversion rules on vectors: one function for each way between integers, floats and bool.
// Each returns the destination's bits, and notes in `misfits` the lanes that its mode refuses.
#if defined(CROSSCAST_CPU_CONVERT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CROSSCAST_CPU_CONVERT_INL
#undef CROSSCAST_CPU_CONVERT_INL
#else
#define CROSSCAST_CPU_CONVERT_INL
#endif

#include <algorithm>
#include <bit>
#include <limits>

#include "crosscast/sdk/scalar_cast.hpp"
#include "simd/float8-inl.hpp"
#include "simd/float_codec-inl.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {

template <xc_mode Mode>
inline constexpr bool checks = Mode == XC_MODE_CHECKED || Mode == XC_MODE_EXACT;

/// The float or double next to a value, toward zero if `below` and else the value itself.
template <class Real>
constexpr Real real_of(const sdk::ExactValue& value, bool below = false) {
  const sdk::Format& real = sdk::format_of(sizeof(Real) == 4 ? XC_FLOAT32 : XC_FLOAT64);
  const std::uint64_t bits = sdk::encode(value, real, XC_MODE_EXACT).bits - (below ? 1 : 0);
  return std::bit_cast<Real>(static_cast<hwy::MakeUnsigned<Real>>(bits));
}

template <class Real>
constexpr Real power_of_two(int exponent) {
  return real_of<Real>({.significand = 1, .exponent = exponent});
}

/// The largest Real that rounds to a finite value of a narrower float.
template <class Real>
constexpr Real largest_fitting(const sdk::Format& to) {
  const sdk::ExactValue max = sdk::decode(to, to.max_bits());
  const bool tie_overflows = max.significand % 2 == 1;
  return real_of<Real>({.significand = 2 * max.significand + 1, .exponent = max.exponent - 1},
                       tie_overflows);
}

template <xc_dtype From, xc_mode Mode, class V, class Misfits>
HWY_INLINE auto to_bool(V bits, Misfits& misfits) {
  constexpr sdk::Format from = format<From>;
  const V magnitude = from.is_float() ? bits & splat(bits, from.sign_bit() - 1) : bits;
  const auto is_zero = magnitude == splat(bits, 0);
  if constexpr (Mode == XC_MODE_EXACT) {
    constexpr std::uint64_t one = sdk::encode({.significand = 1}, from, Mode).bits;
    reject_nonzero(misfits, hn::IfThenZeroElse(is_zero, bits ^ splat(bits, one)));
  }
  return resize<std::uint8_t>(hn::IfThenZeroElse(is_zero, splat(bits, 1)));
}

template <xc_dtype To, xc_mode Mode, class V, class Misfits>
HWY_INLINE auto integer_to_integer(V integers, Misfits& misfits) {
  using Limits = std::numeric_limits<Lane<V>>;
  // What the two ranges share has a power of two of values.
  constexpr std::uint64_t highest = std::min<std::uint64_t>(Limits::max(), format<To>.max_bits());
  constexpr std::uint64_t lowest = Limits::is_signed && format<To>.is_signed() ? ~highest : 0;
  if constexpr (Mode == XC_MODE_SATURATE) {
    integers = hn::Min(hn::Max(integers, splat(integers, lowest)), splat(integers, highest));
  } else if constexpr (checks<Mode>) {
    const auto bits = as_unsigned(integers);
    reject_nonzero(misfits, hn::AndNot(splat(bits, highest - lowest), bits - splat(bits, lowest)));
  }
  return resize<Bits<To>>(integers);
}

/// Highway's conversion of doubles to integers is long where it is not one instruction.
inline constexpr bool has_int64_instructions = !HWY_ARCH_X86 || HWY_TARGET <= HWY_AVX3;

/// Requires values that truncate into range, unless the integers are narrower than they are.
template <xc_dtype To, class V>
HWY_INLINE auto truncate(V values) {
  using Real = Lane<V>;
  using Signed = Like<hwy::MakeSigned<Real>, V>;
  if constexpr (format<To>.size() < sizeof(Real)) {
    // Beside 1.5 × 2^52, or 2^23 for a float, an integer stands in the low bits.
    constexpr Real base = 3 * power_of_two<Real>(std::numeric_limits<Real>::digits - 2);
    return resize<Bits<To>>(as_unsigned(hn::Trunc(values) + splat(values, base)));
  } else if constexpr (sizeof(Real) == 8 && !has_int64_instructions) {
    // Likewise for the nearest multiple of 2^32, and then for what that leaves.
    const V whole = hn::Trunc(values);
    const V high = whole + splat(values, 0x1.8p84);
    const V low = whole - (high - splat(values, 0x1.8p84 + 0x1.8p52));
    return hn::ShiftLeft<32>(as_unsigned(high)) + as_unsigned(low) -
           as_unsigned(splat(values, 0x1.8p52));
  } else if constexpr (format<To>.digits() < 8 * sizeof(Real)) {
    return resize<Bits<To>>(hn::ConvertTo(Signed(), values));
  } else {
    constexpr Real top_bit = power_of_two<Real>(format<To>.bits - 1);
    const auto is_high = values >= splat(values, top_bit);
    const auto rest = as_unsigned(
        hn::ConvertTo(Signed(), values - hn::IfThenElseZero(is_high, splat(values, top_bit))));
    return select(is_high, rest | splat(rest, format<To>.sign_bit()), rest);
  }
}

template <xc_dtype To, xc_mode Mode, class V, class Misfits>
HWY_INLINE auto float_to_integer(V values, Misfits& misfits) {
  using Real = Lane<V>;
  constexpr sdk::Format to = format<To>;
  constexpr Real past_highest = power_of_two<Real>(to.digits());
  constexpr Real lowest = to.is_signed() ? -past_highest : 0;
  constexpr bool holds_every_integer = to.digits() < std::numeric_limits<Real>::digits;

  if constexpr (to.size() > sizeof(Real)) {
    return float_to_integer<To, Mode>(hn::PromoteTo(Like<double, V>(), values), misfits);
  } else if constexpr (checks<Mode>) {
    auto fits = holds_every_integer || !to.is_signed() ? values > splat(values, lowest - 1)
                                                       : values >= splat(values, lowest);
    fits = hn::And(fits, values < splat(values, past_highest));
    if constexpr (Mode == XC_MODE_EXACT) fits = hn::And(fits, hn::Trunc(values) == values);
    reject_where(misfits, values, hn::Not(fits));
    return truncate<To>(to.size() < sizeof(Real) ? values : hn::IfThenElseZero(fits, values));
  } else {
    values = hn::Max(hn::IfThenZeroElse(hn::IsNaN(values), values), splat(values, lowest));
    if constexpr (holds_every_integer) {
      return truncate<To>(hn::Min(values, splat(values, past_highest - 1)));
    } else {
      const auto is_high = values >= splat(values, past_highest);
      const auto integers = truncate<To>(hn::IfThenZeroElse(is_high, values));
      return select(is_high, splat(integers, to.max_bits()), integers);
    }
  }
}

/// Rounds double lanes to the nearest float, or to infinity.
template <class V>
HWY_INLINE auto round_to_float(V values) {
  const auto rounded = hn::DemoteTo(Like<float, V>(), values);
#if HWY_TARGET == HWY_SCALAR
  // This target stops at the largest finite float, even for infinity.
  constexpr auto limit = largest_fitting<double>(single);
  const auto overflows = resize<std::uint32_t>(
      as_unsigned(hn::VecFromMask(hn::DFromV<V>(), hn::Abs(values) > splat(values, limit))));
  const auto infinity = as<float>(splat(overflows, single.overflow_bits()));
  return select(hn::MaskFromVec(overflows), hn::CopySign(infinity, rounded), rounded);
#else
  return rounded;
#endif
}

/// Rounds double lanes to float, in such a way that going on to `To` has rounded only once.
template <xc_dtype To, class V>
HWY_INLINE auto narrow_toward(V values) {
  if constexpr (sizeof(Lane<V>) == 4) {
    return values;
  } else if constexpr (To == XC_FLOAT32) {
    return round_to_float(values);
  } else {
    // 13 bits are two more than float16 has, and few enough that every value which bfloat16 does
    // not round to zero is exact as a float32, subnormal or not.
    constexpr int dropped = std::numeric_limits<double>::digits - 13;
    return round_to_float(as<double>(fold_low_bits<dropped>(as_unsigned(values))));
  }
}

template <class Real, class V>
HWY_INLINE auto widen_to(V values) {
  if constexpr (sizeof(Real) == sizeof(Lane<V>)) {
    return values;
  } else {
    return hn::PromoteTo(Like<Real, V>(), values);
  }
}

/// The lanes that are too large for a narrower float. An infinity or a NaN is not, if that has one
/// too.
template <xc_dtype To, class V>
HWY_INLINE auto overflow_mask(V values) {
  using Real = Lane<V>;
  using Word = hwy::MakeUnsigned<Real>;
  constexpr Real limit = largest_fitting<Real>(format<To>);
  if constexpr (!format<To>.has_nan) {
    return hn::Not(hn::Abs(values) <= splat(values, limit));
  } else if constexpr (!format<To>.has_infinity) {
    return hn::Abs(values) > splat(values, limit);
  } else {
    // One more in the exponent carries infinities and NaNs into the sign, so one comparison does.
    constexpr auto step = std::bit_cast<Word>(std::numeric_limits<Real>::min());
    const auto bits = as_unsigned(hn::Abs(values));
    const auto raised = as<hwy::MakeSigned<Real>>(bits + splat(bits, step));
    return hn::RebindMask(hn::DFromV<V>(),
                          raised > splat(raised, std::bit_cast<Word>(limit) + step));
  }
}

/// Double lanes to float32: truncated, with the last bit set if that lost anything.
template <class V>
HWY_INLINE auto round_to_odd(V values) {
  const auto nearest = round_to_float(values);
  const V back = widen_to<double>(nearest);
  const auto ones_where = [](auto mask) {
    return resize<std::uint32_t>(as_unsigned(hn::VecFromMask(hn::DFromV<V>(), mask)));
  };
  const auto truncated = as_unsigned(nearest) + ones_where(hn::Abs(back) > hn::Abs(values));
  return truncated | hn::AndNot(ones_where(back == values), splat(truncated, 1));
}

/// Float lanes to a float that is only an exponent, with the bias of float32.
template <xc_dtype To, xc_mode Mode, class V, class Misfits>
HWY_INLINE auto float_to_power(V values, Misfits& misfits) {
  constexpr std::int32_t half =
      1 << (single.mantissa_bits - 1);  // Also the bits of the least value.
  constexpr auto first_overflow = static_cast<std::int32_t>(single.overflow_bits()) - half;
  const auto bits = as<std::int32_t>(values);
  const auto is_positive = bits > splat(bits, 0);
  auto code = hn::ShiftRight<single.mantissa_bits>(hn::Min(bits, splat(bits, first_overflow)) +
                                                   splat(bits, half));
  code = hn::IfThenZeroElse(bits < splat(bits, half + half / 2), code);

  const auto nan = splat(bits, format<To>.nan_bits());
  const auto is_nan = hn::RebindMask(Like<std::int32_t, V>(), hn::IsNaN(values));
  if constexpr (Mode == XC_MODE_SATURATE) {
    code = select(is_nan, nan, hn::Min(code, splat(bits, format<To>.max_bits())));
  } else {
    code = select(is_positive, code, nan);
  }
  if constexpr (checks<Mode>) reject_where(misfits, bits, hn::AndNot(is_nan, code == nan));
  const auto narrow = resize<Bits<To>>(code);
  if constexpr (Mode == XC_MODE_EXACT)
    reject_where(misfits, values, hn::Not(hn::Or(decode<To>(narrow) == values, hn::IsNaN(values))));
  return narrow;
}

template <xc_dtype To, xc_mode Mode, class V, class Misfits>
HWY_INLINE auto float_to_float(V values, Misfits& misfits) {
  using Real = Lane<V>;
  constexpr sdk::Format to = format<To>;
  if constexpr (to.size() >= sizeof(Real)) {
    return as_unsigned(widen_to<hwy::FloatFromSize<to.size()>>(values));
  } else if constexpr (Mode == XC_MODE_ROUND_TO_ODD) {
    return round_to_odd(values);
  } else if constexpr (!to.has_zero) {
    return float_to_power<To, Mode>(values, misfits);
  } else {
    constexpr Real limit = largest_fitting<Real>(to);
    const auto overflows = overflow_mask<To>(values);
    if constexpr (Mode == XC_MODE_CHECKED) {
      reject_where(misfits, values, overflows);
    } else if constexpr (Mode == XC_MODE_SATURATE) {
      const auto is_nan = hn::IsNaN(values);
      values = select(overflows, hn::CopySign(splat(values, limit), values), values);
      if constexpr (!to.has_nan) values = hn::IfThenZeroElse(is_nan, values);
    }
    const auto bits = encode<To>(narrow_toward<To>(values));
    if constexpr (Mode == XC_MODE_EXACT) {
      auto unchanged = widen_to<Real>(decode<To>(bits)) == values;
      if constexpr (to.has_nan) unchanged = hn::Or(unchanged, hn::IsNaN(values));
      reject_where(misfits, values, hn::Not(unchanged));
    }
    return bits;
  }
}

template <xc_dtype To, xc_mode Mode, class V, class Misfits>
HWY_INLINE auto integer_to_float(V integers, Misfits& misfits) {
  using Limits = std::numeric_limits<Lane<V>>;
  using Real = std::conditional_t<sizeof(Lane<V>) == 8 || To == XC_FLOAT64, double, float>;
  constexpr int precision = std::numeric_limits<Real>::digits;

  if constexpr (Limits::digits < 32 && Limits::digits <= precision) {
    const auto words = resize<std::int32_t>(integers);
    if constexpr (sizeof(Real) == 8) {
      return as_unsigned(hn::PromoteTo(Like<double, V>(), words));
    } else {
      return float_to_float<To, Mode>(hn::ConvertTo(Like<float, V>(), words), misfits);
    }
  } else if constexpr (Limits::digits <= precision) {
    // uint32 to float64: it stands in the low bits of 2^52.
    const auto words = resize<std::uint64_t>(integers);
    const auto base = hn::Set(Like<double, V>(), 0x1p52);
    return as_unsigned(as<double>(words | as_unsigned(base)) - base);
  } else if constexpr (format<To>.size() < 4 && largest_fitting<double>(format<To>) < 0x1p24) {
    // An integer that float32 would round is too large either way.
    const auto values = narrow_toward<XC_FLOAT32>(hn::ConvertTo(Like<Real, V>(), integers));
    return float_to_float<To, Mode>(values, misfits);
  } else {
    auto magnitude = as_unsigned(integers);
    if constexpr (Limits::is_signed) {
      const auto sign = as_unsigned(hn::BroadcastSignBit(integers));
      magnitude = (magnitude ^ sign) - sign;
    }
    const auto excess = hn::ShiftRight<precision>(magnitude);

    if constexpr (format<To>.size() == sizeof(Real)) {
      // Exact unless the bits from the lowest set one up are more than the significand has.
      if constexpr (Mode == XC_MODE_EXACT) {
        reject_nonzero(misfits, excess & (magnitude | (splat(magnitude, 0) - magnitude)));
      }
      return as_unsigned(hn::ConvertTo(Like<Real, V>(), integers));
    } else {
      const V folded =
          as<Lane<V>>(fold_low_bits<8 * sizeof(Real) - precision>(as_unsigned(integers)));
      const V representable = select(excess == splat(excess, 0), integers, folded);
      return float_to_float<To, Mode>(hn::ConvertTo(Like<Real, V>(), representable), misfits);
    }
  }
}

/// The values of an integer dtype, which may be narrower than its lanes.
template <xc_dtype Id, class V>
HWY_INLINE auto integers_of(V bits) {
  if constexpr (format<Id>.bits >= 8) {
    return as<Integer<Id>>(bits);
  } else {
    const V sign = splat(bits, format<Id>.is_signed() ? format<Id>.sign_bit() : 0);
    return as<Integer<Id>>(((bits & splat(bits, format<Id>.all_bits())) ^ sign) - sign);
  }
}

/// Clears what an integer has beyond its dtype's bits.
template <xc_dtype Id, class V>
HWY_INLINE V bits_of(V integers) {
  return format<Id>.bits >= 8 ? integers : integers & splat(integers, format<Id>.all_bits());
}

/// Requires a mode that sdk::canonical_mode gave.
template <xc_dtype From, xc_dtype To, xc_mode Mode, class V, class Misfits>
HWY_INLINE auto convert(V bits, Misfits& misfits) {
  if constexpr (From == To) {
    return bits;
  } else if constexpr (From == XC_BOOL) {
    const V values = hn::Min(bits, splat(bits, 1));
    if constexpr (format<To>.is_float()) {
      constexpr std::uint64_t one = sdk::encode({.significand = 1}, format<To>, Mode).bits;
      const auto wide = resize<Bits<To>>(values);
      return (splat(wide, 0) - wide) & splat(wide, one);
    } else {
      return resize<Bits<To>>(values);
    }
  } else if constexpr (To == XC_BOOL) {
    return to_bool<From, Mode>(bits, misfits);
  } else if constexpr (stays_in_16_bits<From, To>) {
    return convert_in_16_bits<From, To, Mode>(bits, misfits);
  } else if constexpr (format<From>.is_float() && format<To>.is_float()) {
    return float_to_float<To, Mode>(decode<From>(bits), misfits);
  } else if constexpr (format<From>.is_float()) {
    return bits_of<To>(float_to_integer<To, Mode>(decode<From>(bits), misfits));
  } else if constexpr (format<To>.is_float()) {
    return integer_to_float<To, Mode>(integers_of<From>(bits), misfits);
  } else {
    return bits_of<To>(integer_to_integer<To, Mode>(integers_of<From>(bits), misfits));
  }
}

}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
