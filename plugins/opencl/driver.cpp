#include "driver.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "corrections.hpp"
#include "program.hpp"
#include "queue.hpp"

namespace crosscast::opencl {
namespace {

using kit::MemoryKind;

void require(bool condition, const char* problem) {
  if (!condition) throw sdk::Failure(XC_INVALID_ARGUMENT, problem);
}

kit::Dialect dialect_of(cl_device_id device, const Capabilities& capabilities) {
  kit::Dialect dialect = kit::opencl_dialect({.has_double = capabilities.has_double});
  dialect.compute_prelude += corrections_for(device);
  return dialect;
}

std::string options_for(cl_device_id device, const Capabilities& capabilities) {
  std::string options = "-cl-std=CL1.2 -w";
  if (capabilities.flush_to_zero) options += " -cl-denorms-are-zero";
  if (can_divide_correctly(device)) options += " -cl-fp32-correctly-rounded-divide-sqrt";
  return options;
}

kit::Target target_of(cl_device_id device, const Capabilities& capabilities,
                      const std::string& options) {
  std::string compiler = platform_info(device, CL_PLATFORM_VERSION);
  for (const cl_device_info name :
       {CL_DEVICE_VENDOR, CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION}) {
    compiler.append("\n").append(device_info<std::string>(device, name));
  }
  const auto group_size = device_info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  return {
      .dialect = dialect_of(device, capabilities),
      .compiler_identity = compiler + "\n" + options,
      .is_serial = capabilities.is_serial,
      .cache_size = device_info<cl_long>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
      .max_group_size = static_cast<int>(std::min<std::size_t>(group_size, 1024)),
      .max_parameter_size =
          static_cast<std::int64_t>(device_info<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE)),
      .compute_units = static_cast<int>(device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS))};
}

class Driver final : public kit::Driver {
 public:
  Driver(Owned<cl_context> context, cl_device_id device, const Capabilities& capabilities)
      : context_(std::move(context)),
        device_(device),
        is_cpu_(capabilities.is_cpu),
        own_queue_(new_queue()),
        options_(options_for(device, capabilities)),
        target_(target_of(device, capabilities, options_)) {}

  const kit::Target& target() const override { return target_; }

  void* allocate(MemoryKind kind, std::int64_t size) override {
    // A CPU's buffers are host memory in any case. Saying so makes PoCL allocate here, where it
    // reports a failure, and not at the first use, where it aborts the process.
    const bool is_host_memory = kind == MemoryKind::pinned || is_cpu_;
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (is_host_memory ? CL_MEM_ALLOC_HOST_PTR : 0);
    Owned<cl_mem> buffer =
        create("clCreateBuffer", clCreateBuffer, context_.get(), flags, size, nullptr);
    if (kind == MemoryKind::pinned) return map(std::move(buffer), size);

    // Drivers put off finding the memory until it is used, and this is a use.
    cl_mem handle = buffer.get();
    check(clEnqueueMigrateMemObjects(own_queue_.get(), 1, &handle,
                                     CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr),
          "clEnqueueMigrateMemObjects");
    check_wait(clFinish(own_queue_.get()), "clFinish");
    return buffer.release();
  }

  void release(MemoryKind kind, void* handle) noexcept override {
    if (kind == MemoryKind::device) return Release()(static_cast<cl_mem>(handle));
    const std::scoped_lock lock(mutex_);
    const auto mapping = mappings_.extract(handle);
    clEnqueueUnmapMemObject(own_queue_.get(), mapping.mapped().get(), handle, 0, nullptr, nullptr);
    clFinish(own_queue_.get());
  }

  std::int64_t inspect_memory(MemoryKind kind, void* handle) override {
    require(kind == MemoryKind::device,
            "only a cl_mem can be wrapped; Runtime::wrap takes host memory");
    require(handle != nullptr, "the cl_mem is null");
    const auto info = [buffer = static_cast<cl_mem>(handle)]<class Value>(cl_mem_info name, Value) {
      return query<Value>(clGetMemObjectInfo, buffer, name);
    };
    require(info(CL_MEM_CONTEXT, cl_context{}) == context_.get(),
            "the cl_mem belongs to another context; get its device from adopt_device");
    require(info(CL_MEM_TYPE, cl_mem_object_type{}) == CL_MEM_OBJECT_BUFFER,
            "the cl_mem is not a buffer");
    require(info(CL_MEM_HOST_PTR, std::uintptr_t{}) % 16 == 0,
            "the cl_mem uses host memory that is not aligned to 16 bytes");
    return static_cast<std::int64_t>(info(CL_MEM_SIZE, std::size_t{}));
  }

  kit::CompileResult compile(const kit::CompileRequest& request) override {
    const char* text = request.source.c_str();
    auto program =
        std::make_unique<Program>(create("clCreateProgramWithSource", clCreateProgramWithSource,
                                         context_.get(), 1, &text, nullptr),
                                  device_, options_);
    std::string binary = request.wants_binary ? program->binary() : "";
    return {std::move(program), std::move(binary)};
  }

  std::unique_ptr<kit::Program> load(const std::string& binary) override {
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    return std::make_unique<Program>(create("clCreateProgramWithBinary", clCreateProgramWithBinary,
                                            context_.get(), 1, &device_, &size, &bytes, nullptr),
                                     device_, options_);
  }

  std::unique_ptr<kit::Queue> create_queue() override { return make_queue(new_queue()); }

  std::unique_ptr<kit::Queue> wrap_queue(void* handle) override {
    auto* queue = static_cast<cl_command_queue>(handle);
    require(queue != nullptr, "the cl_command_queue is null");
    require(query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) == context_.get() &&
                query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) == device_,
            "the queue belongs to another context or device; get its own from adopt_device");
    require((query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
             CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0,
            "the queue runs out of order, and a stream must run in order");
    check(clRetainCommandQueue(queue), "clRetainCommandQueue");
    return make_queue(Owned<cl_command_queue>(queue));
  }

  void* native_handle(std::string_view name) override {
    require(name == "context" || name == "device", R"(there are only "context" and "device")");
    return name == "context" ? static_cast<void*>(context_.get()) : device_;
  }

 private:
  Owned<cl_command_queue> new_queue() const {
    return create("clCreateCommandQueue", clCreateCommandQueue, context_.get(), device_, 0);
  }

  /// OpenCL has no call for pinned memory. What drivers pin is a host buffer that stays mapped.
  void* map(Owned<cl_mem> buffer, std::int64_t size) {
    cl_int result = CL_SUCCESS;
    void* address =
        clEnqueueMapBuffer(own_queue_.get(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           size, 0, nullptr, nullptr, &result);
    check(result, "clEnqueueMapBuffer");
    const std::scoped_lock lock(mutex_);
    mappings_.emplace(address, std::move(buffer));
    return address;
  }

  Owned<cl_context> context_;
  cl_device_id device_;
  bool is_cpu_;
  Owned<cl_command_queue> own_queue_;  ///< For allocating and releasing.
  std::string options_;
  kit::Target target_;

  std::mutex mutex_;
  std::map<void*, Owned<cl_mem>> mappings_;
};

}  // namespace

std::unique_ptr<kit::Driver> make_driver(Owned<cl_context> context, cl_device_id device,
                                         const Capabilities& capabilities) {
  return std::make_unique<Driver>(std::move(context), device, capabilities);
}

}  // namespace crosscast::opencl
