#include "crosscast/conformance/value_sets.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "number_format.hpp"
#include "random.hpp"

namespace crosscast::conformance {
namespace {

constexpr std::uint64_t bit(std::int64_t position) { return std::uint64_t{1} << position; }

/// Gathers values of one source dtype. Each is taken with both signs, where the dtype has it.
class Collector {
 public:
  explicit Collector(const Format& format) : format_(format) {}

  const Format& format() const { return format_; }

  void add_code(std::uint64_t code) {
    for (const bool negative : {false, true}) {
      const std::uint64_t last = format_.is_float() && format_.nan != Format::Nan::none
                                     ? format_.nan_code()
                                     : format_.limit(negative);
      if (code <= last) values_.push_back(format_.encode(negative, code));
    }
  }

  /// The last value that is not above `x`, and those `distance` codes to either side of it.
  void add_around(Magnitude x, std::uint64_t distance = 1) {
    const std::uint64_t code = format_.floor_code(x);
    add_code(code - distance);
    add_code(code);
    add_code(code + distance);
  }

  void add_bits(std::uint64_t bits) { values_.push_back(bits & format_.mask()); }

  std::vector<std::uint64_t> sorted() && {
    std::sort(values_.begin(), values_.end());
    values_.erase(std::unique(values_.begin(), values_.end()), values_.end());
    return std::move(values_);
  }

 private:
  Format format_;
  std::vector<std::uint64_t> values_;
};

void add_boundaries(Collector& values, const Format& to) {
  const Format& from = values.format();
  values.add_around(Magnitude(0));
  values.add_around(Magnitude(1));
  values.add_around(from.magnitude(from.largest));
  values.add_around(to.magnitude(to.largest));
  if (from.is_float() && from.nan != Format::Nan::none) {
    values.add_code(from.overflow_code() + 1);  // The signalling NaN that is nearest to infinity.
    values.add_code(from.nan_code());
  }
  if (to.is_float()) {
    values.add_around(to.magnitude(0));
    values.add_around(to.tie_above(0));
    values.add_around(to.magnitude(1));
    values.add_around(to.magnitude(bit(to.fraction_bits)));       // The smallest normal value.
    values.add_around(Magnitude(bit(to.fraction_bits + 1) + 1));  // The first integer it lacks.
    values.add_around(to.tie_above(to.largest));
    values.add_around(
        to.magnitude(to.largest + 1));  // Rounding toward zero overflows from here on.
  } else {
    values.add_around(Magnitude(1, to.width - 1));
    values.add_around(Magnitude(bit(to.width - 1) + 1));
    values.add_around(Magnitude(1, to.width));
  }
}

/// The powers of two that a format's nonzero magnitudes span.
struct Exponents {
  int lowest;
  int highest;
};

Exponents exponents_of(const Format& format) {
  if (!format.is_float()) return {0, format.width};
  return {1 - format.bias - format.fraction_bits, format.bias + 1};
}

void add_powers_of_two(Collector& values) {
  const auto [lowest, highest] = exponents_of(values.format());
  for (int exponent = lowest; exponent <= highest; ++exponent) {
    values.add_around(Magnitude(1, exponent));
  }
}

/// A conversion that drops the low bits of a payload can turn a NaN into infinity.
void add_nan_payloads(Collector& values) {
  const Format& from = values.format();
  for (int position = 0; position < from.fraction_bits; ++position) {
    values.add_code(from.overflow_code() + bit(position));
    values.add_code(from.nan_code() - bit(position));
  }
}

/// A value that is off a tie by one low bit lands on the tie if it is first rounded to a third
/// type, or if that bit is overlooked, and then goes the wrong way.
void add_double_rounding_traps(Collector& values, Magnitude tie) {
  for (int position = 0; position < values.format().width - 1; ++position) {
    values.add_around(tie, bit(position));
  }
}

void add_ties(Collector& values, const Format& to, Depth depth, Random& random) {
  const std::uint64_t per_exponent = bit(to.fraction_bits);
  const bool takes_every_tie = to.width <= (depth == Depth::thorough ? 16 : 8);
  if (takes_every_tie) {
    for (std::uint64_t code = 0; code <= to.largest; ++code) values.add_around(to.tie_above(code));
  } else {
    for (std::uint64_t first = 0; first <= to.largest; first += per_exponent) {
      const std::uint64_t last = first + per_exponent - 1;
      for (const auto code : {first, first + 1, first + random.bits() % per_exponent, last}) {
        values.add_around(to.tie_above(code));
      }
    }
  }

  // Ties go down from an even code and up from an odd one, so each place needs one of each.
  for (const Magnitude place : {Magnitude(0), Magnitude(1), Magnitude(1, 30), Magnitude(1, 62)}) {
    const std::uint64_t code = std::min(to.floor_code(place), to.largest - 1);
    add_double_rounding_traps(values, to.tie_above(code));
    add_double_rounding_traps(values, to.tie_above(code + 1));
  }
}

/// Whole numbers and halves, where truncating differs from every way of rounding.
void add_halves(Collector& values) {
  for (std::uint64_t halves = 1; halves <= 520; ++halves) values.add_around(Magnitude(halves, -1));
}

/// Random bits mostly overflow or vanish, so as many values again lie in the destination's range,
/// with any number of digits.
void add_random_values(Collector& values, const Format& to, int count, Random& random) {
  const Exponents source = exponents_of(values.format());
  const Exponents destination = exponents_of(to);
  for (int made = 0; made < count; ++made) {
    values.add_bits(random.bits());
    const auto digits = static_cast<int>(random.between(1, 64));
    const auto exponent =
        static_cast<int>(random.between(std::max(source.lowest, destination.lowest - 2),
                                        std::min(source.highest, destination.highest)));
    const Magnitude x(random.bits() >> (64 - digits), exponent + 1 - digits);
    values.add_code(values.format().floor_code(x));
  }
}

}  // namespace

std::vector<std::uint64_t> boundary_values(DType from, DType to) {
  Collector values(number_format(from));
  add_boundaries(values, number_format(to));
  return std::move(values).sorted();
}

std::vector<std::uint64_t> source_values(DType from, DType to, Depth depth, std::uint64_t seed) {
  const Format& source = number_format(from);
  const Format& destination = number_format(to);
  if (source.width <= 16) {
    std::vector<std::uint64_t> every_value(bit(8 * from.size()));
    std::iota(every_value.begin(), every_value.end(), 0);
    return every_value;
  }

  Random random(seed, to.name());
  Collector values(source);
  add_boundaries(values, destination);
  add_powers_of_two(values);
  add_nan_payloads(values);
  if (destination.is_float()) {
    add_ties(values, destination, depth, random);
  } else {
    add_halves(values);
  }
  add_random_values(values, destination, depth == Depth::thorough ? 20'000 : 2'000, random);
  return std::move(values).sorted();
}

}  // namespace crosscast::conformance
