// Finding devices, and sharing them with an application that uses CUDA itself.
#include <future>
#include <span>

#include "crosscast/native.hpp"
#include "rig.hpp"

using namespace fake_cuda;

namespace {

CUcontext current_context() {
  CUcontext context = nullptr;
  REQUIRE_CUDA(cuCtxGetCurrent(&context));
  return context;
}

const Setup two_gpus{.gpus = {{"First", 64 * mebi, 90}, {"Second", 32 * mebi, 75}}};

}  // namespace

TEST_CASE("devices are listed without a context being made") {
  const Rig rig(two_gpus);
  const xc::Runtime runtime = rig.runtime();
  CHECK(runtime.devices().size() == 3);

  const xc::DeviceInfo first = runtime.device("cuda").info();
  CHECK(first.description == "First");
  CHECK(first.memory == 64 * mebi);
  CHECK(first.is_accelerator);
  CHECK(first.features ==
        Strings{"sm_90", "fp64", "fp16", "bf16", "fp8", "managed", "reproducible_math"});
  CHECK(first.containers == Strings{"cuda.device", "cuda.pinned", "cuda.managed"});

  const xc::DeviceInfo second = runtime.device("cuda:1").info();
  CHECK(second.description == "Second");
  CHECK(second.memory == 32 * mebi);
  CHECK(second.features == Strings{"sm_75", "fp64", "fp16", "managed", "reproducible_math"});

  CHECK_ERROR(unavailable, "cuda:2", runtime.device("cuda:2"));
  CHECK(calls_to("cuDevicePrimaryCtxRetain") == 0);
  // Choosing opens a device, to see that it is not refused.
  CHECK(runtime.device("auto") == runtime.device("cuda:0"));
}

TEST_CASE("work on the CPU never starts the driver") {
  const Rig rig;
  CHECK(is_counting(counting_on(rig.runtime().cpu(), 100).to(xc::float32)));
  CHECK(Rig::history().calls.empty());
}

TEST_CASE("memory is on the device that was named") {
  const Rig rig(two_gpus);
  const xc::Array array = xc::empty(rig.runtime().device("cuda:1"), {mebi}, xc::uint8);
  CHECK(allocated_bytes(0) == 0);
  CHECK(allocated_bytes(1) == mebi);
}

TEST_CASE("the caller's context is left as it was") {
  const Rig rig(two_gpus);
  const auto work = [&rig](CUcontext expected) {
    {
      const xc::Device gpu = rig.gpu();
      CHECK(is_counting(counting_on(gpu, 100).to(xc::int64)));
      CHECK(current_context() == expected);
      CHECK_ERROR(does_not_fit, "128", counting_on(gpu, 200).to(xc::int8));
      inject({"cuMemcpyAsync", CUDA_ERROR_UNKNOWN});
      CHECK_ERROR(backend, "CUDA_ERROR_UNKNOWN", counting_on(gpu, 100));
      CHECK(current_context() == expected);
    }
    CHECK(current_context() == expected);
  };
  SECTION("none") { work(nullptr); }
  SECTION("the same primary context") { work(Application(0).context()); }
  SECTION("another device's") { work(Application(1).context()); }
  SECTION("one of its own") { work(Application(0, Application::Kind::separate).context()); }
}

TEST_CASE("any thread may use a device, and several at once") {
  const Rig rig;
  const xc::Array array = counting_on(rig.gpu(), 5000);
  std::vector<std::future<xc::Array>> results(4);
  for (auto& result : results) {
    result = std::async(std::launch::async, [&] { return array.to(xc::int64).to(xc::int32); });
  }
  for (auto& result : results) CHECK(is_counting(result.get()));
}

TEST_CASE("an array keeps its device open past the runtime, and no longer") {
  const Rig rig;
  {
    const xc::Array array = counting_on(rig.gpu(), 100);
    CHECK(calls_to("cuDevicePrimaryCtxRelease") == 0);
    CHECK(is_counting(array));
  }
  CHECK(calls_to("cuDevicePrimaryCtxRelease") == 1);
}

