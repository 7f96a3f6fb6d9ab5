#include "crosscast/conformance/reference.hpp"

#include <algorithm>
#include <array>
#include <bit>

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

/// Threefry-2x32 with 20 rounds, as its paper tabulates it.
std::array<std::uint32_t, 2> threefry(std::uint64_t counter, std::uint64_t seed) {
  constexpr std::array rotations{13, 15, 26, 6, 17, 29, 16, 24};
  const auto words = [](std::uint64_t both) {
    return std::array{static_cast<std::uint32_t>(both), static_cast<std::uint32_t>(both >> 32)};
  };
  const std::array keys{words(seed)[0], words(seed)[1],
                        words(seed)[0] ^ words(seed)[1] ^ 0x1BD1'1BDA};
  std::array x = words(counter);
  for (std::uint32_t round = 0;; ++round) {
    if (round % 4 == 0) {
      x[0] += keys[round / 4 % 3];
      x[1] += keys[(round / 4 + 1) % 3] + round / 4;
    }
    if (round == 20) return x;
    x[0] += x[1];
    x[1] = std::rotl(x[1], rotations[round % 8]) ^ x[0];
  }
}

/// A rounding, for one element.
struct Choice {
  Rounding rounding;
  std::int64_t index;

  /// Whether x, which lies strictly between two magnitudes, takes the larger. `takes_tie` is for
  /// rounding to nearest.
  bool takes_larger(const Number& x, long double below, long double above, bool takes_tie) const {
    const long double fraction = (x.magnitude.value() - below) / (above - below);
    if (rounding == Rounding::nearest) return fraction > 0.5L || (fraction == 0.5L && takes_tie);
    if (!rounding.is_stochastic()) return rounding == (x.negative ? Rounding::down : Rounding::up);
    const auto number = static_cast<std::uint64_t>(rounding.first_index() + index);
    const std::uint32_t draw =
        threefry((std::uint64_t{1} << 62) + number / 2, rounding.seed())[number % 2];
    return fraction * 0x1p32L >= 0x1p32L - draw;
  }
};

/// Finds the two codes that x lies between, and takes one. It may be the one after the largest.
std::uint64_t rounded_code(const Number& x, const Format& to, const Choice& choice) {
  const std::uint64_t below = to.floor_code(x.magnitude);
  if (x.magnitude <= to.magnitude(below)) return below;
  if (x.magnitude >= to.magnitude(below + 1)) return below + 1;
  const bool takes_tie = below % 2 == 1 || to.is_power;
  if (choice.rounding == Rounding()) {
    const Magnitude tie = to.tie_above(below);
    return x.magnitude > tie || (x.magnitude == tie && takes_tie) ? below + 1 : below;
  }
  return choice.takes_larger(x, to.magnitude(below).value(), to.magnitude(below + 1).value(),
                             takes_tie)
             ? below + 1
             : below;
}

Conversion to_float(const Number& x, const Format& to, const Choice& choice) {
  const bool has_nan = to.nan != Format::Nan::none;
  if (x.kind == Kind::nan) return has_nan ? in_range(to.nan_code(), true) : out_of_range(0, 0);
  if (to.is_power && (x.negative || (x.kind == Kind::finite && x.magnitude == Magnitude(0)))) {
    return out_of_range(0, to.nan_code());
  }

  const std::uint64_t overflow = to.encode(x.negative, has_nan ? to.overflow_code() : to.largest);
  if (x.kind == Kind::infinite && to.has_infinity()) return in_range(overflow, true);
  if (x.kind == Kind::finite) {
    const std::uint64_t code = rounded_code(x, to, choice);
    if (code <= to.largest) {
      return in_range(to.encode(x.negative, code), to.magnitude(code) == x.magnitude);
    }
  }
  return out_of_range(to.encode(x.negative, to.largest), overflow);
}

Conversion to_integer(const Number& x, const Format& from, const Format& to, const Choice& choice) {
  if (x.kind == Kind::nan) return out_of_range(0, 0);

  const std::uint64_t limit = to.limit(x.negative);
  const std::uint64_t nearest = to.encode(x.negative, limit);
  std::optional<std::uint64_t> whole = x.magnitude.whole_part();
  if (x.kind == Kind::infinite || !whole) return out_of_range(nearest, nearest);
  const bool is_whole = Magnitude(*whole) == x.magnitude;
  if (!is_whole && choice.rounding != Rounding() &&
      choice.takes_larger(x, *whole, *whole + 1, *whole % 2 == 1))
    ++*whole;

  const std::uint64_t wrapped = to.encode(x.negative, *whole);
  if (*whole <= limit) return in_range(wrapped, is_whole);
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
  return reference_rounded(from, to, bits, {});
}

Conversion reference_rounded(DType from, DType to, std::uint64_t bits, const Rounding& rounding,
                             std::int64_t index) {
  const Format& source = number_format(from);
  const Format& destination = number_format(to);
  if (from == to) return in_range(bits, true);

  const Number x = source.decode(bits);
  if (destination.kind == DTypeKind::boolean) return to_bool(x);
  return destination.is_float() ? to_float(x, destination, {rounding, index})
                                : to_integer(x, source, destination, {rounding, index});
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
  return from != to && actual <= format.mask() && format.decode(expected).kind == Kind::nan &&
         format.decode(actual).kind == Kind::nan;
}

}  // namespace crosscast::conformance
