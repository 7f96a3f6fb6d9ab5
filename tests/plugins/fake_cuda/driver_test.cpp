// The fake driver itself. The other tests mean something only if it notices what is wrong.
#include <nvrtc.h>

#include <array>
#include <future>

#include "rig.hpp"
#include "support/child_process.hpp"

using namespace fake_cuda;

/// Checks that a call was the one violation since the last look.
#define CHECK_VIOLATION(part, ...)                        \
  do {                                                    \
    static_cast<void>(__VA_ARGS__);                       \
    const Strings violations = take_history().violations; \
    REQUIRE(violations.size() == 1);                      \
    CHECK_THAT(violations.front(), contains(part));       \
  } while (false)

namespace {

constexpr const char* kernels = R"(
  struct __attribute__((aligned(16))) Quad { int lanes[4]; };
  struct Bulky { char bytes[4096]; };

  extern "C" __global__ __launch_bounds__(64) void rotate_twice(int* values, long) {
    __shared__ int staged[64];
    for (int turn = 0; turn < 2; ++turn) {
      staged[(threadIdx.x + 1) % blockDim.x] = values[blockIdx.x * blockDim.x + threadIdx.x];
      __syncthreads();
      values[blockIdx.x * blockDim.x + threadIdx.x] = staged[threadIdx.x];
      __syncthreads();
    }
  }
  extern "C" __global__ void store_quad(char* base, long offset) {
    *(Quad*)(base + offset) = Quad{{1, 2, 3, 4}};
  }
  extern "C" __global__ void take_too_much(char*, Bulky) {}
)";

std::string compile(const char* architecture) {
  nvrtcProgram program = nullptr;
  REQUIRE(nvrtcCreateProgram(&program, kernels, nullptr, 0, nullptr, nullptr) == NVRTC_SUCCESS);
  REQUIRE(nvrtcCompileProgram(program, 1, &architecture) == NVRTC_SUCCESS);
  std::size_t size = 0;
  nvrtcGetCUBINSize(program, &size);
  std::string cubin(size, '\0');
  nvrtcGetCUBIN(program, cubin.data());
  nvrtcDestroyProgram(&program);
  return cubin;
}

struct Shape {
  unsigned blocks = 1;
  unsigned threads = 1;
  unsigned shared_bytes = 0;
  unsigned block_rows = 1;
};

/// The kernels above, in the current context.
class Kernels {
 public:
  Kernels() { REQUIRE_CUDA(cuModuleLoadData(&module_, compile("-arch=sm_90").data())); }
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;
  ~Kernels() { cuModuleUnload(module_); }

  CUresult launch(const char* name, CUdeviceptr memory, long offset = 0, Shape shape = {}) const {
    CUfunction function = nullptr;
    REQUIRE_CUDA(cuModuleGetFunction(&function, module_, name));
    std::array<void*, 2> arguments{&memory, &offset};
    return cuLaunchKernel(function, shape.blocks, shape.block_rows, 1, shape.threads, 1, 1,
                          shape.shared_bytes, nullptr, arguments.data(), nullptr);
  }

 private:
  CUmodule module_ = nullptr;
};

}  // namespace

TEST_CASE("the fake driver wants cuInit first, and not in a parent process") {
  const Rig rig;
  int count = 0;
  CHECK_VIOLATION("cuInit has not been called", cuDeviceGetCount(&count));
  REQUIRE_CUDA(cuInit(0));
  const std::string violation = crosscast::testing::in_child_process([&] {
    cuDeviceGetCount(&count);
    return take_history().violations.at(0);
  });
  CHECK_THAT(violation, contains("forked"));
}

TEST_CASE("the fake driver wants the right context, on this thread") {
  const Rig rig({.gpus = {{}, {}}});
  Application first(0);
  CUstream stream = first.create_stream();
  const CUdeviceptr memory = first.allocate(16);

  CHECK_VIOLATION("no context is current",
                  std::async(std::launch::async, cuStreamSynchronize, stream).get());
  CHECK_VIOLATION("not retained", cuDevicePrimaryCtxRelease(1));
  const Application second(1);
  CHECK_VIOLATION("other than the current", cuStreamSynchronize(stream));
  CHECK_VIOLATION("other than the current", cuMemFree(memory));
  CHECK_VIOLATION("another context's memory", Kernels().launch("store_quad", memory));
  CHECK_VIOLATION("not that context's",
                  cuMemcpyPeerAsync(memory, second.context(), memory, first.context(), 4, nullptr));
}

