// The built-ins and operators that take integers and floats alike.
#pragma once

#include <cmath>
#include <cstdint>

#include "builtins/call.hpp"

namespace crosscast::conformance::rules {

inline Expected add(const Call& c) {
  if (!c.is_float()) return c.wrapped(c.integer(0) + c.integer(1));
  return c.in_element_type([](auto x, auto y, auto) { return x + y; });
}

inline Expected subtract(const Call& c) {
  if (!c.is_float()) return c.wrapped(c.integer(0) - c.integer(1));
  return c.in_element_type([](auto x, auto y, auto) { return x - y; });
}

inline Expected multiply(const Call& c) {
  if (!c.is_float()) return c.with_bits(c.bits(0) * c.bits(1));
  return c.in_element_type([](auto x, auto y, auto) { return x * y; });
}

inline Expected divide(const Call& c) {
  if (!c.is_float()) return c.wrapped(c.y() == 0 ? 0 : c.integer(0) / c.integer(1));
  return c.in_element_type([](auto x, auto y, auto) { return x / y; });
}

/// Expressions have the meaning of fmax and fmin. OpenCL's max and min need finite arguments.
inline Expected extreme(const Call& c, Real value) {
  if (c.is_in_function && !(std::isfinite(c.x()) && std::isfinite(c.y()))) return undefined;
  return c.is_float() && c.x() == 0 && c.y() == 0 ? either(c.x(), c.y()) : exactly(value);
}
inline Expected larger(const Call& c) { return extreme(c, std::fmax(c.x(), c.y())); }
inline Expected smaller(const Call& c) { return extreme(c, std::fmin(c.x(), c.y())); }

inline Expected clamped(const Call& c) {
  if (c.y() > c.z()) return undefined;
  return equal_to(std::fmin(std::fmax(c.x(), c.y()), c.z()));
}

inline Expected selected(const Call& c) {
  const bool takes_second = c.lanes == 1 ? c.bits(2) != 0 : c.bits(2) >> (c.width() - 1) != 0;
  return exactly(takes_second ? c.y() : c.x());
}

/// The mask comes after the sources, and only as many of its bits count as their lanes need.
inline Expected shuffled(const Call& c, int sources) {
  const auto place = static_cast<int>(c.bits(sources) % static_cast<unsigned>(sources * c.lanes));
  return exactly(c.arguments[place / c.lanes].real(place % c.lanes));
}

/// CUDA's atomicAdd flushes subnormals on every GPU.
inline Expected add_atomically(const Call& c) {
  const Expected total = add(c);
  for (const Real value : {c.x(), c.y(), total.value}) {
    if (is_subnormal(c.element, value)) return undefined;
  }
  return total;
}

inline Expected exchanged(const Call& c) { return exactly(c.y()); }

inline constexpr Rule numbers[] = {
    CROSSCAST_RULE(bitselect, c.with_bits((c.bits(0) & ~c.bits(2)) | (c.bits(1) & c.bits(2)))),
    {"select", selected},
    {"clamp", clamped},
    {"max", larger},
    {"min", smaller},
    CROSSCAST_RULE(shuffle, shuffled(c, 1)),
    CROSSCAST_RULE(shuffle2, shuffled(c, 2)),

    {"atomic_add", add},
    {"atomic_sub", subtract},
    {"atomic_xchg", exchanged},
    {"atomic_min", smaller},
    {"atomic_max", larger},
    {"atomicAdd", add_atomically},
    {"atomicSub", subtract},
    {"atomicExch", exchanged},
    {"atomicMin", smaller},
    {"atomicMax", larger},

    {"add", add},
    {"subtract", subtract},
    {"multiply", multiply},
    {"divide", divide},
    CROSSCAST_RULE(negate, c.is_float() ? exactly(-c.x()) : c.wrapped(-c.integer(0))),
    CROSSCAST_RULE(equal, c.truth(c.x() == c.y())),
    CROSSCAST_RULE(not_equal, c.truth(c.x() != c.y())),
    CROSSCAST_RULE(less, c.truth(c.x() < c.y())),
    CROSSCAST_RULE(less_equal, c.truth(c.x() <= c.y())),
    CROSSCAST_RULE(where, exactly(c.x() != 0 ? c.y() : c.z())),
};

}  // namespace crosscast::conformance::rules
