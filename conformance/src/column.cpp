#include "column.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ios>

#include "bits.hpp"
#include "buffer.hpp"
#include "case.hpp"
#include "crosscast/conformance/reference.hpp"
#include "crosscast/creation.hpp"
#include "number_format.hpp"

namespace crosscast::conformance {
namespace {

std::uint64_t random_integer(const Format& format, Random& random) {
  if (format.dtype == bool_) return random.below(2);
  if (random.one_in(8)) return (format.largest + random.between(0, 1)) & format.mask();
  const std::uint64_t magnitude = random.bits() >> random.between(64 - format.width, 63);
  return format.encode(random.one_in(3), random.one_in(12) ? 0 : magnitude);
}

std::uint64_t random_float(const Format& format, Random& random) {
  const bool negative = random.one_in(2);
  if (random.one_in(16)) {
    return format.encode(negative,
                         random.pick<std::uint64_t>(
                             {0, 1, format.largest, format.overflow_code(), format.nan_code()}));
  }
  const std::uint64_t exponent = format.bias + random.between(-4, 5);
  const std::uint64_t fraction = random.bits() >> (64 - format.fraction_bits);
  return format.encode(negative, exponent << format.fraction_bits | fraction);
}

}  // namespace

Real real_of(DType dtype, std::uint64_t bits) {
  if (dtype == float64) return std::bit_cast<double>(bits);
  if (dtype == float32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const Format& format = number_format(dtype);
  if (format.is_float()) {
    return real_of(float32, reference_conversion(dtype, float32, bits).unchecked);
  }
  if (dtype == bool_) return bits != 0 ? 1 : 0;
  if (bits <= format.largest) return static_cast<Real>(bits);
  return -static_cast<Real>(format.encode(true, bits));
}

std::uint64_t bits_of(DType dtype, Real value) {
  if (dtype == float64) return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  if (dtype == float32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  const Format& format = number_format(dtype);
  if (format.is_float()) {
    return reference_conversion(float64, dtype, bits_of(float64, value)).unchecked;
  }
  return format.encode(value < 0, static_cast<std::uint64_t>(std::fabs(value)));
}

bool is_subnormal(DType dtype, Real value) {
  const Format& format = number_format(dtype);
  return format.is_float() && value != 0 && std::isfinite(value) &&
         std::ilogb(value) < 1 - format.bias;
}

Real ulp_of(DType dtype, Real value) {
  const Format& format = number_format(dtype);
  const int exponent = std::clamp(std::ilogb(value), 1 - format.bias, format.bias);
  return std::ldexp(Real{1}, exponent - format.fraction_bits);
}

Array to_array(const Device& device, DType dtype, const Column& column, int lanes) {
  const std::int64_t count = std::ssize(column);
  const Array array = empty(device, {count}, dtype);
  if (count > 0) {
    const std::int64_t size = dtype.size();
    Image image(count * size);
    for (std::int64_t at = 0; at < count; ++at) image.store(at * size, size, column[at]);
    upload(image, array.reinterpret(uint8));
  }
  return lanes == 1 ? array : array.reshape({count / lanes, lanes}).as_vectors();
}

Column to_column(const Array& array) {
  const Array lanes = array.as_lanes();
  Column column(lanes.size());
  if (column.empty()) return column;
  const Array dense = lanes.is_contiguous() ? lanes : lanes.clone();
  const Image image = download(dense.reshape({-1}).reinterpret(uint8));
  const std::int64_t size = lanes.dtype().size();
  for (std::int64_t at = 0; at < std::ssize(column); ++at)
    column[at] = low_word(image.load(at * size, size));
  return column;
}

Column random_column(DType dtype, std::int64_t count, Random& random) {
  const Format& format = number_format(dtype);
  Column column(count);
  for (std::uint64_t& bits : column) {
    bits = format.is_float() ? random_float(format, random) : random_integer(format, random);
  }
  return column;
}

Column random_column(DType dtype, std::int64_t count, Random& random, int low, int high) {
  Column choices;
  for (int value = low; value <= high; ++value) choices.push_back(bits_of(dtype, value));
  Column column(count);
  for (std::uint64_t& bits : column) bits = random.pick(choices);
  return column;
}

void expect_column(const Array& actual, DType dtype, const Column& expected,
                   const std::string& subject) {
  const Column column = to_column(actual);
  if (actual.dtype().lane_dtype() != dtype || column.size() != expected.size()) {
    fail(subject, " has ", column.size(), " values of ", actual.dtype().lane_dtype(), ", not ",
         expected.size(), " of ", dtype);
  }
  for (std::size_t at = 0; at < column.size(); ++at) {
    if (column[at] == expected[at]) continue;
    if (std::isnan(real_of(dtype, column[at])) && std::isnan(real_of(dtype, expected[at])))
      continue;
    fail("value ", at, " of the ", column.size(), " in ", subject, " is ",
         describe_bits(dtype, column[at]), ", not ", describe_bits(dtype, expected[at]));
  }
}

}  // namespace crosscast::conformance