TEST_CASE("the fake driver notices stale handles and leaks") {
  const Rig rig;
  CUstream stream = nullptr;
  CUdeviceptr memory = 0;
  {
    const Application application;
    stream = Application().create_stream();
    CHECK_VIOLATION("destroyed", cuStreamSynchronize(stream));
    CHECK_VIOLATION("no allocation", cuMemFree(Application().allocate(4) + 1));
    CHECK(leaks() == Strings{"a context of device 0", "a context that was never popped"});
  }
  CHECK_VIOLATION("ended with 1 allocations", (Application(), cuMemAlloc(&memory, 4)));
}

TEST_CASE("the fake driver defers work, and keeps it within live memory") {
  const Rig rig;
  Application application;
  CUstream stream = application.create_stream();
  int* host = application.allocate_pinned<int>(2);
  CUdeviceptr device = 0;
  REQUIRE_CUDA(cuMemAlloc(&device, 4));
  host[1] = 0;

  REQUIRE_CUDA(cuMemcpyAsync(device, unified(host), 4, stream));
  REQUIRE_CUDA(cuMemcpyAsync(unified(host + 1), device, 4, stream));
  host[0] = 7;
  CHECK(host[1] == 0);
  CHECK(crosscast::testing::in_child_process(
            [&] { return std::to_string(*static_cast<int*>(as_handle(device))); }) == "crashed");
  CHECK_VIOLATION("runs past", cuMemcpyAsync(device, unified(host), 5, stream));
  CHECK_VIOLATION("runs past", cuMemcpyAsync(unified(host) + 5, device, 4, stream));
  CHECK_VIOLATION("still uses the memory", cuMemFree(device));
  CHECK_VIOLATION("no allocation", cuMemcpyAsync(device, unified(host), 4, stream));
  REQUIRE_CUDA(cuStreamSynchronize(stream));
  CHECK(host[1] == 7);
}

TEST_CASE("the fake driver's default stream takes turns with blocking streams") {
  const Rig rig;
  Application application;
  const bool blocks = GENERATE(false, true);
  CUstream stream = application.create_stream(blocks ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING);
  const CUdeviceptr device = application.allocate(4);
  const int input = 7;
  int output = 0;
  REQUIRE_CUDA(cuMemcpyAsync(device, unified(&input), 4, stream));
  REQUIRE_CUDA(cuMemcpyAsync(unified(&output), device, 4, nullptr));
  REQUIRE_CUDA(cuStreamSynchronize(nullptr));
  CHECK((output == 7) == blocks);
  REQUIRE_CUDA(cuStreamSynchronize(stream));
}

TEST_CASE("the fake driver orders two streams only as CUDA does") {
  const Rig rig;
  Application application;
  CUstream blocking = application.create_stream(CU_STREAM_DEFAULT);
  CUstream other_blocking = application.create_stream(CU_STREAM_DEFAULT);
  CUstream apart = application.create_stream();
  CUevent event = nullptr;
  REQUIRE_CUDA(cuEventCreate(&event, 0));

  const int input = 7;
  const auto is_ordered = [&](CUstream writer, CUstream reader, CUstream waiter = nullptr) {
    const CUdeviceptr device = application.allocate(4);
    int output = 0;
    REQUIRE_CUDA(cuMemcpyAsync(device, unified(&input), 4, writer));
    if (waiter != nullptr) {
      REQUIRE_CUDA(cuEventRecord(event, writer));
      REQUIRE_CUDA(cuStreamWaitEvent(waiter, event, 0));
    }
    REQUIRE_CUDA(cuMemcpyAsync(unified(&output), device, 4, reader));
    REQUIRE_CUDA(cuCtxSynchronize());
    CHECK(queued_work() == 0);
    return output == input;
  };
  CHECK(is_ordered(CU_STREAM_LEGACY, blocking));
  CHECK(is_ordered(CU_STREAM_PER_THREAD, CU_STREAM_LEGACY));
  CHECK(is_ordered(apart, blocking, blocking));
  CHECK(is_ordered(apart, blocking, CU_STREAM_LEGACY));
  CHECK_FALSE(is_ordered(blocking, other_blocking));
  CHECK_FALSE(is_ordered(other_blocking, blocking));
  CHECK_FALSE(is_ordered(CU_STREAM_PER_THREAD, blocking));
  CHECK_FALSE(is_ordered(CU_STREAM_LEGACY, apart));
  CHECK_FALSE(is_ordered(apart, CU_STREAM_LEGACY));
  CHECK_FALSE(is_ordered(apart, blocking, other_blocking));
  REQUIRE_CUDA(cuEventDestroy(event));
}

