// The driver's functions for loading modules and launching their kernels.
#include <cuda.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "grid.hpp"
#include "image.hpp"
#include "launch_limits.hpp"
#include "machine.hpp"

using namespace fake_cuda;

namespace {

/// Machine code runs on later GPUs of its own generation, and PTX on all later ones.
bool runs_on(const Image& image, const Gpu& gpu) {
  return image.architecture <= gpu.architecture &&
         (!image.is_cubin || image.architecture / 10 == gpu.architecture / 10);
}

bool is_within(Triple size, Triple limit) {
  return std::min({size.x, size.y, size.z}) > 0 && size.x <= limit.x && size.y <= limit.y &&
         size.z <= limit.z;
}

void check_limits(const KernelEntry& kernel, Triple grid, Triple block,
                  std::size_t dynamic_shared) {
  require(is_within(grid, max_grid_size), CUDA_ERROR_INVALID_VALUE,
          "the grid is empty or too large");
  const std::size_t threads = std::size_t{block.x} * block.y * block.z;
  require(is_within(block, max_block_size) && threads <= max_block_threads,
          CUDA_ERROR_INVALID_VALUE, "the block is empty or too large");
  require(threads <= kernel.launch_bound, CUDA_ERROR_INVALID_VALUE,
          "the block exceeds the kernel's launch bounds");
  require(kernel.shared_end - kernel.shared_begin + dynamic_shared <= max_shared_bytes,
          CUDA_ERROR_INVALID_VALUE, "the block needs too much shared memory");

  std::size_t end = 0;
  for (const Parameter& parameter : std::span(kernel.parameters, kernel.parameter_count)) {
    end = (end + parameter.alignment - 1) / parameter.alignment * parameter.alignment;
    end += parameter.size;
  }
  require(end <= max_parameter_bytes, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
          "the parameters are too large");
}

/// A launch's copy of its arguments. Pointers among them lead to where the bytes really are.
class Arguments {
 public:
  Arguments(Machine& machine, const KernelEntry& kernel, void* const* given) {
    require(given != nullptr || kernel.parameter_count == 0, CUDA_ERROR_INVALID_VALUE,
            "the kernel's arguments are missing");
    for (const Parameter& parameter : std::span(kernel.parameters, kernel.parameter_count)) {
      const auto* first = static_cast<const std::byte*>(*given++);
      require(first != nullptr, CUDA_ERROR_INVALID_VALUE, "an argument is missing");
      std::vector<std::byte>& value = values_.emplace_back(first, first + parameter.size);
      if (parameter.is_pointer) translate(machine, value);
    }
  }

  std::vector<void*> pointers() {
    std::vector<void*> result;
    result.reserve(values_.size());
    for (std::vector<std::byte>& value : values_) result.push_back(value.data());
    return result;
  }

 private:
  void translate(Machine& machine, std::span<std::byte> value) {
    CUdeviceptr address = 0;
    std::memcpy(&address, value.data(), sizeof(address));
    if (address == 0) return;
    const auto& allocation = used_.emplace_back(machine.find(address));
    require(allocation != nullptr, CUDA_ERROR_INVALID_VALUE, "an argument is in no allocation");
    const Context& context = machine.current();
    require(allocation->kind != Allocation::Kind::device || allocation->context == &context ||
                context.peers.contains(allocation->context),
            CUDA_ERROR_INVALID_VALUE, "an argument is in another context's memory");
    const std::byte* bytes = allocation->bytes_at(address);
    std::memcpy(value.data(), static_cast<const void*>(&bytes), sizeof(address));
  }

  std::vector<std::vector<std::byte>> values_;
  std::vector<std::shared_ptr<Allocation>> used_;
};

}  // namespace

CUresult cuModuleLoadData(CUmodule* handle, const void* data) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    Context& context = machine.current();
    require(data != nullptr, CUDA_ERROR_INVALID_VALUE, "the image is null");
    const std::optional<Image> image = parse_image(static_cast<const char*>(data));
    if (!image) throw Refusal{CUDA_ERROR_INVALID_IMAGE};
    require(runs_on(*image, machine.gpu(context.device)), CUDA_ERROR_NO_BINARY_FOR_GPU,
            "the image is for another architecture");
    give(handle, machine.modules.add(
                     {&context, std::make_shared<HostModule>(image->source, image->architecture)}));
  });
}

CUresult cuModuleUnload(CUmodule handle) {
  return driver_call(__func__, Role::conclude, [&](Machine& machine) {
    machine.require_current(machine.modules.at(handle).context);
    const auto code = std::move(machine.modules.objects.extract(handle).mapped().code);
    require(code.use_count() == 1, CUDA_SUCCESS, "queued work still uses the module");
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    const Module& module = machine.modules.at(handle);
    machine.require_current(module.context);
    const KernelEntry* entry = module.code->find(name);
    if (entry == nullptr) throw Refusal{CUDA_ERROR_NOT_FOUND};
    give(function, machine.functions.add({handle, entry}));
  });
}

CUresult cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z,
                        unsigned dynamic_shared, CUstream stream, void** arguments, void** extra) {
  return driver_call(__func__, Role::work, [&](Machine& machine) {
    const Function& function = machine.functions.at(handle);
    const Module& module = machine.modules.at(function.module);
    machine.require_current(module.context);
    require(extra == nullptr, CUDA_ERROR_INVALID_VALUE,
            "the fake driver takes no packed arguments");

    const KernelEntry& kernel = *function.entry;
    const Triple grid{grid_x, grid_y, grid_z};
    const Triple block{block_x, block_y, block_z};
    check_limits(kernel, grid, block, dynamic_shared);
    machine.submit(machine.stream(stream),
                   [code = module.code, &kernel, grid, block,
                    kept = Arguments(machine, kernel, arguments)]() mutable {
                     run_grid(kernel, grid, block, kept.pointers().data());
                   });
  });
}
