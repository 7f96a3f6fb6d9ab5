// Named kernels: which version runs, what it is given, and what is refused.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "crosscast/crosscast.hpp"
#include "crosscast/sdk/kernel_table.hpp"
#include "support/errors.hpp"
#include "support/linked_backend.hpp"

namespace xc = crosscast;
using namespace xc::testing;
using Floats = std::vector<float>;
using Names = std::vector<std::string>;
using Table = xc::sdk::KernelTable;

namespace {

std::byte* address(void* handle, std::int64_t offset) {
  return static_cast<std::byte*>(handle) + offset;
}

/// The handles of every device here are addresses, so one function serves them and the host.
class HeapDevice final : public xc::sdk::Device {
 public:
  void* allocate(xc_container, std::int64_t size) override { return new std::byte[size]; }
  void release(xc_container, void* handle) noexcept override { delete[] address(handle, 0); }
  void upload(const xc_transfer& bytes) override {
    std::memcpy(address(bytes.handle, bytes.offset), bytes.host, bytes.size);
  }
  void download(const xc_transfer& bytes) override {
    std::memcpy(bytes.host, address(bytes.handle, bytes.offset), bytes.size);
  }
};

struct KernelPlugin final : xc::sdk::Plugin {
  std::unique_ptr<xc::sdk::Device> open(int) override { return std::make_unique<HeapDevice>(); }
  const void* extension(std::string_view name) noexcept override {
    return name == XC_EXTENSION_KERNELS ? given : nullptr;
  }

  Table table;
  const xc_kernels* given = table.extension();
};

float* floats(const xc_kernel_array* array) {
  std::byte* const first = address(array->handle, array->offset);
  REQUIRE(reinterpret_cast<std::uintptr_t>(first) % alignof(float) == 0);
  return reinterpret_cast<float*>(first);
}

/// y[k] = x[n - 1 - k] * factor, which goes wrong in place. It declines a factor of `declined`.
void add_flip(Table& table, xc_container container, int declined) {
  table.add("acme.flip", container,
            {Table::input("x", XC_FLOAT32, "[n]"), Table::output("y", XC_FLOAT32, "[ n ]"),
             Table::scalar("factor", XC_INT8)},
            [declined](const xc_kernel_call& call) -> xc_status {
              const std::int8_t factor = *static_cast<const std::int8_t*>(call.scalars[0]);
              if (factor == declined || factor == 0) return XC_DECLINED;
              if (factor == 13) throw xc::sdk::Failure(XC_INVALID_ARGUMENT, "13 is unlucky");
              const std::int64_t n = call.inputs[0]->extents[0];
              for (std::int64_t k = 0; k < n; ++k) {
                floats(call.outputs[0])[k] =
                    floats(call.inputs[0])[n - 1 - k] * static_cast<float>(factor);
              }
              return XC_OK;
            });
}

struct Vendor {
  int devices = 1;  ///< With none, its kernel is for host memory.
  bool is_accelerator = false;
  int priority = 0;
  int declined = 0;
};

xc::BackendConfig vendor(const std::string& name, const Vendor& model = {}) {
  xc::BackendConfig config = linked_backend(name, [model](const xc::sdk::Host& host) {
    KernelPlugin& plugin = host.register_plugin(std::make_unique<KernelPlugin>());
    const xc_container memory = host.register_container({.name = "acme.memory"});
    const unsigned flags = model.is_accelerator ? unsigned{XC_DEVICE_ACCELERATOR} : 0U;
    for (int k = 0; k < model.devices; ++k) {
      host.register_device({.container = memory, .flags = flags});
    }
    add_flip(plugin.table, model.devices > 0 ? memory : xc_container{XC_CONTAINER_HOST},
             model.declined);
  });
  config.priority = model.priority;
  return config;
}

/// With a plugin that has no device.
xc::Runtime runtime_of(std::function<void(const xc::sdk::Host&, KernelPlugin&)> fill) {
  return runtime_with(
      {required(linked_backend("acme", [fill = std::move(fill)](const xc::sdk::Host& host) {
        fill(host, host.register_plugin(std::make_unique<KernelPlugin>()));
      }))});
}

xc_status do_nothing(const xc_kernel_call& /*call*/) { return XC_OK; }

/// A kernel that does nothing, for host memory.
xc::Kernel kernel_with(const std::vector<xc_kernel_parameter>& parameters) {
  return {runtime_of([=](const xc::sdk::Host&, KernelPlugin& plugin) {
            plugin.table.add("acme.idle", XC_CONTAINER_HOST, parameters, do_nothing);
          }),
          "acme.idle"};
}

Names devices_of(const xc::Kernel& kernel) {
  Names names;
  for (const xc::KernelVersion& version : kernel.versions()) names.push_back(version.device.name());
  return names;
}

}  // namespace

