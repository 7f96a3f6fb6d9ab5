// Between the 8-bit floats and the others of up to 16 bits in integer arithmetic, so that a vector
// holds twice as many lanes as it would by way of float32.
#if defined(CROSSCAST_CPU_FLOAT8_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CROSSCAST_CPU_FLOAT8_INL
#undef CROSSCAST_CPU_FLOAT8_INL
#else
#define CROSSCAST_CPU_FLOAT8_INL
#endif

#include <algorithm>
#include <array>

#include "crosscast/sdk/scalar_cast.hpp"
#include "simd/float_codec-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace crosscast::cpu::HWY_NAMESPACE {

template <xc_dtype From, xc_dtype To>
inline constexpr bool stays_in_16_bits =
    HWY_TARGET != HWY_SCALAR && From != To && sdk::detail::is_basic(std::max(From, To)) &&
    format<From>.is_float() && format<To>.is_float() &&
    format<From>.bits + format<To>.bits <= 8 + 16;

/// To a 16-bit float, which holds every value.
template <xc_dtype From, xc_dtype To, class V>
HWY_INLINE auto from_float8(V bits) {
  constexpr sdk::Format from = format<From>;
  constexpr sdk::Format to = format<To>;
  const auto code = resize<std::int16_t>(bits);
  if constexpr (from.bias() == to.bias()) {
    return as_unsigned(hn::ShiftLeft<8>(code));
  } else {
    alignas(16) static constexpr auto lowest_codes = [] {
      std::array<std::int16_t, 8> table{};
      for (std::size_t k = 0; k < table.size(); ++k) {
        table[k] = static_cast<std::int16_t>(
            sdk::cast_bits(format<From>, format<To>, k, XC_MODE_EXACT).bits);
      }
      return table;
    }();
    const auto magnitude = code & splat(code, from.sign_bit() - 1);
    const auto both_bytes = magnitude * splat(code, 0x0202) + splat(code, 0x0100);
    const auto low = hn::TableLookupBytes(
        hn::LoadDup128(Like<std::int16_t, V>(), lowest_codes.data()), both_bytes);
    const auto normal = hn::ShiftLeft<to.mantissa_bits - from.mantissa_bits>(magnitude) +
                        splat(code, (to.bias() - from.bias()) << to.mantissa_bits);

    const auto finite = select(magnitude < splat(code, lowest_codes.size()), low, normal);
    const auto special = hn::IfThenElseZero(magnitude > splat(code, from.max_bits()),
                                            splat(code, to.overflow_bits()));
    return as_unsigned(finite | special | hn::ShiftLeft<8>(code ^ magnitude));
  }
}

/// The bits of the destination's code stand above this many others in `align_with_code`'s result.
template <xc_dtype From, xc_dtype To>
inline constexpr int fraction_bits = format<From>.bias() == format<To>.bias() ? 8 : 9;

/// Gives each magnitude as a fixed-point number that counts the destination's codes.
template <xc_dtype From, xc_dtype To, class V>
HWY_INLINE V align_with_code(V magnitude) {
  constexpr sdk::Format from = format<From>;
  constexpr sdk::Format to = format<To>;
  if constexpr (from.bias() == to.bias()) {
    return magnitude;
  } else {
    constexpr int mantissa_bits = 7;
    if constexpr (constexpr int excess = from.mantissa_bits - mantissa_bits; excess > 0) {
      magnitude = hn::ShiftRight<excess>(fold_low_bits<excess>(magnitude));
    }
    // Each binade below the destination's normal ones is scaled half as much as the one above it,
    // down to the first that rounds to zero.
    constexpr int normal = to.min_exponent() + from.bias();
    constexpr int lowest = normal - to.mantissa_bits - 2;
    magnitude = hn::Max(magnitude, splat(magnitude, lowest << mantissa_bits));
    const V binade = hn::Min(hn::ShiftRight<mantissa_bits>(magnitude), splat(magnitude, normal));
    const V unscaled = magnitude - hn::ShiftLeft<mantissa_bits>(binade - splat(binade, 1));

    alignas(16) static constexpr std::uint8_t powers[16]{1, 2, 4, 8, 16, 32};
    constexpr int zero_as_high_byte = 15 << 8;
    const auto table = hn::LoadDup128(hn::Repartition<std::uint8_t, hn::DFromV<V>>(), powers);
    return unscaled *
           hn::TableLookupBytes(table, binade + splat(binade, zero_as_high_byte - lowest));
  }
}

/// From a 16-bit float.
template <xc_dtype From, xc_dtype To, xc_mode Mode, class V, class Misfits>
HWY_INLINE auto to_float8(V bits, Misfits& misfits) {
  constexpr sdk::Format from = format<From>;
  constexpr sdk::Format to = format<To>;
  constexpr int fraction = fraction_bits<From, To>;
  constexpr int step = 1 << (from.mantissa_bits - to.mantissa_bits);
  constexpr auto largest = sdk::cast_bits(to, from, to.max_bits(), XC_MODE_EXACT).bits;
  constexpr auto largest_fitting = largest + step / 2 - to.max_bits() % 2;
  constexpr auto first_special = from.overflow_bits() + (to.has_infinity ? 0 : 1);

  // Signed, since not every target compares unsigned lanes in one step.
  const auto magnitude = as<std::int16_t>(bits & splat(bits, from.sign_bit() - 1));
  const auto overflows = hn::And(magnitude > splat(magnitude, largest_fitting),
                                 magnitude < splat(magnitude, first_special));
  auto clamped = hn::Min(magnitude, splat(magnitude, largest + step));
  if constexpr (Mode == XC_MODE_SATURATE) {
    clamped = select(overflows, splat(magnitude, largest), clamped);
  } else if constexpr (Mode != XC_MODE_UNCHECKED) {
    reject_where(misfits, magnitude, overflows);
  }

  const V fixed = align_with_code<From, To>(as_unsigned(clamped));
  if constexpr (Mode == XC_MODE_EXACT) {
    const V lost = fixed & splat(fixed, (1 << fraction) - 1);
    reject_nonzero(misfits, hn::Min(lost, as_unsigned(magnitude)));
  }
  const V is_odd = hn::ShiftRight<fraction>(fixed) & splat(fixed, 1);
  V code = hn::ShiftRight<fraction>(fixed + splat(fixed, (1 << (fraction - 1)) - 1) + is_odd);
  if constexpr (to.has_infinity) {
    code = select(magnitude > splat(magnitude, from.overflow_bits()), splat(code, to.nan_bits()),
                  code);
  }
  return resize<Bits<To>>(code | hn::ShiftRight<8>(bits ^ as_unsigned(magnitude)));
}

template <xc_dtype From, xc_dtype To, xc_mode Mode, class V, class Misfits>
HWY_INLINE auto convert_in_16_bits(V bits, Misfits& misfits) {
  if constexpr (format<From>.bits == 16) {
    return to_float8<From, To, Mode>(bits, misfits);
  } else if constexpr (format<To>.bits == 16) {
    return from_float8<From, To>(bits);
  } else {
    // float16 is e5m2 with more digits, so one of these two steps is short.
    return to_float8<XC_FLOAT16, To, Mode>(from_float8<From, XC_FLOAT16>(bits), misfits);
  }
}

}  // namespace crosscast::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
