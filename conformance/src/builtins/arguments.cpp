#include "builtins/arguments.hpp"

#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "number_format.hpp"

namespace crosscast::conformance {
namespace {

constexpr Real infinity = std::numeric_limits<Real>::infinity();
constexpr Real not_a_number = std::numeric_limits<Real>::quiet_NaN();

std::vector<Real> with_both_signs(std::initializer_list<Real> magnitudes) {
  std::vector<Real> values;
  for (const Real magnitude : magnitudes) values.insert(values.end(), {magnitude, -magnitude});
  return values;
}

/// Adds rows to the first four columns.
class Rows {
 public:
  Rows(DType element, int effort, Random& random)
      : format_(number_format(element)), effort_(effort), random_(random) {}

  Arguments finish(int lanes) && {
    if (format_.is_float()) {
      add_special_floats();
      add_signalling_nans();
      add_every_binade();
      add_landmarks();
      add_vectors_of_every_scale();
    } else {
      add_integers();
    }

    const auto count = std::ssize(columns_[0]) / lanes * lanes;
    for (std::size_t number = 0; number < columns_.size(); ++number) {
      const DType dtype = dtype_of_letter(argument_letters[number], format_.dtype);
      if (columns_[number].empty()) columns_[number] = random_column(dtype, count, random_);
      columns_[number].resize(count);
    }
    return std::move(columns_);
  }

 private:
  void add(Real x, Real y, Real z, Real n) {
    int number = 0;
    for (const Real value : {x, y, z}) columns_[number++].push_back(bits_of(format_.dtype, value));
    columns_[number].push_back(bits_of(int32, n));
  }

  /// With partners that make the most of it, for one function or another.
  void add(Real x) {
    x = rounded(x);
    const Real y = rounded(
        random_.pick<Real>({in_binade(random_.between(lowest_binade(), format_.bias)),
                            x * uniform(4), uniform(10), x + x * uniform(0x1p-20L),
                            std::rint(uniform(20)) / 2, uniform(130) / std::log2(std::fabs(x))}));
    const Real z = random_.pick<Real>(
        {-x * y, std::fabs(uniform(1)), x + (y - x) * uniform(2), y + std::fabs(y * uniform(1))});
    add(x, y, z, std::rint(uniform(random_.pick<Real>({4, 12, 40, 2.5L * format_.bias}))));
  }

  Real rounded(Real value) const { return real_of(format_.dtype, bits_of(format_.dtype, value)); }
  Real largest() const { return real_of(format_.dtype, format_.largest); }
  int lowest_binade() const { return 1 - format_.bias - format_.fraction_bits; }

  /// Between -limit and limit.
  Real uniform(Real limit) { return (static_cast<Real>(random_.bits()) * 0x1p-63L - 1) * limit; }
  Real in_binade(std::int64_t exponent) {
    const Real fraction = uniform(1);
    return std::ldexp(fraction + std::copysign(Real{1}, fraction), static_cast<int>(exponent));
  }
  /// Off by anything from nothing to a few percent.
  Real near(Real value) {
    return value + value * in_binade(-random_.between(5, format_.fraction_bits + 4));
  }

  void add_special_floats() {
    const Real epsilon = ulp_of(format_.dtype, 1);
    const Real tiniest = ulp_of(format_.dtype, 0);
    const Real normal = tiniest / epsilon;
    const Real whole = 1 / epsilon;  // From here on there are no fractions.
    const std::vector<Real> values = with_both_signs({0,
                                                      tiniest,
                                                      normal - tiniest,
                                                      normal,
                                                      1e-10L,
                                                      0.25,
                                                      0.5 - epsilon / 4,
                                                      0.5,
                                                      1 - epsilon / 2,
                                                      1,
                                                      1 + epsilon,
                                                      1.5,
                                                      2,
                                                      2.5,
                                                      3,
                                                      4,
                                                      10,
                                                      89,
                                                      255,
                                                      whole - 0.5L,
                                                      whole + 1,
                                                      2 * whole,
                                                      1e30L,
                                                      1e38L,
                                                      3e38L,
                                                      largest(),
                                                      infinity,
                                                      not_a_number});
    std::vector<Real> exponents = with_both_signs(
        {1, 2, 3, 4, 5, 23, 127, 128, 149, 150, 277, 1023, 1074, 2098, 0x1p24L + 1, 0x1p31L - 1});
    exponents.insert(exponents.end(), {0, -0x1p31L});
    for (const Real x : values) {
      for (std::size_t k = 0; k < values.size(); ++k) {
        add(x, values[k], random_.pick(values), exponents[k % exponents.size()]);
      }
    }
    add_triples(with_both_signs({0, 1, largest(), infinity, not_a_number}));
  }

