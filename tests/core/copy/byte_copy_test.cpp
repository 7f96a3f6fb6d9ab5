// A device's byte copy, which keeps a plain copy off the host.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;
using Lines = std::vector<std::string>;
using Numbers = std::vector<int>;

namespace {

void start_odd(const xc::sdk::Host& host) {
  host.register_plugin(std::make_unique<xc::sdk::Plugin>());
  host.register_dtype({.name = "odd.three", .bits = 24, .carrier = XC_INT32});
}

struct ByteCopier {
  FakeBackend fake{{.devices = 2, .byte_copy = true, .streams = true}};
  xc::Runtime runtime = runtime_with({fake.config(), linked_backend("odd", start_odd)});
  xc::Device device = runtime.device("fake");
  xc::Array numbers = xc::from_values(device, {1, 2, 3, 4, 5, 6});
};

}  // namespace

TEST_CASE_METHOD(ByteCopier, "a clone of any dtype is one byte copy", "[byte_copy]") {
  const xc::DType dtype = runtime.dtype(GENERATE("bool", "f64", "int16x3", "odd.three"));
  const std::int64_t count = GENERATE(1, 5);
  const std::int64_t size = count * dtype.size();
  const xc::Array bytes = xc::from_function(
      device, {size}, [](std::int64_t k) { return static_cast<std::uint8_t>(k % 3 % 2); });
  const xc::Counters before = runtime.counters();
  fake->reset_traffic();

  const xc::Array clone = bytes.reinterpret(dtype).clone();
  CHECK(fake->kernels == 1);
  CHECK(fake->uploads + fake->downloads == 0);
  CHECK(runtime.counters().bytes_copied - before.bytes_copied == size);
  CHECK(runtime.counters().staged_routes == before.staged_routes);
  CHECK(clone.reinterpret(xc::uint8).to_vector<int>() == bytes.to_vector<int>());
}

TEST_CASE_METHOD(ByteCopier, "a byte copy takes offsets, and never overlap", "[byte_copy]") {
  fake->reset_traffic();
  xc::copy_n(numbers, 4, numbers, 1, 2);
  xc::copy_n(numbers, 0, numbers, 1, 4);
  CHECK(fake->uploads + fake->downloads == 0);
  CHECK(numbers.to_vector<int>() == Numbers{1, 1, 5, 6, 4, 6});
}

TEST_CASE_METHOD(ByteCopier, "only a contiguous copy on one device is a byte copy", "[byte_copy]") {
  const xc::Array other = xc::empty_like(numbers);
  CHECK(xc::Plan(numbers, other, {.allow_staging = false}).steps() ==
        Lines{"fake copies the bytes of int32 on fake:0"});
  CHECK(xc::Plan(numbers, xc::empty_like(numbers, xc::uint32)).is_staged());
  CHECK(xc::Plan(numbers, xc::empty_like(numbers, runtime.device("fake:1"))).is_staged());

  CHECK(numbers.slice(0, {.step = -2}).clone().to_vector<int>() == Numbers{6, 4, 2});
  xc::copy(numbers.offset(0, 2), other.reshape({3, 2}));
  CHECK(other.to_vector<int>() == Numbers{1, 2, 1, 2, 1, 2});
  CHECK(fake->kernels == 0);
}

TEST_CASE_METHOD(ByteCopier, "a byte copy is queued on a stream", "[byte_copy]") {
  const xc::Array other = xc::empty_like(numbers);
  const xc::Stream stream(device);
  xc::copy_async(numbers, other, stream);
  CHECK(fake->queued == 1);
  stream.wait();
  CHECK(fake->kernels == 1);
  CHECK(other.to_vector<int>() == Numbers{1, 2, 3, 4, 5, 6});
}

TEST_CASE_METHOD(ByteCopier, "a byte copy may decline, or fail", "[byte_copy]") {
  fake->declines_after = 0;
  CHECK(numbers.clone().to_vector<int>() == Numbers{1, 2, 3, 4, 5, 6});
  CHECK(fake->kernels == 0);
  fake->declines_after = -1;
  fake->lost_after = 0;
  CHECK_ERROR(device_lost, "fake:0: cannot copy int32 to int32: it was unplugged", numbers.clone());
}

TEST_CASE("a copy entry comes before the byte copy", "[byte_copy]") {
  const FakeBackend fake({.kernels = Kernels::dense_only, .byte_copy = true});
  const xc::Array a = xc::empty(runtime_with({fake.config()}).device("fake"), {4}, xc::int32);
  CHECK(xc::Plan(a, xc::empty_like(a)).steps() == Lines{"fake copies int32 on fake:0"});
}