TEST_CASE("a kernel is found by its name, and describes itself", "[kernel]") {
  const xc::Runtime runtime = runtime_with({vendor("acme")});
  const xc::Kernel flip(runtime, "ACME.flip");
  CHECK(flip.name() == "acme.flip");
  CHECK(to_string(flip.versions().at(0).signature) ==
        "(x: float32[n], factor: int8) -> (y: float32[n])");
  CHECK(flip.accepts({xc::float32}, {xc::float32}));
  CHECK_FALSE(flip.accepts({xc::float32}, {xc::float16}));
  CHECK_FALSE(flip.accepts({}, {xc::float32}));

  CHECK(xc::kernel_names(runtime.device("acme")) == Names{"acme.flip"});
  CHECK(xc::find_kernel(runtime.device("acme"), "acme.flip"));
  CHECK_FALSE(xc::find_kernel(runtime.cpu(), "acme.flip"));
  CHECK_ERROR(unavailable, "did you mean \"acme.flip\"?", xc::Kernel(runtime, "acme.flop"));
  CHECK_ERROR(unavailable, "cpu: unknown kernel", xc::Kernel(runtime.cpu(), "acme.flip"));
}

TEST_CASE("asking whether a device has a kernel starts no backend", "[kernel]") {
  const xc::Runtime runtime = runtime_with({vendor("hosted", {.devices = 0})});
  CHECK_FALSE(xc::find_kernel(runtime.cpu(), "acme.flip"));
  CHECK(runtime.backends().back().state == xc::BackendStatus::State::not_started);
  CHECK(devices_of(xc::Kernel(runtime.cpu(), "acme.flip")) == Names{"cpu"});
  CHECK(xc::find_kernel(runtime.cpu(), "acme.flip"));
}

TEST_CASE("the best device's version runs, and the next if it declines", "[kernel]") {
  const xc::Runtime runtime =
      runtime_with({vendor("plain"), vendor("hosted", {.devices = 0}),
                    vendor("liked", {.priority = 9}), vendor("gpu", {.is_accelerator = true}),
                    vendor("fast", {2, true, /*priority=*/1, /*declined=*/3})});
  const xc::Kernel flip(runtime, "acme.flip");
  CHECK(devices_of(flip) == Names{"fast:0", "fast:1", "gpu:0", "liked:0", "cpu", "plain:0"});

  const xc::Array x = xc::from_values(runtime.cpu(), {1.F, 2.F});
  const xc::Array y = xc::empty_like(x);
  CHECK(flip.call({x}, {y}, {2}).name() == "fast:0");
  CHECK(flip.call({x}, {y}, {3}).name() == "gpu:0");
  CHECK(y.to_vector<float>() == Floats{6, 3});
  for (const char* home : {"fast:1", "plain:0"}) {
    CHECK(flip.call({x}, {xc::empty_like(x, runtime.device(home))}, {2}).name() == home);
  }

  CHECK_FALSE(flip.try_call({x}, {y}, {0}));
  CHECK_ERROR(no_route, "declined (on fast:0, fast:1, gpu:0,", flip.call({x}, {y}, {0}));
  CHECK(y.to_vector<float>() == Floats{6, 3});
  CHECK_ERROR(invalid_argument, "fast:0: cannot run acme.flip: 13 is unlucky",
              flip.try_call({x}, {y}, {13}));
}

