// Every float32 value into every narrower dtype, on the CPU. It takes some minutes.
//
// The reference is too slow to ask 2^32 times. But along the values of one sign, each result covers
// one unbroken run: so if the reference agrees at both ends of a run, it agrees in between.
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

#include "crosscast/conformance/reference.hpp"
#include "crosscast/crosscast.hpp"
#include "support/catch.hpp"

namespace xc = crosscast;

namespace {

constexpr std::int64_t block_size = 1 << 22;

bool is_right(xc::DType to, xc::Mode mode, std::uint32_t source, std::uint32_t actual) {
  const auto expected = xc::conformance::reference_conversion(xc::float32, to, source).in(mode);
  return expected && xc::conformance::is_acceptable(xc::float32, to, *expected, actual);
}

void sweep_block(const xc::Runtime& runtime, const std::vector<std::uint32_t>& sources,
                 xc::DType to, xc::Mode mode) {
  const xc::Array values = runtime.wrap(sources).reinterpret(xc::float32);
  const xc::DType bits(xc::sdk::integer_dtype(static_cast<int>(to.size()), /*is_signed=*/false));
  const xc::Array results = values.to(to, mode).reinterpret(bits).to(xc::uint32);
  const auto* actual = static_cast<const std::uint32_t*>(results.data());
  for (std::int64_t k = 0; k < block_size; ++k) {
    const bool is_end =
        k == 0 || k + 1 == block_size || actual[k] != actual[k - 1] || actual[k] != actual[k + 1];
    // Infinity and the first NaN are neighbours, and may give one result for two reasons.
    if ((is_end || k == 1) && !is_right(to, mode, sources[k], actual[k])) {
      FAIL("the bits " << sources[k] << " became " << actual[k] << " as " << to << ", " << mode);
    }
  }

  // `checked` gives the same where it can, and else names the first value that it cannot take.
  const auto fits = [&](std::int64_t k) {
    return xc::conformance::reference_conversion(xc::float32, to, sources[k]).checked.has_value();
  };
  if (mode != xc::Mode::saturate) return;
  try {
    const xc::Array checked = values.to(to).reinterpret(bits).to(xc::uint32);
    REQUIRE((fits(0) && fits(block_size - 1)));
    REQUIRE(std::memcmp(checked.data(), actual, checked.size_bytes()) == 0);
  } catch (const xc::ConversionError& error) {
    const std::int64_t first = error.index()[0];
    REQUIRE((!fits(first) && (first == 0 || fits(first - 1))));
  }
}

}  // namespace

TEST_CASE("all 2^32 float32 values convert to each narrower dtype", "[.][sweep]") {
  const xc::Runtime runtime;
  std::vector<std::uint32_t> sources(block_size);
  for (std::int64_t first = 0; first < std::int64_t{1} << 32; first += block_size) {
    std::iota(sources.begin(), sources.end(), static_cast<std::uint32_t>(first));
    for (const xc::DType to : xc::builtin_dtypes) {
      if (to.size() >= 4) continue;
      for (const xc::Mode mode : {xc::Mode::saturate, xc::Mode::unchecked})
        sweep_block(runtime, sources, to, mode);
    }
  }
}
