// The paths by which an array is quantised. The conformance suite holds each to the rules.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "crosscast/sdk/kernel_table.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

std::vector<std::uint8_t> bytes_of(const xc::Array& array) {
  return array.reshape({-1}).reinterpret(xc::uint8).to_vector<std::uint8_t>();
}

/// "acme.q2": a signed scale, and then four unsigned codes of two bits.
class Encodings final : public xc::sdk::Plugin {
 public:
  Encodings() {
    kernels_.add_block_encoding(
        "acme.q2", 4, 2, [](const std::uint8_t* blocks, std::int64_t count, float* values) {
          for (std::int64_t k = 0; k < 4 * count; ++k) {
            const std::uint8_t* block = blocks + k / 4 * 2;
            values[k] = static_cast<float>(static_cast<std::int8_t>(block[0]) *
                                           (block[1] >> k % 4 * 2 & 3));
          }
        });
    kernels_.add("acme.other", XC_CONTAINER_HOST, {xc::sdk::KernelTable::output("y", XC_FLOAT32)},
                 [](const xc_kernel_call&) { return XC_OK; });
  }
  const void* extension(std::string_view name) noexcept override {
    return name == XC_EXTENSION_KERNELS ? kernels_.extension() : nullptr;
  }

 private:
  xc::sdk::KernelTable kernels_;
};

}  // namespace

TEST_CASE("a layout that takes several strips gives the dense array's bits", "[quantize]") {
  const std::string scheme = GENERATE(from_range(xc::scheme_names()));
  const xc::Dims shape =
      GENERATE(xc::Dims{2'100, 640}, xc::Dims{3, 1'700, 640}, xc::Dims{1, 1'200'128});
  CAPTURE(scheme, shape);
  const xc::Array dense =
      xc::evaluate(xc::random_uniform(runtime_with().cpu(), shape, 1) - 0.3, xc::bfloat16);
  const xc::Slice backward{{}, {}, -1};
  const xc::QuantizedArray expected = xc::quantize(dense, scheme);
  const xc::QuantizedArray actual =
      xc::quantize(dense.slice(-1, backward).clone().slice(-1, backward), scheme);
  CHECK((bytes_of(actual.codes()) == bytes_of(expected.codes())));
  CHECK((bytes_of(actual.scales()) == bytes_of(expected.scales())));

  const xc::Array by_expression = xc::empty_like(dense).slice(-1, backward);
  xc::dequantize_into(expected, by_expression);
  CHECK(xc::sum(by_expression != xc::dequantize(expected, xc::bfloat16)).as<int>() == 0);
}

TEST_CASE("the library's own kernels can be called, but are in no list", "[quantize]") {
  const xc::Device cpu = runtime_with().cpu();
  CHECK(xc::kernel_names(cpu).empty());
  const xc::Kernel kernel(cpu, "crosscast.dequantize");
  const xc::Array codes = xc::full(cpu, {1, 1, 4}, 3, xc::int8);
  const xc::Array scales = xc::from_values(cpu, {2.0F, 4.0F}).reshape({1, 1, 2});
  const xc::Array values = xc::empty_like(codes, xc::float32);
  const xc::Array fits = xc::empty(cpu, {}, xc::bool_);
  kernel.call({codes, scales}, {values, fits}, {1, 2, 0.5});
  CHECK(values.to_vector<int>() == std::vector{3, 3, 6, 6});
  CHECK_ERROR(invalid_argument, "one scale for each block",
              kernel.call({codes, scales}, {values, fits}, {1, 1, 1}));
  CHECK_ERROR(invalid_argument, "one scale for each block",
              kernel.call({codes, scales}, {values, fits}, {0, 2, 1}));
}

TEST_CASE("a plugin adds a block encoding", "[quantize]") {
  const FakeBackend fake;
  const xc::Runtime runtime =
      runtime_with({fake.config(), linked_backend("acme", [](const xc::sdk::Host& host) {
                      host.register_plugin(std::make_unique<Encodings>());
                    })});
  const xc::Device device = runtime.device(GENERATE("cpu", "fake"));
  const xc::Array bytes = xc::from_values(device, {0xFF, 0b11'10'01'00, 5, 0b01}, xc::uint8)
                              .broadcast({10'000, 4})
                              .clone();
  const xc::QuantizedArray quantized("acme.q2", bytes);
  CHECK(quantized.shape() == xc::Dims{10'000, 8});
  for (const xc::DType dtype : {xc::float32, xc::bfloat16}) {
    CHECK(xc::dequantize(quantized, dtype)[-1].to_vector<int>() ==
          std::vector{0, -1, -2, -3, 5, 0, 0, 0});
  }

  bytes.set({9'000, 2}, 100);
  CHECK(misfit_of([&] { xc::dequantize(quantized, xc::int4); }).index() == xc::Dims{9'000, 4});
  CHECK_ERROR(invalid_argument, "a multiple of 2, not uint8[3]",
              xc::QuantizedArray("acme.q2", bytes[0].offset(1)));
  CHECK_ERROR(unavailable, "did you mean \"acme.q2\"", xc::QuantizedArray("acme.q3", bytes));
  CHECK_ERROR(invalid_argument, "as a block encoding", xc::QuantizedArray("acme.other", bytes));
}
