// The built-ins and operators that take only integers, worked out in 128 bits.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "builtins/call.hpp"

namespace crosscast::conformance::rules {

inline Wide high_half(const Call& c) {
  const UnsignedWide product = static_cast<UnsignedWide>(c.integer(0)) * c.integer(1);
  return static_cast<std::uint64_t>(product >> c.width());
}

inline Expected multiply_add_24(const Call& c) {
  const Real lowest = c.element == int32 ? -0x1p23L : 0;
  for (const Real factor : {c.x(), c.y()}) {
    if (factor < lowest || factor >= lowest + 0x1p24L) return undefined;
  }
  return c.wrapped(c.integer(0) * c.integer(1) + c.integer(2));
}

inline Expected multiply_add_saturated(const Call& c) {
  // Such a product saturates whatever is added, and might not fit in Wide.
  if (std::fabs(c.x() * c.y()) > 0x1p100L) {
    return c.saturated((c.x() * c.y() < 0 ? -1 : 1) * (Wide{1} << 100));
  }
  return c.saturated(c.integer(0) * c.integer(1) + c.integer(2));
}

inline int shift_count(const Call& c) { return static_cast<int>(c.bits(1) % c.width()); }

inline Expected rotate_left(const Call& c) {
  const UnsignedWide twice = UnsignedWide{c.bits(0)} << c.width() | c.bits(0);
  return c.with_bits(static_cast<std::uint64_t>(twice >> (c.width() - shift_count(c))));
}

inline int negative_lanes(const Call& c) {
  int count = 0;
  for (int lane = 0; lane < c.lanes; ++lane) count += c.arguments[0].real(lane) < 0 ? 1 : 0;
  return count;
}

inline Expected set_bits(const Call& c) { return exactly(std::popcount(c.bits(0))); }
inline Expected conjunction(const Call& c) { return c.with_bits(c.bits(0) & c.bits(1)); }
inline Expected disjunction(const Call& c) { return c.with_bits(c.bits(0) | c.bits(1)); }
inline Expected exclusion(const Call& c) { return c.with_bits(c.bits(0) ^ c.bits(1)); }
inline Expected swap_if_equal(const Call& c) { return exactly(c.x() == c.y() ? c.z() : c.x()); }

inline constexpr Rule integers[] = {
    CROSSCAST_RULE(abs, exactly(std::fabs(c.x()))),
    CROSSCAST_RULE(abs_diff, exactly(std::fabs(c.x() - c.y()))),
    CROSSCAST_RULE(add_sat, c.saturated(c.integer(0) + c.integer(1))),
    CROSSCAST_RULE(sub_sat, c.saturated(c.integer(0) - c.integer(1))),
    CROSSCAST_RULE(clz, exactly(std::countl_zero(c.bits(0)) - (64 - c.width()))),
    CROSSCAST_RULE(hadd, c.wrapped((c.integer(0) + c.integer(1)) >> 1)),
    CROSSCAST_RULE(rhadd, c.wrapped((c.integer(0) + c.integer(1) + 1) >> 1)),
    {"mad24", multiply_add_24},
    CROSSCAST_RULE(mad_hi, c.wrapped(high_half(c) + c.integer(2))),
    {"mad_sat", multiply_add_saturated},
    CROSSCAST_RULE(mul_hi, c.wrapped(high_half(c))),
    {"popcount", set_bits},
    {"rotate", rotate_left},
    CROSSCAST_RULE(upsample, exactly(std::ldexp(c.x(), c.width()) + c.y())),
    CROSSCAST_RULE(all, exactly(negative_lanes(c) == c.lanes ? 1 : 0)),
    CROSSCAST_RULE(any, exactly(negative_lanes(c) > 0 ? 1 : 0)),

    CROSSCAST_RULE(atomic_inc, c.wrapped(c.integer(0) + 1)),
    CROSSCAST_RULE(atomic_dec, c.wrapped(c.integer(0) - 1)),
    {"atomic_cmpxchg", swap_if_equal},
    {"atomic_and", conjunction},
    {"atomic_or", disjunction},
    {"atomic_xor", exclusion},

    {"__popc", set_bits},
    {"__popcll", set_bits},
    CROSSCAST_RULE(atomicInc, exactly(c.x() >= c.y() ? 0 : c.x() + 1)),
    CROSSCAST_RULE(atomicDec, exactly(c.x() == 0 || c.x() > c.y() ? c.y() : c.x() - 1)),
    {"atomicCAS", swap_if_equal},
    {"atomicAnd", conjunction},
    {"atomicOr", disjunction},
    {"atomicXor", exclusion},

    CROSSCAST_RULE(modulo, c.wrapped(c.y() == 0 ? 0 : c.integer(0) % c.integer(1))),
    {"bit_and", conjunction},
    {"bit_or", disjunction},
    {"bit_xor", exclusion},
    CROSSCAST_RULE(bit_not, c.with_bits(~c.bits(0))),
    CROSSCAST_RULE(shift_left, c.with_bits(c.bits(0) << shift_count(c))),
    CROSSCAST_RULE(shift_right, c.wrapped(c.integer(0) >> shift_count(c))),
};

}  // namespace crosscast::conformance::rules