TEST_CASE("native handles are the driver's own") {
  const Rig rig(two_gpus);
  Application application(1);
  const xc::Device gpu = rig.runtime().device("cuda:1");
  CHECK(xc::native_handle(gpu, "context") == application.context());
  CHECK(xc::native_handle(gpu, "device") == as_handle(1));
  CHECK_ERROR(invalid_argument, "\"context\"", xc::native_handle(gpu, "queue"));

  const xc::Stream stream(gpu);
  const xc::Array array = counting_on(gpu, 100);
  const xc::NativeMemory memory = array.offset(42).native();
  CHECK(memory.is_address);
  std::int32_t element = 0;
  REQUIRE_CUDA(cuMemcpyAsync(unified(&element), unified(memory.handle) + memory.offset,
                             sizeof(element), static_cast<CUstream>(xc::native_handle(stream))));
  stream.wait();
  CHECK(element == 42);
}

TEST_CASE("an application's memory is used in place, and stays its own") {
  const Rig rig;
  Application application;
  const CUdeviceptr address = application.allocate(4UL * 8200);
  auto* pinned = application.allocate_pinned<std::int32_t>(8192);
  {
    const xc::Device gpu = rig.gpu();
    // Vector accesses would be misaligned from here on, although the array's own offset is zero.
    const xc::Array wrapped = xc::wrap_native(gpu, as_handle(address + 4), xc::int32, {8192});
    xc::copy(counting_on(gpu, 8192).to(xc::int64), wrapped);
    xc::copy(wrapped,
             xc::wrap_native(gpu, pinned, xc::int32, {8192}, {.container = "cuda.pinned"}));
    CHECK(std::ranges::equal(std::span(pinned, 8192), counting(8192)));
  }
  CHECK(allocated_bytes(0) == 4UL * 8200);
}

TEST_CASE("foreign and short memory is refused") {
  const Rig rig(two_gpus);
  const xc::Device gpu = rig.gpu();
  const auto wrap = [&gpu](CUdeviceptr address, std::int64_t count = 100, std::int64_t stride = 4) {
    return xc::wrap_native(gpu, as_handle(address), xc::int32, {count}, {.byte_strides = {stride}});
  };
  CHECK_ERROR(invalid_argument, "no CUDA allocation", wrap(unified(counting(100).data())));
  CHECK_ERROR(invalid_argument, "device 1", wrap(Application(1).allocate(400)));
  CHECK_ERROR(invalid_argument, "another context",
              wrap(Application(0, Application::Kind::separate).allocate(400)));

  const CUdeviceptr freed = Application().allocate(400);
  CHECK_ERROR(invalid_argument, "no CUDA allocation", wrap(freed));

  Application application;
  CHECK_ERROR(invalid_argument, "cuda.pinned",
              wrap(unified(application.allocate_pinned<int>(100))));
  const CUdeviceptr address = application.allocate(400);
  CHECK(wrap(address).size() == 100);
  CHECK(wrap(address + 396, 100, -4).size() == 100);
  CHECK_ERROR(invalid_argument, "400 bytes", wrap(address, 101));
  CHECK_ERROR(invalid_argument, "396 bytes", wrap(address + 4));
  CHECK_ERROR(invalid_argument, "no CUDA allocation", wrap(address + 392, 100, -4));
  CHECK_ERROR(invalid_argument, "misaligned", wrap(address + 2, 10));
}

TEST_CASE("a foreign stream is refused") {
  const Rig rig(two_gpus);
  const xc::Device gpu = rig.gpu();
  CHECK_ERROR(invalid_argument, "another device or context",
              xc::wrap_native_stream(gpu, Application(1).create_stream()));
  CHECK_ERROR(
      invalid_argument, "another device or context",
      xc::wrap_native_stream(gpu, Application(0, Application::Kind::separate).create_stream()));
  CHECK_ERROR(invalid_argument, "wrap_native_stream",
              xc::adopt_device(gpu.runtime(), "cuda", Application().create_stream()));
}