TEST_CASE("a kernel takes arrays of any layout and place", "[kernel]") {
  const xc::Runtime runtime =
      runtime_with({vendor("acme", {.devices = 2}), vendor("hosted", {.devices = 0})});
  const xc::Device device = runtime.device(GENERATE("cpu", "acme:0"));
  const xc::Device place = runtime.device(GENERATE("cpu", "acme:0", "acme:1"));
  const xc::Kernel flip(device, "acme.flip");
  const xc::Array a = xc::from_values(place, {1.F, 2.F, 3.F, 4.F, 5.F, 6.F});

  SECTION("contiguous parts of an array are copied only if they are elsewhere") {
    const xc::Counters before = runtime.counters();
    CHECK(flip.call({a.offset(1, 2)}, {a.offset(3, 2)}, {2}) == device);
    const xc::Counters after = runtime.counters();
    const bool has_moved =
        after.bytes_copied != before.bytes_copied || after.bytes_uploaded != before.bytes_uploaded;
    CHECK(has_moved == (place != device));
    CHECK(a.to_vector<float>() == Floats{1, 2, 3, 6, 4, 6});
  }
  SECTION("strided") {
    flip.call({a.slice(0, {0, 6, 2})}, {a.slice(0, {.step = -2})}, {-1});
    CHECK(a.to_vector<float>() == Floats{1, -1, 3, -3, 5, -5});
  }
  SECTION("in place") {
    flip.call({a}, {a}, {1});
    CHECK(a.to_vector<float>() == Floats{6, 5, 4, 3, 2, 1});
  }
  SECTION("constant") {
    const xc::Array sevens = xc::constant(place, {6}, 7.F);
    const xc::Array result = xc::constant(place, {6}, 0.F);
    flip.call({sevens}, {result}, {2});
    CHECK(sevens.is_constant());
    CHECK(result.to_vector<float>() == Floats(6, 14));
  }
  SECTION("misaligned") {
    alignas(float) std::byte bytes[1 + 6 * sizeof(float)];
    const xc::Array odd = runtime.wrap_bytes(bytes + 1, xc::float32, {6});
    flip.call({a}, {odd}, {1});
    flip.call({odd}, {a}, {2});
    CHECK(a.to_vector<float>() == Floats{2, 4, 6, 8, 10, 12});
  }
  SECTION("empty, when the plugin is not asked") {
    const xc::Array none = xc::empty(place, {0}, xc::float32);
    CHECK(flip.call({none}, {none}, {13}) == device);
  }
}

TEST_CASE("arguments are checked against the signature", "[kernel]") {
  const xc::Runtime runtime = runtime_with({vendor("acme")});
  const xc::Kernel flip(runtime, "acme.flip");
  const xc::Array x = xc::from_values(runtime.cpu(), {1.F, 2.F});
  const xc::Array y = xc::empty_like(x);
  CHECK_ERROR(invalid_argument, "takes 1 input, not 2", flip.call({x, x}, {y}, {1}));
  CHECK_ERROR(invalid_argument, "takes 1 output, not 0", flip.call({x}, {}, {1}));
  CHECK_ERROR(invalid_argument, "takes 1 scalar, not 0", flip.call({x}, {y}));
  CHECK_ERROR(invalid_argument,
              "cannot call acme.flip: the input x must be float32, not int8; its signature is (x:",
              flip.call({x.to(xc::int8)}, {y}, {1}));
  CHECK_ERROR(invalid_argument, "the output y must have the shape [2], not [1]",
              flip.call({x}, {y.offset(1)}, {1}));
  CHECK_ERROR(invalid_argument, "read-only", flip.call({x}, {y.read_only()}, {1}));
  CHECK_ERROR(does_not_fit, "the scalar factor = 300 is no value of int8 (-128 to 127)",
              flip.call({x}, {y}, {300}));
  CHECK_ERROR(does_not_fit, "factor = 2.5", flip.call({x}, {y}, {2.5}));
  CHECK_FALSE(flip.try_call({x.to(xc::int8)}, {y}, {1}));
}

