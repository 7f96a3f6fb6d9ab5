// "algorithm/sequence/...": ranges and random values.

#include "crosscast/sequences.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "cases/groups.hpp"
#include "evaluation.hpp"
#include "number_format.hpp"
#include "placed_array.hpp"

namespace crosscast::conformance {
namespace {

/// Threefry-2x32-20. The first word of the counter, the key and the result is the low half.
constexpr std::uint64_t threefry(std::uint64_t counter, std::uint64_t key) {
  constexpr std::array rotations{13, 15, 26, 6, 17, 29, 16, 24};
  std::array<std::uint32_t, 3> keys{static_cast<std::uint32_t>(key),
                                    static_cast<std::uint32_t>(key >> 32)};
  keys[2] = keys[0] ^ keys[1] ^ 0x1BD1'1BDA;
  std::uint32_t first = static_cast<std::uint32_t>(counter) + keys[0];
  std::uint32_t second = static_cast<std::uint32_t>(counter >> 32) + keys[1];
  for (std::uint32_t round = 0; round < 20; ++round) {
    first += second;
    second = std::rotl(second, rotations[round % 8]) ^ first;
    if (round % 4 != 3) continue;
    const std::uint32_t injection = round / 4 + 1;
    first += keys[injection % 3];
    second += keys[(injection + 1) % 3] + injection;
  }
  return std::uint64_t{second} << 32 | first;
}

// The known answers of Random123.
static_assert(threefry(0, 0) == 0x99BA'4EFE'6B20'0159);
static_assert(threefry(UINT64_MAX, UINT64_MAX) == 0xBB00'2BE7'1CB9'96FC);
static_assert(threefry(0x85A3'08D3'243F'6A88, 0x0370'7344'1319'8A2E) == 0x483D'F7A0'C492'3A9C);

/// The top bits, as many as the dtype has digits.
Real fraction_of(std::uint64_t bits, DType dtype) {
  const int digits = number_format(dtype).fraction_bits + 1;
  return std::ldexp(static_cast<Real>(bits >> (64 - digits)), -digits);
}

/// Into a transposed array, since a value belongs to its position and not to its place in memory.
template <class Make, class Reference>
void check_draws(Context& context, DType dtype, Real tolerance, const Make& make,
                 const Reference& reference) {
  for (const std::uint64_t seed : {std::uint64_t{0}, context.random.bits()}) {
    const Array result = empty(context.device, {211, 97}, dtype).transpose();
    plan(context, {{result, make(context.device, result.shape(), seed, dtype)}}).run();
    ExpectedArray expected{dtype, {211, 97}, {}, tolerance};
    for (std::int64_t at = 0; at < result.size(); ++at) {
      expected.numbers.push_back(reference(at % 97 * 211 + at / 97, seed));
    }
    expect_numbers(result.transpose(), expected, text("the transposed draws with the seed ", seed));
  }
}

void uniform(Context& context, DType dtype) {
  check_draws(context, dtype, 0, random_uniform, [=](std::uint64_t position, std::uint64_t seed) {
    return fraction_of(threefry(position, seed), dtype);
  });
}

/// By the Box-Muller transform. A float64 has a second draw for its angle.
void normal(Context& context, DType dtype) {
  check_draws(context, dtype, 64 * ulp_of(dtype, 1), random_normal,
              [=](std::uint64_t position, std::uint64_t seed) {
                const std::uint64_t bits = threefry(position, seed);
                const std::uint64_t more = dtype == float64
                                               ? threefry(position | std::uint64_t{1} << 63, seed)
                                               : bits << 32;
                return std::sqrt(-2 * std::log(1 - fraction_of(bits, dtype))) *
                       std::cos(2 * std::numbers::pi_v<Real> * fraction_of(more, dtype));
              });
}

ExpectedArray progression(DType dtype, Real start, Real step, std::int64_t count) {
  ExpectedArray expected{dtype, {count}};
  for (std::int64_t k = 0; k < count; ++k)
    expected.numbers.push_back(start + step * static_cast<Real>(k));
  return expected;
}

/// Every value is exact, and the integers are more than a float64 holds.
void ranges(Context& context) {
  const Device& device = context.device;
  constexpr std::int64_t large = (std::int64_t{1} << 60) + 1;
  constexpr std::int64_t count = 20'001;
  const std::vector<Array> found =
      compute_all(context, {arange(device, large, large - 3 * count + 1, -3),
                            arange(device, -1.0, 4999.1, 0.25), linspace(device, 5, 10'005, count),
                            linspace(device, 0, -count, count, /*endpoint=*/false, float32)});
  expect_numbers(found[0], progression(int64, large, -3, count), "a range of integers");
  expect_numbers(found[1], progression(float64, -1, 0.25, count), "a range of floats");
  expect_numbers(found[2], progression(float64, 5, 0.5, count), "a linspace");
  expect_numbers(found[3], progression(float32, 0, -1, count), "a linspace without its end");
}

}  // namespace

void add_sequence_cases(Cases& cases, Depth depth) {
  Cases own{{"ranges", ranges}};
  std::vector<DType> dtypes{float32};
  if (depth != Depth::quick)
    dtypes.insert(dtypes.end(), {float64, float16, bfloat16, float8_e4m3fn, float8_e5m2});
  for (const DType dtype : dtypes) {
    own.push_back({text("uniform/", dtype), [=](Context& context) { uniform(context, dtype); }});
    if (dtype.size() < 4) continue;
    own.push_back({text("normal/", dtype), [=](Context& context) { normal(context, dtype); }});
  }
  for (const auto& [name, run] : own) cases.push_back({"algorithm/sequence/" + name, run});
}

}  // namespace crosscast::conformance
