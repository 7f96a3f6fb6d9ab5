#include "crosscast/conformance/reference.hpp"

#include <algorithm>

#include "number_format.hpp"

namespace crosscast::conformance {
namespace {

using Kind = Number::Kind;

Conversion in_range(std::uint64_t bits, bool is_unchanged) {
  return {is_unchanged ? std::optional(bits) : std::nullopt, bits, bits, bits};
}

Conversion out_of_range(std::uint64_t saturate, std::uint64_t unchecked) {
  return {std::nullopt, std::nullopt, saturate, unchecked};
}

/// Finds the two codes that x lies between, and takes the nearer, or the even one on a tie.
std::uint64_t nearest_code(Magnitude x, const Format& to) {
  const std::uint64_t below = to.floor_code(x);
  const Magnitude tie = to.tie_above(below);
  if (x == tie) return below % 2 == 0 ? below : below + 1;
  return x < tie ? below : below + 1;
}

Conversion to_float(const Number& x, const Format& to) {
  if (x.kind == Kind::nan) return in_range(to.nan_code(), true);

  const std::uint64_t overflow = to.encode(x.negative, to.overflow_code());
  if (x.kind == Kind::infinite && to.has_infinity) return in_range(overflow, true);
  if (x.kind == Kind::finite) {
    const std::uint64_t code = nearest_code(x.magnitude, to);
    if (code <= to.largest) {
      return in_range(to.encode(x.negative, code), to.magnitude(code) == x.magnitude);
    }
  }
  return out_of_range(to.encode(x.negative, to.largest), overflow);
}

Conversion to_integer(const Number& x, const Format& from, const Format& to) {
  if (x.kind == Kind::nan) return out_of_range(0, 0);

  const std::uint64_t limit = to.limit(x.negative);
  const std::uint64_t nearest = to.encode(x.negative, limit);
  const std::optional<std::uint64_t> whole = x.magnitude.whole_part();
  if (x.kind == Kind::infinite || !whole) return out_of_range(nearest, nearest);

  const std::uint64_t wrapped = to.encode(x.negative, *whole);
  if (*whole <= limit) return in_range(wrapped, Magnitude(*whole) == x.magnitude);
  return out_of_range(nearest, from.is_float() ? nearest : wrapped);
}

Conversion to_bool(const Number& x) {
  const bool is_finite = x.kind == Kind::finite;
  if (is_finite && x.magnitude == Magnitude(0)) return in_range(0, true);
  return in_range(1, is_finite && !x.negative && x.magnitude == Magnitude(1));
}

}  // namespace

std::optional<std::uint64_t> Conversion::in(Mode mode) const {
  if (mode == Mode::exact) return exact;
  if (mode == Mode::checked) return checked;
  return mode == Mode::saturate ? saturate : unchecked;
}

Conversion reference_conversion(DType from, DType to, std::uint64_t bits) {
  const Format& source = number_format(from);
  const Format& destination = number_format(to);
  if (from == to) return in_range(bits, true);

  const Number x = source.decode(bits);
  if (destination.kind == DTypeKind::boolean) return to_bool(x);
  return destination.is_float() ? to_float(x, destination) : to_integer(x, source, destination);
}

std::uint64_t reference_round_to_odd(DType from, DType to, std::uint64_t bits) {
  const Conversion nearest = reference_conversion(from, to, bits);
  const Number x = number_format(from).decode(bits);
  if (nearest.exact || x.kind != Kind::finite) return nearest.saturate;

  const Format& destination = number_format(to);
  const std::uint64_t odd = destination.floor_code(x.magnitude) | 1;
  return destination.encode(x.negative, std::min(odd, destination.largest));
}

bool is_acceptable(DType from, DType to, std::uint64_t expected, std::uint64_t actual) {
  if (actual == expected) return true;
  const Format& format = number_format(to);
  return from != to && format.decode(expected).kind == Kind::nan &&
         format.decode(actual).kind == Kind::nan;
}

}  // namespace crosscast::conformance
