// Between the bits of each float dtype and lanes of float or double.
#if defined(CROSSCAST_CPU_FLOAT_CODEC_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CROSSCAST_CPU_FLOAT_CODEC_INL
#undef CROSSCAST_CPU_FLOAT_CODEC_INL
#else
#define CROSSCAST_CPU_FLOAT_CODEC_INL
#endif

#include <bit>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {

/// Highway's float16 conversions round correctly only where they are the F16C instructions.
inline constexpr bool has_float16_instructions = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;

/// Defers the look-up of Highway's float16 operations to targets that use them.
template <class V>
using Float16Like = Like<hwy::float16_t, V>;

inline constexpr sdk::Format single = format<XC_FLOAT32>;

/// The float32 bits of 2^exponent.
constexpr std::int32_t power_of_two_bits(int exponent) {
  return (exponent + single.bias()) << single.mantissa_bits;
}

/// Clears the low bits of integers, and sets the next one if that lost anything. The result is
/// rounded to odd, so rounding it again to at least two bits fewer is as good as rounding once.
template <int Count, class V>
HWY_INLINE V fold_low_bits(V integers) {
  const V low = splat(integers, (std::uint64_t{1} << Count) - 1);
  return hn::AndNot(low, integers | ((integers & low) + low));
}

/// Any narrow float, with integer and float32 arithmetic alone.
template <xc_dtype Id, class V>
HWY_INLINE auto decode_portably(V bits) {
  constexpr sdk::Format from = format<Id>;
  const auto code = resize<std::int32_t>(bits);
  const auto magnitude = code & splat(code, from.sign_bit() - 1);

  const auto normal = hn::ShiftLeft<single.mantissa_bits - from.mantissa_bits>(magnitude) +
                      splat(code, power_of_two_bits(-from.bias()));
  const auto quantum =
      as<float>(splat(code, power_of_two_bits(from.min_exponent() - from.mantissa_bits)));
  const auto subnormal = as<std::int32_t>(hn::ConvertTo(Like<float, V>(), magnitude) * quantum);

  const auto finite = select(magnitude < splat(code, 1 << from.mantissa_bits), subnormal, normal);
  const auto special = from.has_negative_zero
                           ? hn::IfThenElseZero(magnitude > splat(code, from.max_bits()),
                                                splat(code, single.overflow_bits()))
                           : hn::IfThenElseZero(code == splat(code, from.sign_bit()),
                                                splat(code, single.nan_bits()));
  return as<float>(finite | special | hn::ShiftLeft<32 - from.bits>(code ^ magnitude));
}

/// A float that is only an exponent. Its least value is subnormal as a float32.
template <class V>
HWY_INLINE auto decode_power(V bits) {
  const auto field = hn::ShiftLeft<single.mantissa_bits>(resize<std::int32_t>(bits));
  const auto top_bit = splat(field, 1 << (single.mantissa_bits - 1));
  return as<float>(select(field == splat(field, single.overflow_bits()), field | top_bit,
                          hn::Max(field, top_bit)));
}

/// A float with fewer exponent bits than float16 has. With its fields moved into that one's, it
/// reads too small by `float16_shortfall`.
template <xc_dtype Id, class V>
HWY_INLINE auto move_into_float16(V bits) {
  constexpr sdk::Format from = format<Id>;
  constexpr sdk::Format half = format<XC_FLOAT16>;
  constexpr int gap = half.bits - half.mantissa_bits - (from.bits - from.mantissa_bits);
  const auto code = resize<std::int16_t>(as<std::int8_t>(bits));
  auto moved = hn::ShiftLeft<half.mantissa_bits - from.mantissa_bits>(code);
  if constexpr (from.bits < 8) moved = hn::ShiftRight<gap>(hn::ShiftLeft<16 - from.bits>(code));
  moved = moved & splat(moved, 0x8000 | 0x7FFF >> gap);
  if constexpr (from.has_nan) {
    const auto is_nan = from.has_negative_zero ? (code | splat(code, -0x80)) == splat(code, -1)
                                               : code == splat(code, -0x80);
    moved = hn::IfThenElse(is_nan, moved | splat(moved, half.nan_bits()), moved);
  }
  return as_unsigned(moved);
}

template <xc_dtype Id>
inline constexpr float float16_shortfall = 1 << (format<XC_FLOAT16>.bias() - format<Id>.bias());

/// Whether it is float16, the upper half of one, or a float that `move_into_float16` takes.
template <xc_dtype Id>
inline constexpr bool goes_by_float16 =
    Id == XC_FLOAT16 || Id == XC_FLOAT8_E5M2 ||
    (format<Id>.bits <= 8 && format<Id>.bits - 1 - format<Id>.mantissa_bits < 5 &&
     !format<Id>.has_infinity && format<Id>.bias() > 0 && format<Id>.bias() < 15);

