// How a chosen rounding gets to a plugin that has it. The conformance suite checks the values.

#include <cstdint>
#include <memory>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "crosscast/sdk/random.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;
using Numbers = std::vector<int>;
using xc::Rounding;

namespace {

/// It has kernels for the basic dtypes, in the default rounding, and little memory to stage in.
struct OlderDevice {
  FakeBackend fake{{.memory = 1 << 16, .kernels = Kernels::strided, .streams = true}};
  xc::Runtime runtime = runtime_with({fake.config()});
  xc::Device device = runtime.device("fake");
  xc::Device cpu = runtime.cpu();
};

}  // namespace

TEST_CASE("the draws are those of Threefry's published vectors", "[rounding]") {
  STATIC_REQUIRE(xc::sdk::detail::threefry(0, 0) == 0x99BA'4EFE'6B20'0159);
  STATIC_REQUIRE(xc::sdk::detail::threefry(0x85A3'08D3'243F'6A88, 0x0370'7344'1319'8A2E) ==
                 0x483D'F7A0'C492'3A9C);
}

TEST_CASE_METHOD(OlderDevice, "a plugin that knows no rounding is never given one", "[rounding]") {
  const xc::Array values = xc::from_values(device, {-1.5F, 0.5F, 2.5F, 2.75F});
  const xc::Array whole = xc::empty_like(values, xc::int8);
  const xc::Plan nearest(values, whole, {}, Rounding::nearest);
  nearest.run();
  CHECK(whole.to_vector<int>() == Numbers{-2, 0, 2, 3});
  CHECK(nearest.is_staged());
  CHECK_THAT(to_string(nearest), contains("rounding nearest"));
  CHECK_FALSE(xc::Plan(values, whole, {}, Rounding::toward_zero).is_staged());
  CHECK_FALSE(xc::Plan(whole, values, {}, Rounding::up).is_staged());
  CHECK_ERROR(no_route, "with a chosen rounding",
              xc::copy_rounded(values, whole, Rounding::up, {.allow_staging = false}));

  const xc::Stream stream(device);
  xc::copy_rounded_async(values, whole, stream, Rounding::down);
  stream.wait();
  CHECK(whole.to_vector<int>() == Numbers{-2, 0, 2, 2});
}

TEST_CASE_METHOD(OlderDevice, "a draw depends on the seed and the index alone", "[rounding]") {
  const Rounding seven = Rounding::stochastic(7);
  const xc::Dims shape{300, 200};
  const auto rounded = [](const xc::Array& values, const Rounding& rounding) {
    return values.to(xc::int8, rounding).to_vector<int>();
  };
  const xc::Array dense = xc::full(cpu, shape, 0.25F);
  const Numbers expected = rounded(dense, seven);
  CHECK(rounded(dense, Rounding::stochastic(8)) != expected);
  CHECK(xc::Scalar(0.25F).to(xc::int8, Rounding::stochastic(7, 123)).as<int>() == expected[123]);

  CHECK(rounded(dense.to(device), seven) == expected);
  CHECK(rounded(xc::full(device, {200, 300}, 0.25F).transpose(), seven) == expected);
  CHECK(rounded(xc::full(device, {200}, 0.25F).broadcast(shape), seven) == expected);
  CHECK(rounded(xc::constant(cpu, shape, 0.25F), seven) == expected);
  CHECK(xc::evaluate(cast(dense.to(device) * 1, xc::int8, seven)).to_vector<int>() == expected);
  CHECK(rounded(dense[1], Rounding::stochastic(7, 200)) == Numbers(&expected[200], &expected[400]));

  const xc::Array by_columns = xc::empty(cpu, {200, 300}, xc::int8).transpose();
  xc::copy_rounded(xc::full(cpu, {}, 0.25F), by_columns, seven);
  CHECK(by_columns.to_vector<int>() == expected);
}

TEST_CASE("a plugin's dtype is read with any rounding, and written with its own", "[rounding]") {
  const xc::Runtime runtime = runtime_with({linked_backend("odd", [](const xc::sdk::Host& host) {
    host.register_plugin(std::make_unique<xc::sdk::Plugin>());
    const xc_dtype same = host.register_dtype(
        {.name = "odd.same", .kind = XC_KIND_FLOAT, .bits = 32, .carrier = XC_FLOAT32});
    for (const auto& [from, to] :
         {std::pair<xc_dtype, xc_dtype>(same, XC_FLOAT32), {XC_FLOAT32, same}}) {
      host.register_copy({.source_container = XC_CONTAINER_HOST,
                          .destination_container = XC_CONTAINER_HOST,
                          .source_dtype = from,
                          .destination_dtype = to,
                          .copy = [](void*, const xc_copy* copy, xc_sink*) {
                            return ElementWalk(*copy).run(
                                copy->source->handle, copy->destination->handle,
                                [](const std::byte* element, std::byte* result) {
                                  std::memcpy(result, element, 4);
                                  return true;
                                });
                          }});
    }
  })});
  const xc::DType same = runtime.dtype("odd.same");
  const xc::Array values = xc::from_values(runtime.cpu(), {1.25F, 0.0F, 2.0F, 3.0F});
  CHECK(values.to(same).to(xc::int4, Rounding::up).to_vector<int>() == Numbers{2, 0, 2, 3});
  CHECK_ERROR(no_route, "leave the rounding out", values.to(same, Rounding::up));
  CHECK(misfit_of([&] { values.reinterpret(xc::complex64).to(same); }).index() == xc::Dims{1});
}
