#include "crosscast/view/array_bridge.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "support/catch.hpp"

namespace xc = crosscast;

namespace {

xc::Runtime cpu_runtime() { return xc::Runtime(xc::Config{}); }

xc::Array matrix_on(const xc::Device& device) {
  return xc::from_values(device, std::vector{0, 1, 2, 3, 4, 5}).reshape({2, 3});
}

/// A plugin with one device, whose memory the library takes to be out of the host's reach.
template <std::uint64_t ContainerFlags>
xc_status remote_plugin(const xc_host* host, xc_sink* /*sink*/) {
  xc_plugin plugin{};
  plugin.struct_size = sizeof plugin;
  plugin.abi_major = XC_ABI_MAJOR;
  plugin.open = [](void*, std::int32_t, xc_device** device, xc_sink*) -> xc_status {
    static char only_device;
    *device = reinterpret_cast<xc_device*>(&only_device);
    return XC_OK;
  };
  plugin.close = [](xc_device*) {};
  plugin.allocate = [](xc_device*, xc_container, std::int64_t size, void** handle,
                       xc_sink*) -> xc_status {
    *handle = std::malloc(size);
    return *handle != nullptr ? XC_OK : XC_OUT_OF_MEMORY;
  };
  plugin.release = [](xc_device*, xc_container, void* handle) { std::free(handle); };
  plugin.upload = [](const xc_transfer* run, xc_sink*) -> xc_status {
    std::memcpy(static_cast<char*>(run->handle) + run->offset, run->host, run->size);
    return XC_OK;
  };
  plugin.download = [](const xc_transfer* run, xc_sink*) -> xc_status {
    std::memcpy(run->host, static_cast<char*>(run->handle) + run->offset, run->size);
    return XC_OK;
  };
  plugin.extension = [](void*, const char* name) -> const void* {
    static constexpr xc_native native{
        .struct_size = sizeof native,
        .inspect_memory = [](xc_device*, xc_container, void*, std::int64_t* size,
                             xc_sink*) -> xc_status {
          *size = std::numeric_limits<std::int64_t>::max();
          return XC_OK;
        }};
    return std::strcmp(name, XC_EXTENSION_NATIVE) == 0 ? &native : nullptr;
  };
  host->register_plugin(host, &plugin);

  const xc_container_info container{sizeof container, "remote.memory", ContainerFlags};
  xc_device_info device{};
  device.struct_size = sizeof device;
  device.description = "Host memory in disguise";
  host->register_container(host, &container, &device.container);
  return host->register_device(host, &device);
}

template <std::uint64_t ContainerFlags>
xc::Array remote_matrix() {
  xc::Config config;
  config.backends = {{xc::BackendConfig{.name = "remote", .entry = remote_plugin<ContainerFlags>}}};
  return matrix_on(xc::Runtime(config).device("remote"));
}

/// The message of the Error that `as_view` throws. Any other exception escapes, and fails the test.
template <class T, int Rank, class Index = std::int64_t>
std::string refusal(const xc::Array& array) {
  try {
    xc::as_view<T, Rank, Index>(array);
  } catch (const xc::Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace

TEST_CASE("a view of an array shares its elements") {
  const xc::Array array = matrix_on(cpu_runtime().cpu());

  xc::as_view<int, 2>(array).at(1, 0) = 30;
  CHECK(array.get<int>({1, 0}) == 30);
  CHECK(xc::as_view<const int, 0>(array[1][2].read_only())() == 5);
  CHECK(xc::as_view<int, 2>(array.slice(0, {2, 2})).empty());

  const auto mirrored = xc::as_strided_view<int, 2, std::int32_t>(array.slice(1, {.step = -2}));
  CHECK(mirrored.strides() == xc::Strides{3, -2});
  CHECK(mirrored.at(1, 1) == 30);
  CHECK(xc::as_strided_view<const int, 2>(array[0].broadcast({4, 3})).at(3, 2) == 2);
}

TEST_CASE("viewing a constant array gives it storage") {
  const xc::Array array = xc::constant(cpu_runtime().cpu(), {3}, 7, xc::int32);
  xc::as_view<int, 1>(array).at(1) = 8;
  CHECK(array.to_vector<int>() == std::vector{7, 8, 7});
}

TEST_CASE("an array that has no such view gives an Error that says why") {
  const xc::Runtime runtime = cpu_runtime();
  std::vector<float> values(6);
  const xc::Array array = runtime.wrap(values).reshape({2, 3});

  CHECK(refusal<int, 2>(array) ==
        "cannot view an array of float32 and shape [2, 3] as int32 of rank 2: the dtypes differ; "
        "convert or reinterpret it first");
  CHECK_THAT((refusal<float, 1>(array)), contains("the ranks differ"));
  CHECK_THAT((refusal<float, 2>(array.read_only())), contains("read-only"));
  CHECK_THAT((refusal<float, 2>(array.transpose())), contains("not contiguous"));
  CHECK_THAT((refusal<const float, 1, std::int32_t>(array[0][0].broadcast({1LL << 31}))),
             contains("does not fit a signed 32-bit integer"));

  auto* bytes = reinterpret_cast<std::byte*>(values.data());
  CHECK_THAT((refusal<float, 1>(runtime.wrap_bytes(bytes + 1, xc::float32, {2}))),
             contains("not aligned"));
  CHECK_THAT((refusal<float, 1>(runtime.wrap_bytes(bytes, xc::float32, {2}, {6}))),
             contains("stride of 6 bytes is not a whole number"));
  CHECK(refusal<float, 1>(runtime.wrap_bytes(bytes, xc::float32, {1}, {6})) == "no error");
}

TEST_CASE("a device array has a view if its memory has addresses") {
  const xc::Array array = remote_matrix<XC_CONTAINER_ADDRESSED>();
  REQUIRE_FALSE(array.is_host_accessible());

  const auto column = xc::as_strided_view<int, 1>(array.index(1, 2));
  CHECK(column.pointer() == xc::as_view<int, 2>(array).pointer(0, 2));
  const std::vector values{20, 50};
  xc::copy(xc::View(values.data(), {2}), column, std::memcpy);
  CHECK(array.to_vector<int>() == std::vector{0, 1, 20, 3, 4, 50});

  CHECK_THAT((refusal<int, 2>(remote_matrix<0>())), contains("(remote.memory) has no address"));
}

TEST_CASE("an array of a view shares its elements and its constness") {
  const xc::Runtime runtime = cpu_runtime();
  std::vector values{0, 1, 2, 3, 4, 5};
  const xc::View matrix(values.data(), {2, 3});

  const xc::Array turned = xc::as_array(runtime, matrix.permute<1, 0>().slice(-1, -4, -1));
  CHECK(turned.shape() == xc::Dims{3, 2});
  CHECK(turned.to_vector<int>() == std::vector{2, 5, 1, 4, 0, 3});
  turned.set({0, 1}, 50);
  CHECK(values[5] == 50);

  CHECK_FALSE(xc::as_array(runtime, xc::View<const int, 2>(matrix)).is_writable());
  CHECK(xc::as_array(runtime, xc::View(&values[4], xc::Shape<0>{})).get<int>({}) == 4);
  CHECK(xc::as_array(runtime, xc::View<int, 2>()).size() == 0);

  const xc::StridedView row(values.data(), {1, 4}, {std::numeric_limits<std::int64_t>::min(), 1});
  CHECK(xc::as_array(runtime, row).is_contiguous());
}

TEST_CASE("a view of a device's memory becomes an array on that device") {
  const xc::Array array =
      GENERATE(remote_matrix<XC_CONTAINER_ADDRESSED>(), matrix_on(cpu_runtime().cpu()));
  const auto matrix = xc::as_view<int, 2>(array);

  const xc::Array turned = xc::as_array(array.device(), matrix.permute<1, 0>().slice(-1, -4, -1));
  CHECK(turned.device() == array.device());
  CHECK(turned.to_vector<int>() == std::vector{2, 5, 1, 4, 0, 3});
  turned.set({0, 1}, 50);
  CHECK(array.get<int>({1, 2}) == 50);
  CHECK_FALSE(xc::as_array(array.device(), xc::View<const int, 2>(matrix)).is_writable());

  CHECK_THROWS_WITH(xc::as_array(remote_matrix<0>().device(), matrix), contains("no addresses"));
}

TEST_CASE("an array of a view keeps its owner alive") {
  auto values = std::make_shared<std::vector<double>>(4, 0.5);
  const std::weak_ptr watch = values;
  {
    const xc::Array array = xc::as_array(cpu_runtime(), xc::View(values->data(), {4}), values);
    values.reset();
    CHECK_FALSE(watch.expired());
  }
  CHECK(watch.expired());
}