/// The exact values: double lanes for float64, and float lanes for the rest.
template <xc_dtype Id, class V>
HWY_INLINE auto decode(V bits) {
  if constexpr (Id == XC_FLOAT64) {
    return as<double>(bits);
  } else if constexpr (Id == XC_FLOAT32) {
    return as<float>(bits);
  } else if constexpr (Id == XC_BFLOAT16) {
    return as<float>(hn::ShiftLeft<16>(resize<std::uint32_t>(bits)));
  } else if constexpr (!format<Id>.has_zero) {
    return decode_power(bits);
  } else if constexpr (!has_float16_instructions || !goes_by_float16<Id>) {
    return decode_portably<Id>(bits);
  } else if constexpr (Id == XC_FLOAT16) {
    return hn::PromoteTo(Like<float, V>(), hn::BitCast(Float16Like<V>(), bits));
  } else if constexpr (Id == XC_FLOAT8_E5M2) {
    return decode<XC_FLOAT16>(hn::ShiftLeft<8>(resize<std::uint16_t>(bits)));
  } else {
    const auto values = decode<XC_FLOAT16>(move_into_float16<Id>(bits));
    return values * splat(values, float16_shortfall<Id>);
  }
}

/// float32 to any narrow float with fewer exponent bits, by letting a float32 addition round.
template <xc_dtype Id, class V>
HWY_INLINE auto encode_portably(V values) {
  constexpr sdk::Format to = format<Id>;
  constexpr int dropped = single.mantissa_bits - to.mantissa_bits;
  constexpr std::int32_t lowest_binade = power_of_two_bits(to.min_exponent());
  constexpr auto first_overflow =
      static_cast<std::int32_t>(to.overflow_bits() << dropped) + power_of_two_bits(-to.bias());

  const auto bits = as<std::int32_t>(values);
  const auto magnitude = bits & splat(bits, single.sign_bit() - 1);
  const auto clamped = hn::Min(magnitude, splat(bits, first_overflow));
  const auto binade =
      hn::Max(clamped & splat(bits, single.overflow_bits()), splat(bits, lowest_binade));

  // The last bit of this sum is worth one step of the destination, so its low bits are the rounded
  // significand. Its high bits fall away when the lanes are narrowed.
  const auto sum =
      as<float>(clamped) + as<float>(binade + splat(bits, dropped << single.mantissa_bits));
  auto code = as<std::int32_t>(sum) + hn::ShiftRight<dropped>(binade - splat(bits, lowest_binade));
  if constexpr (to.has_infinity) {
    code = code | hn::IfThenElseZero(magnitude > splat(bits, single.overflow_bits()),
                                     splat(bits, to.nan_bits()));
  }
  auto sign = hn::ShiftRight<32 - to.bits>(as_unsigned(bits ^ magnitude));
  if constexpr (!to.has_negative_zero) {
    const auto vanishes =
        magnitude < splat(bits, power_of_two_bits(to.min_exponent() - to.mantissa_bits - 1) + 1);
    sign = select(vanishes, splat(sign, 0), sign);
  }
  return resize<Bits<Id>>(as_unsigned(code) | sign);
}

/// Float lanes, with the nearest bfloat16 in their upper halves. Requires that none is NaN.
template <class V>
HWY_INLINE auto round_to_upper_half(V values) {
  const auto bits = as_unsigned(values);
  return bits + splat(bits, 0x7FFF) + (hn::ShiftRight<16>(bits) & splat(bits, 1));
}

#if HWY_TARGET != HWY_SCALAR
/// Two vectors into one. Requires that no lane is NaN.
template <class V>
HWY_INLINE auto encode_finite_bfloat16(V low, V high) {
  const hn::Repartition<std::uint16_t, hn::DFromV<V>> halves;
  return hn::ConcatOdd(halves, hn::BitCast(halves, round_to_upper_half(high)),
                       hn::BitCast(halves, round_to_upper_half(low)));
}
#endif

/// Rounds float lanes to nearest, ties to even. Too large a value gives infinity, or else NaN, or
/// where there is neither, nonsense.
template <xc_dtype Id, class V>
HWY_INLINE auto encode(V values) {
  if constexpr (Id == XC_FLOAT32) {
    return as_unsigned(values);
  } else if constexpr (Id == XC_BFLOAT16) {
    const auto rounded = round_to_upper_half(values);
    return resize<Bits<Id>>(
        hn::ShiftRight<16>(select(hn::IsNaN(values), splat(rounded, single.nan_bits()), rounded)));
  } else if constexpr (Id == XC_FLOAT16 && has_float16_instructions) {
    return hn::BitCast(Like<Bits<Id>, V>(), hn::DemoteTo(Float16Like<V>(), values));
  } else {
    return encode_portably<Id>(values);
  }
}

}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
