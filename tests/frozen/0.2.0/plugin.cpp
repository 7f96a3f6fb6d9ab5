// A plugin written against the kit of release 0.2.0, over the first OpenCL device. It overrides
// every function of the driver interface, and adds a named kernel and a block encoding.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <crosscast/kit/driver.hpp>
#include <crosscast/sdk/kernel_table.hpp>

namespace {

namespace kit = crosscast::kit;
namespace sdk = crosscast::sdk;

void succeed(cl_int result) {
  if (result != CL_SUCCESS) throw sdk::Failure(XC_FAILED, "OpenCL: " + std::to_string(result));
}

[[noreturn]] void decline() { throw sdk::Failure(XC_INVALID_ARGUMENT, "this driver lacks that"); }

cl_mem memory_of(kit::Location at) { return static_cast<cl_mem>(at.handle); }

struct Program final : kit::Program {
  explicit Program(cl_program given) : program(given) {}
  ~Program() override { clReleaseProgram(program); }
  cl_program program;
};

struct PastEvent final : kit::Event {
  bool is_reached() override { return true; }
  void wait() override {}
};

/// Its transfers block.
struct Queue final : kit::Queue {
  explicit Queue(cl_command_queue given) : queue(given) {}
  ~Queue() override { clReleaseCommandQueue(queue); }

  void upload(const void* from, kit::Location to, std::int64_t size) override {
    succeed(clEnqueueWriteBuffer(queue, memory_of(to), CL_TRUE, to.offset, size, from, 0, nullptr,
                                 nullptr));
  }
  void download(kit::Location from, void* to, std::int64_t size) override {
    succeed(clEnqueueReadBuffer(queue, memory_of(from), CL_TRUE, from.offset, size, to, 0, nullptr,
                                nullptr));
  }
  void copy(kit::Location from, kit::Location to, std::int64_t size) override {
    succeed(clEnqueueCopyBuffer(queue, memory_of(from), memory_of(to), from.offset, to.offset, size,
                                0, nullptr, nullptr));
    finish();
  }
  void launch(const kit::Launch& work) override {
    cl_kernel kernel =
        clCreateKernel(static_cast<const Program&>(work.program).program, work.kernel, nullptr);
    cl_uint place = 0;
    for (void* const& buffer : work.buffers)
      clSetKernelArg(kernel, place++, sizeof(cl_mem), static_cast<const void*>(&buffer));
    clSetKernelArg(kernel, place, work.parameters.size(), work.parameters.data());
    const std::size_t local = work.group_size;
    const std::size_t global = local * work.groups;
    const cl_int result =
        clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr);
    clReleaseKernel(kernel);
    succeed(result);
    finish();
  }
  void finish() override { succeed(clFinish(queue)); }
  std::unique_ptr<kit::Event> record_event() override { return std::make_unique<PastEvent>(); }
  void order_after(kit::Event& event) override { event.wait(); }
  void copy_from_peer(kit::Driver& /*peer*/, kit::Location /*from*/, kit::Location /*to*/,
                      std::int64_t /*size*/) override {
    decline();
  }
  void* native_handle() override { return queue; }

  cl_command_queue queue;
};

struct Driver final : kit::Driver {
  explicit Driver(cl_device_id given)
      : device(given), context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr)) {}
  ~Driver() override { clReleaseContext(context); }

  const kit::Target& target() const override { return limits; }
  void* allocate(kit::MemoryKind /*kind*/, std::int64_t size) override {
    return clCreateBuffer(context, CL_MEM_READ_WRITE, size, nullptr, nullptr);
  }
  void release(kit::MemoryKind /*kind*/, void* handle) noexcept override {
    clReleaseMemObject(memory_of({handle}));
  }
  kit::CompileResult compile(const kit::CompileRequest& request) override {
    const char* text = request.source.c_str();
    auto built =
        std::make_unique<Program>(clCreateProgramWithSource(context, 1, &text, nullptr, nullptr));
    if (clBuildProgram(built->program, 1, &device, "-w", nullptr, nullptr) != CL_SUCCESS)
      throw sdk::Failure(XC_COMPILE_ERROR, "the kit's source did not compile");
    return {.program = std::move(built), .binary = ""};
  }
  std::unique_ptr<kit::Program> load(const std::string& /*binary*/) override { decline(); }
  std::unique_ptr<kit::Queue> create_queue() override {
    return std::make_unique<Queue>(clCreateCommandQueue(context, device, 0, nullptr));
  }
  std::int64_t inspect_memory(kit::MemoryKind /*kind*/, void* /*handle*/) override { decline(); }
  std::unique_ptr<kit::Queue> wrap_queue(void* /*handle*/) override { decline(); }
  void* native_handle(std::string_view /*name*/) override { return context; }

  cl_device_id device;
  cl_context context;
  kit::Target limits{.dialect = kit::opencl_dialect({.has_double = false}),
                     .compiler_identity = "",
                     .is_serial = true,
                     .cache_size = 1 << 20,
                     .max_group_size = 64,
                     .max_parameter_size = 1024,
                     .compute_units = 2};
};

/// The kernel "second.same", which copies its input.
xc_status same(const xc_kernel_call& call) {
  const xc_kernel_array& from = *call.inputs[0];
  const xc_kernel_array& to = *call.outputs[0];
  kit::with_queue(call.device, nullptr, [&](kit::Queue& queue) {
    queue.copy({from.handle, from.offset}, {to.handle, to.offset}, 4 * from.count);
  });
  return XC_OK;
}

/// The encoding "second.nibbles": two values in a byte.
void decode(const std::uint8_t* blocks, std::int64_t count, float* values) {
  for (std::int64_t k = 0; k < 2 * count; ++k)
    values[k] = static_cast<float>(blocks[k / 2] >> k % 2 * 4 & 15);
}

struct Platform final : kit::Platform {
  Platform() {
    cl_platform_id platform = nullptr;
    succeed(clGetPlatformIDs(1, &platform, nullptr));
    succeed(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  }

  kit::MemoryModel memory_model() const override {
    return {.device_container = "second.buffer",
            .pinned_container = nullptr,
            .managed_container = nullptr,
            .handles_are_addresses = false,
            .has_peer_copies = false};
  }
  std::vector<kit::DeviceDescription> devices() const override {
    return {{.description = "From 0.2.0",
             .features = "",
             .memory = 1 << 28,
             .max_allocation = 0,
             .is_accelerator = false,
             .stages_through_pinned = false}};
  }
  std::unique_ptr<kit::Driver> open(int /*index*/) override {
    return std::make_unique<Driver>(device);
  }
  kit::SharedDevice open_shared(void* /*queue*/) override { decline(); }
  void register_extras(const sdk::Host& /*host*/, xc_container memory) override {
    kernels.add("second.same", memory,
                {sdk::KernelTable::input("x", XC_INT32, "[n]"),
                 sdk::KernelTable::output("y", XC_INT32, "[n]")},
                same);
    kernels.add_block_encoding("second.nibbles", 2, 1, decode);
  }
  const void* extension(std::string_view name) noexcept override {
    return name == XC_EXTENSION_KERNELS ? kernels.extension() : nullptr;
  }

  cl_device_id device = nullptr;
  sdk::KernelTable kernels;
};

}  // namespace

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  return kit::initialize(host, sink, [](const sdk::Host&) -> std::unique_ptr<kit::Platform> {
    return std::make_unique<Platform>();
  });
}
