#include "work/statistics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "crosscast/runtime.hpp"

namespace crosscast::formats {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int double_bias = 1023;

bool is_complex(const Array& array) { return array.dtype().kind() == DTypeKind::complex; }

/// Whether float64 could lose one of its values, or overflow with their squares.
bool is_wide(const Array& array) {
  return sdk::part_of(sdk::format_of(array.dtype().carrier().id())).bits == 64;
}

template <class Stored, class Real>
void widen_by(const Array& values, DType dtype, std::vector<Real>& reals) {
  const Array wide = values.to(dtype).reinterpret(dtype_of<Stored>);
  const auto numbers = wide.span<const Stored>();
  reals.assign(numbers.begin(), numbers.end());
}

template <class Real>
void widen(const Array& values, bool as_complex, std::vector<Real>& reals) {
  const DType carrier = values.dtype().carrier();
  if (as_complex) return widen_by<double>(values, complex128, reals);
  if (carrier == int64) return widen_by<std::int64_t>(values, int64, reals);
  carrier == uint64 ? widen_by<std::uint64_t>(values, uint64, reals)
                    : widen_by<double>(values, float64, reals);
}

/// Of a tile's finite pairs, with no branch.
template <class Real>
struct Sums {
  Real values = 0;
  Real errors = 0;
  Real largest = 0;
  Real largest_error = 0;
  std::int64_t zeros = 0;
  std::int64_t changed = 0;
  std::int64_t overflows = 0;
  std::int64_t became_zero = 0;

  void add(Real value, Real other, const Range& range) {
    const Real error = std::fabs(value - other);
    values += value * value;
    errors += error * error;
    largest = std::max(largest, std::fabs(value));
    largest_error = std::max(largest_error, error);
    const int differs = value != other;
    zeros += value == 0;
    changed += differs;
    overflows += differs & ((value < range.lowest) | (value > range.highest));
    became_zero += differs & (other == 0);
  }
};

}  // namespace

Range range_of(const Device& cpu, DType dtype, const Rounding& rounding) {
  // A stochastic rounding may take any value that is beyond the range away from it.
  const auto fits = [&](double value) {
    try {
      full(cpu, {}, value)
          .to(dtype, !rounding.is_stochastic() ? rounding
                     : value > 0               ? Rounding::up
                                               : Rounding::down);
      return true;
    } catch (const ConversionError&) {
      return false;
    }
  };
  // Magnitudes are in the order of their bits. Gives the last that `holds`, after the first, which
  // does.
  const auto last_that = [](double first, double end, const auto& holds) {
    auto good = std::bit_cast<std::int64_t>(first);
    for (auto bad = std::bit_cast<std::int64_t>(end); std::abs(bad - good) > 1;) {
      const std::int64_t middle = good + (bad - good) / 2;
      (holds(std::bit_cast<double>(middle)) ? good : bad) = middle;
    }
    return std::bit_cast<double>(good);
  };
  Range range{.takes_nan = fits(std::nan(""))};
  const auto fits_negated = [&](double value) { return fits(-value); };
  range.highest = last_that(fits(0) ? 0 : 1, infinity, fits);
  range.lowest = fits(0) ? -last_that(0, infinity, fits_negated) : last_that(1, 0, fits);
  if (dtype == bool_) range = {};
  return range;
}

Statistics::Statistics(std::int64_t position, const Array& values, const Array& others,
                       const Range& range, bool with_histogram) {
  is_wide(values) || is_wide(others)
      ? count<long double>(values, others, range, with_histogram, squares_[position])
      : count<double>(values, others, range, with_histogram, squares_[position]);
}

template <class Real>
void Statistics::count(const Array& values, const Array& others, const Range& range,
                       bool with_histogram, Squares& squares) {
  constexpr std::int64_t piece = 4096;
  const bool as_complex = is_complex(values) || is_complex(others);
  std::vector<std::int64_t> binades(with_histogram ? 2 * double_bias + 2 : 0);
  std::vector<Real> a;
  std::vector<Real> b;
  Sums<Real> sums;
  for (std::int64_t first = 0; first < values.size(); first += piece) {
    widen(values.slice(0, {first, first + piece}), as_complex, a);
    widen(others.slice(0, {first, first + piece}), as_complex, b);
    counts_.count += std::ssize(a);
    for (std::size_t k = 0; k < a.size(); ++k) {
      if (std::isfinite(a[k] - b[k])) [[likely]] {
        sums.add(a[k], b[k], range);
        continue;
      }
      if (std::isfinite(a[k])) sums.add(a[k], a[k], range);
      counts_.not_finite += std::isfinite(a[k]) ? 0 : 1;
      if (a[k] == b[k] || (std::isnan(a[k]) && std::isnan(b[k]))) continue;
      ++counts_.changed;
      counts_.overflows +=
          (std::isnan(a[k]) ? !range.takes_nan : a[k] < range.lowest || a[k] > range.highest) ? 1
                                                                                              : 0;
      counts_.largest_error = infinity;
    }
    for (std::size_t k = 0; with_histogram && k < a.size(); ++k)
      binades[std::bit_cast<std::uint64_t>(static_cast<double>(a[k])) << 1 >> 53] +=
          a[k] != 0 ? 1 : 0;
  }

  squares = {sums.values, sums.errors};
  counts_.largest = static_cast<double>(sums.largest);
  counts_.largest_error = std::max(counts_.largest_error, static_cast<double>(sums.largest_error));
  counts_.zeros = sums.zeros;
  counts_.changed += sums.changed;
  counts_.overflows += sums.overflows;
  counts_.became_zero = sums.became_zero;
  // The last is that of infinity and NaN.
  for (int field = 0; field + 1 < std::ssize(binades); ++field) {
    if (binades[field] > 0) binades_[field - double_bias] = binades[field];
  }
}

void Statistics::add(Statistics tile) {
  using detail::Measures;
  for (const auto field : {&Measures::count, &Measures::zeros, &Measures::not_finite,
                           &Measures::changed, &Measures::overflows, &Measures::became_zero})
    counts_.*field += tile.counts_.*field;
  for (const auto field : {&Measures::largest, &Measures::largest_error})
    counts_.*field = std::max(counts_.*field, tile.counts_.*field);
  for (const auto& [binade, count] : tile.binades_) binades_[binade] += count;
  squares_.merge(tile.squares_);
}

detail::Measures Statistics::measures() const {
  Squares total;
  for (const auto& [position, squares] : squares_) {
    total.values += squares.values;
    total.errors += squares.errors;
  }
  detail::Measures result = counts_;
  if (total.values > 0)
    result.rms = static_cast<double>(
        std::sqrt(total.values / static_cast<long double>(result.count - result.not_finite)));
  if (result.changed > 0) {
    const bool is_unbounded = total.values == 0 || std::isinf(result.largest_error);
    // However small it is, a change must not pass a tolerance of zero.
    result.error = is_unbounded
                       ? infinity
                       : std::max(static_cast<double>(std::sqrt(total.errors / total.values)),
                                  std::numeric_limits<double>::min());
  }
  if (binades_.empty()) return result;
  result.first_binade = binades_.begin()->first;
  result.histogram.resize(binades_.rbegin()->first - result.first_binade + 1);
  for (const auto& [binade, count] : binades_)
    result.histogram[binade - result.first_binade] = count;
  return result;
}

}  // namespace crosscast::formats
