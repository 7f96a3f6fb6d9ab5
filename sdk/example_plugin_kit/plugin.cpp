// The least that the kit needs of a driver, here over the first OpenCL device. In a plugin of your
// own, each cl... call is one to your driver.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <crosscast/kit/driver.hpp>
#include <type_traits>

namespace thin {
namespace {

namespace kit = crosscast::kit;
namespace sdk = crosscast::sdk;

void check(cl_int result, xc_status status = XC_FAILED) {
  if (result != CL_SUCCESS) throw sdk::Failure(status, "OpenCL error " + std::to_string(result));
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// Calls a clCreate... function, whose result `release` will free.
template <class Handle, class Create, class... Arguments>
Owned<Handle> create(cl_int (*release)(Handle), Create function, Arguments... arguments) {
  cl_int result = CL_SUCCESS;
  Owned<Handle> object(function(arguments..., &result), release);
  check(result);
  return object;
}

/// A number of 64 bits.
std::int64_t query(cl_device_id device, cl_device_info name) {
  std::int64_t value = 0;
  check(clGetDeviceInfo(device, name, sizeof(value), &value, nullptr));
  return value;
}

class Program final : public kit::Program {
 public:
  Program(cl_context context, cl_device_id device, const char* source)
      : program_(
            create(clReleaseProgram, clCreateProgramWithSource, context, 1, &source, nullptr)) {
    if (clBuildProgram(get(), 1, &device, "-cl-std=CL1.2 -w", nullptr, nullptr) == CL_SUCCESS)
      return;
    std::size_t size = 0;
    check(clGetProgramBuildInfo(get(), device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size));
    std::string log(size, '\0');
    check(clGetProgramBuildInfo(get(), device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr));
    throw sdk::Failure(XC_COMPILE_ERROR, log);
  }

  cl_program get() const { return program_.get(); }

 private:
  Owned<cl_program> program_;
};

class Queue final : public kit::Queue {
 public:
  Queue(cl_context context, cl_device_id device)
      : queue_(create(clReleaseCommandQueue, clCreateCommandQueue, context, device, 0)) {}

  void upload(const void* source, kit::Location to, std::int64_t size) override {
    submit(clEnqueueWriteBuffer, buffer(to), CL_FALSE, to.offset, size, source);
  }
  void download(kit::Location from, void* destination, std::int64_t size) override {
    submit(clEnqueueReadBuffer, buffer(from), CL_FALSE, from.offset, size, destination);
  }
  void copy(kit::Location from, kit::Location to, std::int64_t size) override {
    submit(clEnqueueCopyBuffer, buffer(from), buffer(to), from.offset, to.offset, size);
  }
  void finish() override { check(clFinish(queue_.get()), XC_DEVICE_LOST); }

  void launch(const kit::Launch& launch) override {
    const auto& program = static_cast<const Program&>(launch.program);
    const auto kernel = create(clReleaseKernel, clCreateKernel, program.get(), launch.kernel);
    cl_uint count = 0;
    const auto pass = [&](std::span<const std::byte> argument) {
      check(clSetKernelArg(kernel.get(), count++, argument.size(), argument.data()));
    };
    for (void* const& handle : launch.buffers) pass(std::as_bytes(std::span(&handle, 1)));
    pass(launch.parameters);

    const std::size_t group_size = launch.group_size;
    const std::size_t items = launch.groups * group_size;
    submit(clEnqueueNDRangeKernel, kernel.get(), 1, nullptr, &items, &group_size);
  }

 private:
  static cl_mem buffer(kit::Location location) { return static_cast<cl_mem>(location.handle); }

  /// Calls a clEnqueue... function, and starts the work.
  template <class Enqueue, class... Arguments>
  void submit(Enqueue enqueue, Arguments... arguments) {
    check(enqueue(queue_.get(), arguments..., 0, nullptr, nullptr));
    check(clFlush(queue_.get()));
  }

  Owned<cl_command_queue> queue_;
};

class Driver final : public kit::Driver {
 public:
  explicit Driver(cl_device_id device)
      : device_(device),
        context_(create(clReleaseContext, clCreateContext, nullptr, 1, &device, nullptr, nullptr)) {
  }

  const kit::Target& target() const override { return target_; }

  void* allocate(kit::MemoryKind /*kind*/, std::int64_t size) override {
    cl_int result = CL_SUCCESS;
    void* handle = clCreateBuffer(context_.get(), CL_MEM_READ_WRITE, size, nullptr, &result);
    check(result, XC_OUT_OF_MEMORY);
    return handle;
  }
  void release(kit::MemoryKind /*kind*/, void* handle) noexcept override {
    clReleaseMemObject(static_cast<cl_mem>(handle));
  }

  kit::CompileResult compile(const kit::CompileRequest& request) override {
    return {.program = std::make_unique<Program>(context_.get(), device_, request.source.c_str())};
  }
  std::unique_ptr<kit::Queue> create_queue() override {
    return std::make_unique<Queue>(context_.get(), device_);
  }

 private:
  cl_device_id device_;
  Owned<cl_context> context_;
  kit::Target target_{.dialect = kit::opencl_dialect()};
};

class Platform final : public kit::Platform {
 public:
  Platform() {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr), XC_UNAVAILABLE);
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), XC_UNAVAILABLE);
  }

  kit::MemoryModel memory_model() const override { return {.device_container = "thin.buffer"}; }

  std::vector<kit::DeviceDescription> devices() const override {
    return {{.description = "The first OpenCL device",
             .memory = query(device_, CL_DEVICE_GLOBAL_MEM_SIZE),
             .max_allocation = query(device_, CL_DEVICE_MAX_MEM_ALLOC_SIZE)}};
  }

  std::unique_ptr<kit::Driver> open(int /*index*/) override {
    return std::make_unique<Driver>(device_);
  }

 private:
  cl_device_id device_ = nullptr;
};

std::unique_ptr<kit::Platform> start(const sdk::Host& /*host*/) {
  return std::make_unique<Platform>();
}

}  // namespace
}  // namespace thin

xc_status crosscast_plugin_init(const xc_host* host, xc_sink* sink) {
  return crosscast::kit::initialize(host, sink, thin::start);
}
