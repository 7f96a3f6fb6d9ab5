// The float32 functions that CUDA gets in place of those that compute in double. The host's library
// stands in for CUDA's primitives. It is a program of its own, since its dialect is not the host's.
#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <cstdint>
#include <limits>
#include <mutex>
#include <numbers>
#include <string_view>
#include <utility>

#include "support/catch.hpp"
#include "threads/workers.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
#define __CUDA_ARCH__ 900
#include "crosscast/sdk/dialect.hpp"

namespace {

namespace math = crosscast::dialect::float_math;
namespace threads = crosscast::threads;
using std::numbers::pi;

/// Infinite if the two differ in sign, or in being finite.
double ulps_between(float actual, double exact) {
  const auto rounded = static_cast<float>(exact);
  if (std::isnan(exact) && std::isnan(actual)) return 0;
  if (std::signbit(actual) != std::signbit(exact)) return std::numeric_limits<double>::infinity();
  if (!std::isfinite(rounded) || !std::isfinite(actual)) {
    return actual == rounded ? 0 : std::numeric_limits<double>::infinity();
  }
  return std::ldexp(std::abs(actual - exact), 23 - std::max(std::ilogb(exact), -126));
}

template <class Actual, class Exact>
void check_bound(std::string_view name, double bound, std::uint64_t step, const Actual& actual,
                 const Exact& exact) {
  std::mutex mutex;
  std::pair<double, float> worst;
  const auto check_range = [&](std::int64_t begin, std::int64_t end) {
    std::pair<double, float> found;
    for (std::int64_t k = begin; k < end; ++k) {
      const auto x = std::bit_cast<float>(static_cast<std::uint32_t>(k * step));
      const double error = ulps_between(actual(x), exact(double{x}));
      if (error > found.first) found = {error, x};
    }
    const std::scoped_lock lock(mutex);
    if (found.first > worst.first) worst = found;
  };
  const auto count = static_cast<std::int64_t>(UINT32_MAX / step + 1);
  threads::Workers().parallel_for(count, 1 << 16, threads::Partition::balanced, check_range);
  const auto [ulps, worst_at] = worst;
  CAPTURE(name, worst_at);
  CHECK(ulps <= bound);
}

#define CHECK_BOUND(name, bound, step, exact) \
  check_bound(                                \
      #name, bound, step, [](float x) { return math::name(x); }, [](double x) { return exact; })

void check_functions(std::uint64_t step) {
  CHECK_BOUND(sin, 2, step, std::sin(x));
  CHECK_BOUND(cos, 2, step, std::cos(x));
  CHECK_BOUND(tan, 4, step, std::tan(x));
  CHECK_BOUND(sinpi, 4, step, math::sinpi(x));
  CHECK_BOUND(cospi, 4, step, math::cospi(x));
  CHECK_BOUND(tanpi, 6, step, math::tanpi(x));
  // The rest leave room for CUDA's primitives, which may be an ULP or two worse than the host's.
  CHECK_BOUND(acosh, 3, step, std::acosh(x));
  CHECK_BOUND(acospi, 2.5, step, std::acos(x) / pi);
  CHECK_BOUND(asinpi, 2.5, step, std::asin(x) / pi);
  CHECK_BOUND(atanpi, 2.5, step, std::atan(x) / pi);
}

}  // namespace

TEST_CASE("a sample of floats is within each function's bound") {
  check_functions(8191);
  check_functions(1 << 23);  // The zeros, the powers of two and the infinities.
}

TEST_CASE("every float is within each function's bound", "[.][sweep]") { check_functions(1); }

TEST_CASE("the float that is nearest to a multiple of a right angle keeps its digits") {
  constexpr float angle = 0x1.f37c8ap95F;
  CHECK(ulps_between(math::cos(angle), std::cos(double{angle})) < 1);
}

TEST_CASE("powers and roots take every int") {
  const int n = GENERATE(1, -1, 2, 3, -7, 100, 16'777'217, -99'999'999, INT_MAX, INT_MIN);
  CAPTURE(n);
  check_bound(
      "rootn", 4, 65'521, [n](float x) { return math::rootn(x, n); },
      [n](double x) { return math::rootn(x, n); });
  for (const float x : {1 + 0x1p-23F, -1 + 0x1p-24F, -1.F, -0.F, 0.75F, -3.F}) {
    CAPTURE(x);
    CHECK(ulps_between(math::pown(x, n), std::pow(double{x}, n)) <= 4);
  }
}
