// Elements as bits and as numbers, and their way to and from the device under test.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "crosscast/array.hpp"
#include "crosscast/device.hpp"
#include "random.hpp"

namespace crosscast::conformance {

/// It holds every value of every dtype, and has digits to spare beyond float64.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);

Real real_of(DType dtype, std::uint64_t bits);
/// A float is rounded to nearest. An integer must be whole, and wraps.
std::uint64_t bits_of(DType dtype, Real value);

bool is_subnormal(DType dtype, Real value);
/// The distance between the two values of a float dtype that lie around `value`.
Real ulp_of(DType dtype, Real value);

/// The bits of elements in row-major order, and within a short vector lane by lane.
using Column = std::vector<std::uint64_t>;

/// With one axis.
Array to_array(const Device& device, DType dtype, const Column& column, int lanes = 1);
Column to_column(const Array& array);

/// Values that arithmetic keeps apart: integers of any length, floats of moderate size, and among
/// them some limits, zeros, infinities and quiet NaNs.
Column random_column(DType dtype, std::int64_t count, Random& random);
/// Whole numbers from `low` to `high`.
Column random_column(DType dtype, std::int64_t count, Random& random, int low, int high);

/// Throws Failure unless they have the same bits, where one NaN is as good as another.
void expect_column(const Array& actual, DType dtype, const Column& expected,
                   const std::string& subject);

}  // namespace crosscast::conformance
