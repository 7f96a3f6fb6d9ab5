// Dtypes that a plugin defines, which reach all others through their carriers.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/errors.hpp"
#include "support/fake_backend.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;

namespace {

template <class T>
T load(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

bool is_lenient(xc_mode mode) { return mode == XC_MODE_SATURATE || mode == XC_MODE_UNCHECKED; }

// acme.fixed16 counts 256ths in an int16, and rounds to nearest even.

bool to_fixed(const std::byte* from, std::byte* to, xc_mode mode) {
  const double scaled = 256.0 * load<float>(from);
  const double rounded = std::nearbyint(scaled);
  const auto code = static_cast<std::int16_t>(std::clamp(rounded, -32768.0, 32767.0));
  std::memcpy(to, &code, sizeof code);
  return is_lenient(mode) || code == (mode == XC_MODE_EXACT ? scaled : rounded);
}

bool from_fixed(const std::byte* from, std::byte* to, xc_mode /*mode*/) {
  const float value = static_cast<float>(load<std::int16_t>(from)) / 256;
  std::memcpy(to, &value, sizeof value);
  return true;
}

// acme.uint24 is three bytes with no alignment.

bool to_uint24(const std::byte* from, std::byte* to, xc_mode mode) {
  const auto value = load<std::int32_t>(from);
  const std::int32_t code = mode == XC_MODE_UNCHECKED ? value : std::clamp(value, 0, 0xFFFFFF);
  std::memcpy(to, &code, 3);
  return is_lenient(mode) || code == value;
}

bool from_uint24(const std::byte* from, std::byte* to, xc_mode /*mode*/) {
  std::memcpy(to, from, 3);
  to[3] = std::byte{0};
  return true;
}

template <auto Convert>
void register_copies(const xc::sdk::Host& host, xc_dtype source, xc_dtype destination) {
  for (const xc_mode mode : xc::sdk::modes) {
    host.register_copy({.source_container = XC_CONTAINER_HOST,
                        .destination_container = XC_CONTAINER_HOST,
                        .source_dtype = source,
                        .destination_dtype = destination,
                        .mode = mode,
                        .copy = [](void*, const xc_copy* copy, xc_sink*) {
                          return ElementWalk(*copy).run(
                              copy->source->handle, copy->destination->handle,
                              [&](const std::byte* from, std::byte* to) {
                                return Convert(from, to, static_cast<xc_mode>(copy->mode));
                              });
                        }});
  }
}

void start_acme(const xc::sdk::Host& host) {
  host.register_plugin(std::make_unique<xc::sdk::Plugin>());
  const xc_dtype fixed = host.register_dtype({.name = "acme.fixed16",
                                              .range = "-128 to 127.996",
                                              .bits = 16,
                                              .alignment = 2,
                                              .carrier = XC_FLOAT32});
  register_copies<to_fixed>(host, XC_FLOAT32, fixed);
  register_copies<from_fixed>(host, fixed, XC_FLOAT32);
  const xc_dtype uint24 = host.register_dtype(
      {.name = "acme.uint24", .kind = XC_KIND_UINT, .bits = 24, .carrier = XC_INT32});
  register_copies<to_uint24>(host, XC_INT32, uint24);
  register_copies<from_uint24>(host, uint24, XC_INT32);
}

struct Acme {
  FakeBackend fake{{.memory = 32 << 10, .kernels = Kernels::strided, .streams = true}};
  xc::Runtime runtime = runtime_with({linked_backend("acme", start_acme), fake.config()});
  xc::Device cpu = runtime.cpu();
  xc::DType fixed16 = runtime.dtype("acme.fixed16");
  xc::DType uint24 = runtime.dtype("ACME.UINT24");
};

}  // namespace

TEST_CASE_METHOD(Acme, "a plugin's dtype describes itself") {
  CHECK_FALSE(uint24.is_builtin());
  CHECK(uint24.name() == "acme.uint24");
  CHECK(uint24.kind() == xc::DTypeKind::unsigned_integer);
  CHECK(uint24.size() == 3);
  CHECK(uint24.alignment() == 1);
  CHECK(uint24.lanes() == 1);
  CHECK(uint24.carrier() == xc::int32);
  CHECK(runtime.dtype("bf16") == xc::bfloat16);
  CHECK(Acme().uint24 == uint24);

  CHECK_ERROR(invalid_argument, R"(did you mean "acme.fixed16"?)", runtime.dtype("acme.fixed61"));
  CHECK_ERROR(invalid_argument, "unknown dtype", runtime_with().dtype("acme.fixed16"));
  CHECK_ERROR(invalid_argument, "only built-in dtypes", xc::Scalar(1).to(fixed16));
}

TEST_CASE_METHOD(Acme, "a chain through a float carrier rounds once") {
  // The nearest float32 of each is a tie between two codes, which would round the other way.
  const xc::Array values = runtime.wrap(std::vector{0x1p-9 + 0x1p-50, 0x3p-9 - 0x1p-50});
  const xc::Array fixed = xc::empty_like(values, fixed16);
  const xc::Plan plan(values, fixed);
  CHECK(plan.steps() ==
        std::vector<std::string>{"cpu converts float64 to float32 (round to odd) on host",
                                 "acme converts float32 to acme.fixed16 (checked) on host"});
  plan.run();
  CHECK(fixed.reinterpret(xc::int16).to_vector<int>() == std::vector{1, 1});
  CHECK(fixed.to_vector<double>() == std::vector{0x1p-8, 0x1p-8});
  CHECK(xc::full(cpu, {}, 0x1p-9 + 0x1p-50, fixed16).get<double>({}) == 0x1p-8);
  CHECK_ERROR(does_not_fit, "has no exact equal in acme.fixed16",
              xc::full(cpu, {}, 1 + 0x1p-50, fixed16, xc::Mode::exact));
}

TEST_CASE_METHOD(Acme, "a chain through an integer carrier wraps integers and saturates floats") {
  const auto unchecked = [&](auto value) {
    return xc::full(cpu, {}, value, uint24, xc::Mode::unchecked).template get<int>({});
  };
  CHECK(unchecked(std::int64_t{0x1'0100'0005}) == 5);
  CHECK(unchecked(double{0x100'0005}) == 0xFFFFFF);
  CHECK(unchecked(-1.0) == 0);
}

TEST_CASE_METHOD(Acme, "a chain reports the first misfit of any step, with the source's value") {
  const xc::Array values = xc::from_values(cpu, {1.0, 200.1, 1e300});
  const xc::ConversionError error = misfit_of([&] { values.to(fixed16); });
  CHECK_THAT(error.what(), contains("float64 element [1] = 200.1 does not fit acme.fixed16 (-128 "
                                    "to 127.996)"));

  const xc::Array late_then_early = xc::from_values(cpu, {1.0, -1.5, 1e300});
  CHECK(misfit_of([&] { late_then_early.to(uint24); }).value().as<double>() == -1.5);
  CHECK(misfit_of([&] { late_then_early.slice(0, {.step = -1}).to(uint24); }).index() ==
        xc::Dims{0});

  const xc::Array fixed = xc::from_values(cpu, {1.0, -2.5}, fixed16);
  CHECK_ERROR(does_not_fit, "acme.fixed16 element [1] = -2.5 does not fit acme.uint24;",
              fixed.to(uint24));
  CHECK(fixed.to(uint24, xc::Mode::saturate).to_vector<int>() == std::vector{1, 0});
}

TEST_CASE_METHOD(Acme, "any backend moves a plugin's dtype without knowing it") {
  const xc::Device device = runtime.device(GENERATE("cpu", "fake"));
  const auto value = [](std::int64_t position) { return 0xA00000 + position; };
  const xc::Array matrix = xc::from_function(device, {30, 40}, value, uint24);
  CHECK(matrix.size_bytes() == 3600);

  const xc::Array flipped = matrix.transpose().clone();
  CHECK(flipped.transpose().to_vector<int>() == matrix.to_vector<int>());
  flipped.index(1, 1).fill(0x010203);
  CHECK(flipped[-1].offset(0, 3).to_vector<int>() == std::vector{0xA00027, 0x010203, 0xA00077});

  const xc::Array constant = xc::constant(device, {3}, 70000, uint24);
  constant.set({1}, 7);
  CHECK(to_string(constant) == "[70000,     7, 70000] (acme.uint24[3] on " + device.name() + ")");
}

TEST_CASE_METHOD(Acme, "an expression reads a plugin's dtype as its carrier, and can write it") {
  const xc::Array fixed = xc::from_values(cpu, {1.5, 100.0}, fixed16);
  CHECK((fixed * 2).dtype() == xc::float32);
  CHECK(xc::sum(fixed).as<double>() == 101.5);
  CHECK(misfit_of([&] { fixed *= 2; }).index() == xc::Dims{1});
  fixed /= 2;
  CHECK(fixed.to_vector<double>() == std::vector{0.75, 50.0});
  CHECK_ERROR(invalid_argument, "assign it to an array", xc::cast(fixed + 1, fixed16));
}

TEST_CASE_METHOD(Acme, "indices, masks and joins keep a plugin's dtype") {
  const xc::Device device = runtime.device(GENERATE("cpu", "fake"));
  const xc::DType dtype = GENERATE(true, false) ? uint24 : fixed16;
  const xc::Array values = xc::from_values(device, {10, 20, 30}, dtype);
  const xc::Array indices = xc::from_values(device, {2, 2, 0});
  const auto holds = [&](const xc::Array& array, const std::vector<int>& expected) {
    return array.dtype() == dtype && array.to_vector<int>() == expected;
  };
  CHECK(holds(xc::take(values, indices), {30, 30, 10}));
  CHECK(holds(xc::take_where(values, indices > 0), {10, 20}));
  CHECK(holds(xc::concatenate({values.offset(2), values}), {30, 10, 20, 30}));

  xc::scatter(values, indices, values);
  CHECK(holds(values, {30, 20, 20}));
  xc::scatter(values, indices, 1, 0, xc::Fold::sum);
  CHECK(holds(values, {31, 20, 22}));
  xc::scatter_where(values, values < 30, 5);
  CHECK(holds(values, {31, 5, 5}));
  CHECK_ERROR(does_not_fit, dtype.name(), xc::scatter(values, indices, 1 << 23, 0, xc::Fold::sum));
  CHECK(holds(values, {31, 5, 5}));
}