TEST_CASE("waiting for the fake driver's default stream waits for blocking streams too") {
  const Rig rig;
  Application application;
  for (const unsigned flags : {CU_STREAM_DEFAULT, CU_STREAM_NON_BLOCKING}) {
    REQUIRE_CUDA(cuMemcpyAsync(application.allocate(4), application.allocate(4), 4,
                               application.create_stream(flags)));
  }
  REQUIRE_CUDA(cuStreamSynchronize(nullptr));
  CHECK(queued_work() == 1);
  REQUIRE_CUDA(cuCtxSynchronize());
}

TEST_CASE("the fake driver runs kernels, with shared memory and barriers") {
  const Rig rig;
  Application application;
  int* values = application.allocate_pinned<int>(8);
  std::ranges::copy(counting(8), values);
  const Kernels module;
  REQUIRE_CUDA(module.launch("rotate_twice", unified(values), 0, {.blocks = 2, .threads = 4}));
  REQUIRE_CUDA(cuStreamSynchronize(nullptr));
  CHECK(std::vector(values, values + 8) == std::vector{2, 3, 0, 1, 6, 7, 4, 5});
}

TEST_CASE("the fake driver holds launches to the limits") {
  const Rig rig;
  Application application;
  const CUdeviceptr memory = application.allocate(4096);
  const Kernels module;
  CHECK_VIOLATION("grid", module.launch("store_quad", memory, 0, {.blocks = 0}));
  CHECK_VIOLATION("grid", module.launch("store_quad", memory, 0, {.block_rows = 65536}));
  CHECK_VIOLATION("block is empty or too large",
                  module.launch("store_quad", memory, 0, {.threads = 1025}));
  CHECK_VIOLATION("launch bounds", module.launch("rotate_twice", memory, 0, {.threads = 65}));
  CHECK_VIOLATION("shared memory",
                  module.launch("rotate_twice", memory, 0, {.shared_bytes = 48 * 1024 - 255}));
  CHECK_VIOLATION("parameters", module.launch("take_too_much", memory));
  CHECK_VIOLATION("no allocation", module.launch("store_quad", unified(counting(4).data())));

  CUmodule older = nullptr;
  CHECK_VIOLATION("another architecture", cuModuleLoadData(&older, compile("-arch=sm_80").data()));
  CHECK_VIOLATION("still uses the module", Kernels().launch("store_quad", memory));
  REQUIRE_CUDA(cuStreamSynchronize(nullptr));
}

TEST_CASE("a kernel's bad access loses the fake driver's device") {
  const Rig rig;
  Application application;
  const Kernels module;
  const long offset = GENERATE(4, 256);
  REQUIRE_CUDA(module.launch("store_quad", application.allocate(256), offset));
  CHECK_VIOLATION("a kernel", cuStreamSynchronize(nullptr));
  CUdeviceptr memory = 0;
  CHECK(cuMemAlloc(&memory, 4) ==
        (offset == 4 ? CUDA_ERROR_MISALIGNED_ADDRESS : CUDA_ERROR_ILLEGAL_ADDRESS));
}

TEST_CASE("a kernel's write just before its memory is found when that is freed") {
  const Rig rig;
  const Application application;
  const Kernels module;
  CUdeviceptr memory = 0;
  REQUIRE_CUDA(cuMemAlloc(&memory, 256));
  REQUIRE_CUDA(module.launch("store_quad", memory, -16));
  REQUIRE_CUDA(cuStreamSynchronize(nullptr));
  CHECK_VIOLATION("wrote beside", cuMemFree(memory));
}