TEST_CASE("names in shapes stand for the same axes throughout a signature", "[kernel]") {
  const xc::Kernel kernel = kernel_with(
      {Table::input("any", XC_INT8), Table::output("codes", XC_INT8, "[..., n]"),
       Table::output("pairs", XC_INT8, "[..., 2]"), Table::output("total", XC_INT8, "[]")});
  CHECK(to_string(kernel.versions()[0].signature) ==
        "(any: int8[*]) -> (codes: int8[..., n], pairs: int8[..., 2], total: int8[])");
  const auto array = [&](const xc::Dims& shape) {
    return xc::empty(kernel.versions()[0].device, shape, xc::int8);
  };
  const auto call = [&](const xc::Dims& codes, const xc::Dims& pairs, const xc::Dims& total) {
    return kernel.call({array({0, 7})}, {array(codes), array(pairs), array(total)});
  };
  CHECK_NOTHROW(call({5}, {2}, {}));
  CHECK_NOTHROW(call({3, 4, 5}, {3, 4, 2}, {}));
  CHECK_ERROR(invalid_argument, "codes must have the shape [..., n], not []", call({}, {2}, {}));
  CHECK_ERROR(invalid_argument, "shape [3, 4, 2], not [4, 3, 2]", call({3, 4, 5}, {4, 3, 2}, {}));
  CHECK_ERROR(invalid_argument, "shape [2], not [3]", call({5}, {3}, {}));
  CHECK_ERROR(invalid_argument, "shape [], not [1]", call({5}, {2}, {1}));

  const xc::Array both = array({2, 2});
  const xc::Array columns = both.transpose();
  CHECK_NOTHROW(kernel.call({both}, {columns[0], columns[1], array({})}));
  CHECK_ERROR(invalid_argument, "the outputs codes and pairs overlap",
              kernel.call({both}, {both[0], columns[0], array({})}));
}

TEST_CASE("a kernel may take its plugin's dtype", "[kernel]") {
  const xc::Runtime runtime = runtime_of([](const xc::sdk::Host& host, KernelPlugin& plugin) {
    const xc_dtype own = host.register_dtype({.name = "acme.odd", .bits = 24, .carrier = XC_INT32});
    plugin.table.add("acme.idle", XC_CONTAINER_HOST, {Table::output("y", own)}, do_nothing);
  });
  const xc::DType odd = runtime.dtype("acme.odd");
  CHECK(xc::plugin_dtypes(runtime.cpu()) == std::vector{odd});
  CHECK(xc::Kernel(runtime, "acme.idle").try_call({}, {xc::empty(runtime.cpu(), {2}, odd)}));
}

TEST_CASE("a mistake in a kernel's description fails its plugin", "[kernel]") {
  const xc_kernel_parameter y = Table::output("y", XC_INT8);
  CHECK_ERROR(unavailable, "acme.idle has no output", kernel_with({Table::input("x", XC_INT8)}));
  CHECK_ERROR(unavailable, "two parameters named \"y\"", kernel_with({y, y}));
  CHECK_ERROR(unavailable, "needs a name", kernel_with({Table::output(nullptr, XC_INT8)}));
  CHECK_ERROR(unavailable, "neither built in nor", kernel_with({Table::output("y", 99)}));
  CHECK_ERROR(unavailable, "is a scalar", kernel_with({y, Table::scalar("s", 0)}));
  CHECK_ERROR(unavailable, "has no role", kernel_with({y, {sizeof y, "x", 0, XC_INT8, nullptr}}));
  for (const char* shape : {"", "[", "n", "[n,]", "[n, ...]", "[-1]", "[2n]", "[a b]"}) {
    CHECK_ERROR(unavailable, "has the shape", kernel_with({Table::output("y", XC_INT8, shape)}));
  }
  const auto add = [&y](const char* name, xc_container container) {
    return runtime_of([=](const xc::sdk::Host&, KernelPlugin& plugin) {
      plugin.table.add(name, container, {y}, do_nothing);
    });
  };
  CHECK_ERROR(unavailable, "vendor.name", add("idle", XC_CONTAINER_HOST));
  CHECK_ERROR(unavailable, "must be for host memory", add("acme.idle", XC_CONTAINER_MAPPED_FILE));
  static constexpr xc_kernels no_list{sizeof(xc_kernels), 1, nullptr};
  CHECK_ERROR(unavailable, "a null pointer",
              runtime_of([](auto&, KernelPlugin& plugin) { plugin.given = &no_list; }));
}

TEST_CASE("a kernel that needs a newer host is left out", "[kernel]") {
  const xc_kernel_parameter y = Table::output("y", XC_INT8);
  CHECK_ERROR(unavailable, "unknown kernel", kernel_with({y, {sizeof y, "x", 99, 99, nullptr}}));

  static constexpr xc_kernel flagged{.struct_size = sizeof(xc_kernel), .name = "a.b", .flags = 1};
  static constexpr const xc_kernel* list = &flagged;
  static constexpr xc_kernels table{sizeof(xc_kernels), 1, &list};
  const xc::Runtime runtime =
      runtime_of([](auto&, KernelPlugin& plugin) { plugin.given = &table; });
  CHECK(xc::kernel_names(runtime.cpu()).empty());
}
