// What the second example plugin adds. tests/package runs the conformance suite on all three.
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"

namespace xc = crosscast;
using xc::Mode;
using namespace xc::testing;

namespace {

xc::Runtime toy_runtime() {
  return xc::Runtime(xc::Config{.backends = {{{.name = "toy", .path = TOY_FIXED_PLUGIN}}}});
}

/// In steps of 2^-16.
std::int32_t fixed_of(xc::Scalar value, Mode mode) {
  const xc::Runtime runtime = toy_runtime();
  const xc::Array fixed = xc::full(runtime.cpu(), {1}, value).to(runtime.dtype("toy.fixed"), mode);
  return fixed.reinterpret(xc::int32).get<std::int32_t>({0});
}

}  // namespace

TEST_CASE("the toy's own entry wins, and other conversions are staged") {
  const xc::Array singles = xc::zeros(toy_runtime().device("toy"), {4}, xc::float32);
  CHECK_FALSE(xc::Plan(singles, xc::empty_like(singles, xc::float16)).is_staged());
  CHECK(xc::Plan(singles, xc::empty_like(singles, xc::bfloat16)).is_staged());
}

TEST_CASE("the toy's shared memory is the host's and the device's") {
  const xc::Device toy = toy_runtime().device("toy");
  const xc::Array shared = xc::empty(toy, {2}, xc::float32, "toy.shared");
  static_cast<float*>(shared.mutable_data())[1] = 1.5F;
  const xc::Array halves = xc::empty(toy, {2}, xc::float16);
  xc::copy(shared, halves, {.allow_staging = false});
  CHECK(halves.get<float>({1}) == 1.5F);
}

TEST_CASE("toy.fixed converts to and from every dtype in every mode, on the host and the device") {
  const xc::Runtime runtime = toy_runtime();
  const xc::DType fixed = runtime.dtype("toy.fixed");
  for (const xc::Device& device : {runtime.cpu(), runtime.device("toy")}) {
    for (const xc::DType dtype : xc::builtin_dtypes) {
      for (const Mode mode : {Mode::exact, Mode::checked, Mode::saturate, Mode::unchecked}) {
        CAPTURE(device, dtype, mode);
        const xc::Array there = xc::from_values(device, {1, 0}, dtype).to(fixed, mode);
        CHECK(there.reinterpret(xc::int32).to_vector<int>() == std::vector({65536, 0}));
        CHECK(there.to(dtype, mode).to_vector<int>() == std::vector({1, 0}));
      }
    }
  }
}

TEST_CASE("toy.fixed follows the rules of each mode") {
  using Limits = std::numeric_limits<std::int32_t>;
  CHECK(fixed_of(0x1.8p-16, Mode::checked) == 2);
  CHECK(fixed_of(-0x2.8p-16, Mode::checked) == -2);
  CHECK(fixed_of(0x2.80001p-16, Mode::checked) == 3);
  CHECK(fixed_of(-32768, Mode::exact) == Limits::min());
  CHECK_THROWS_AS(fixed_of(0x1p-17, Mode::exact), xc::ConversionError);
  CHECK_THROWS_WITH(fixed_of(32768, Mode::checked), contains("-32768 to 32767.99998"));
  CHECK_THROWS_AS(fixed_of(std::nan(""), Mode::checked), xc::ConversionError);
  CHECK(fixed_of(std::numeric_limits<std::uint64_t>::max(), Mode::saturate) == Limits::max());
  CHECK(fixed_of(-1e300, Mode::unchecked) == Limits::min());
  CHECK(fixed_of(std::nan(""), Mode::saturate) == 0);

  const xc::Runtime runtime = toy_runtime();
  const xc::Array large = xc::from_values(runtime.cpu(), {300.75}, runtime.dtype("toy.fixed"));
  CHECK(large.to(xc::int16).get<int>({0}) == 300);
  CHECK(large.to(xc::uint8, Mode::saturate).get<int>({0}) == 255);
  CHECK_THROWS_AS(large.to(xc::uint8), xc::ConversionError);
  CHECK_THROWS_AS(large.to(xc::bfloat16, Mode::exact), xc::ConversionError);
}