  /// Beside these partners, some functions have a result whatever their other argument is.
  void add_signalling_nans() {
    // A Real cannot carry one, so it takes the place of a quiet NaN as bits.
    const std::uint64_t signalling = bits_of(format_.dtype, infinity) | 1;
    for (const Real partner : with_both_signs({0, 1, infinity})) {
      add(not_a_number, partner, 1, 0);
      columns_[0].back() = signalling;
      add(partner, not_a_number, 1, 1);
      columns_[1].back() = signalling;
    }
  }

  void add_triples(const std::vector<Real>& values) {
    for (const Real x : values) {
      for (const Real y : values) {
        for (const Real z : values) add(x, y, z, 0);
      }
    }
  }

  void add_every_binade() {
    const int repeats = format_.dtype == float32 ? 6 * effort_ : effort_;
    for (int exponent = lowest_binade(); exponent <= format_.bias; ++exponent) {
      for (int made = 0; made < repeats; ++made) add(in_binade(exponent));
    }
  }

  void add_landmarks() {
    std::vector<Real> thresholds{1, 2, format_.dtype == float32 ? 35.04L : 171.62L};  // Of tgamma.
    for (const Real limit : {largest(), 2 * largest(), ulp_of(format_.dtype, 0)}) {
      thresholds.insert(thresholds.end(),
                        {std::log(limit), std::log2(limit), std::log10(limit), std::sqrt(limit),
                         std::sqrt(std::fabs(std::log(limit)))});
    }
    for (int made = 0; made < 250 * effort_; ++made) {
      for (const Real limit : {1, 4, 40, 200, 1100}) add(uniform(limit));
      add(near(std::copysign(random_.pick(thresholds), uniform(1))));
      add(near(std::copysign(Real{1}, uniform(1))));
      add(near(std::rint(uniform(90)) / 2));
      add(std::rint(in_binade(random_.below(format_.fraction_bits + 2))) / 2);
      add(std::rint(in_binade(random_.below(30))) * std::numbers::pi_v<Real> / 2);
    }
  }

  /// Neighbouring rows become the lanes of a vector, whose length must survive at any scale.
  void add_vectors_of_every_scale() {
    const int step = format_.bias / 16;
    for (int exponent = format_.bias; exponent >= lowest_binade(); exponent -= step) {
      const Real scale = std::ldexp(Real{1}, exponent);
      for (int made = 0; made < 12; ++made) add(uniform(scale), uniform(scale), uniform(1), 1);
    }
    const std::vector<Real> lanes = with_both_signs({0, 0, 1, 3, 4, infinity, not_a_number});
    for (int made = 0; made < 400; ++made) add(random_.pick(lanes), random_.pick(lanes), 0, 1);
  }

  void add_integers() {
    const DType dtype = format_.dtype;
    if (dtype == bool_) return add_triples({0, 1});

    const Real width = format_.width;
    const Real half = std::ldexp(Real{1}, format_.width / 2);
    add_triples({0, 1, 2, -1, -2, width - 1, width, width + 1, half - 1, half, -half, largest() - 1,
                 largest(), half * half / 2, half * half / 2 + 1, 0x1p23L - 1, -0x1p23L});
    const std::int64_t count = 3000 * std::int64_t{effort_};
    for (int number = 0; number < 3; ++number) {
      Column& column = columns_[number];
      const bool has_every_pair = format_.width == 8 && effort_ > 1;
      for (std::uint64_t pair = 0; has_every_pair && pair < 0x1'0000; ++pair) {
        column.push_back((number < 2 ? pair >> 8 * number : random_.bits()) & 0xFF);
      }
      for (const std::uint64_t bits : random_column(dtype, count, random_)) column.push_back(bits);
    }
  }

  const Format& format_;
  int effort_;
  Random& random_;
  Arguments columns_;
};

}  // namespace

int column_of(const sdk::Operation& operation, int parameter) {
  const char letter = operation.parameters[parameter];
  if (letter == 'T' || letter == 'V' || letter == 'P') return parameter;
  return static_cast<int>(argument_letters.find(letter == 'M' ? 'U' : letter));
}

Arguments make_arguments(DType element, int lanes, Depth depth, Random& random) {
  // Short vectors are there for their lanes, and scalars for their values.
  const int standard = lanes == 1 ? 2 : 1;
  const int effort = depth == Depth::quick ? 1 : standard * (depth == Depth::thorough ? 20 : 1);
  return Rows(element, effort, random).finish(lanes);
}

}  // namespace crosscast::conformance
