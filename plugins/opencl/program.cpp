#include "program.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace crosscast::opencl {

Program::Program(Owned<cl_program> program, cl_device_id device, const std::string& options)
    : program_(std::move(program)), device_(device) {
  const cl_int result =
      clBuildProgram(program_.get(), 1, &device, options.c_str(), nullptr, nullptr);
  if (result == CL_BUILD_PROGRAM_FAILURE) {
    throw sdk::Failure(
        XC_COMPILE_ERROR,
        "a kernel did not compile:\n" + query<std::string>(clGetProgramBuildInfo, program_.get(),
                                                           device, CL_PROGRAM_BUILD_LOG));
  }
  check(result, "clBuildProgram");
}

std::string Program::binary() const {
  // An application's context may have other devices, and each has a place in these lists.
  const auto count = query<cl_uint>(clGetProgramInfo, program_.get(), CL_PROGRAM_NUM_DEVICES);
  const auto fetch = [&](cl_program_info name, auto& list) {
    return clGetProgramInfo(program_.get(), name, count * sizeof(void*),
                            static_cast<void*>(list.data()), nullptr) == CL_SUCCESS;
  };
  std::vector<cl_device_id> devices(count);
  std::vector<std::size_t> sizes(count);
  if (!fetch(CL_PROGRAM_DEVICES, devices) || !fetch(CL_PROGRAM_BINARY_SIZES, sizes)) return {};

  std::vector<std::string> binaries(count);
  std::vector<char*> addresses(count);
  for (cl_uint k = 0; k < count; ++k) addresses[k] = binaries[k].assign(sizes[k], '\0').data();
  const auto own = std::ranges::find(devices, device_);
  if (own == devices.end() || !fetch(CL_PROGRAM_BINARIES, addresses)) return {};
  return binaries[own - devices.begin()];
}

void Program::launch(cl_command_queue queue, const kit::Launch& launch) const {
  const std::scoped_lock lock(mutex_);
  Owned<cl_kernel>& kernel = kernels_[launch.kernel];
  if (!kernel) kernel = create("clCreateKernel", clCreateKernel, program_.get(), launch.kernel);

  cl_uint position = 0;
  for (void* const& buffer : launch.buffers) {
    check(
        clSetKernelArg(kernel.get(), position++, sizeof(void*), static_cast<const void*>(&buffer)),
        "clSetKernelArg");
  }
  check(clSetKernelArg(kernel.get(), position, launch.parameters.size(), launch.parameters.data()),
        "clSetKernelArg");
  const std::size_t group_size = launch.group_size;
  const std::size_t items = launch.groups * group_size;
  check(clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &items, &group_size, 0, nullptr,
                               nullptr),
        "clEnqueueNDRangeKernel");
}

}  // namespace crosscast::opencl
