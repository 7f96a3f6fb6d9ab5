// The kernels that plugins register by name.
#include "crosscast/kernel.hpp"

#include <vector>

#include "crosscast/detail/c_api/errors.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

crosscast_status crosscast_kernel_find(crosscast_runtime* runtime, const char* name,
                                       crosscast_kernel** result, crosscast_error** error) {
  return produce(result, error,
                 [&] { return Kernel(value_of(runtime, "runtime"), text_of(name, "name")); });
}

crosscast_status crosscast_kernel_find_on(crosscast_device* device, const char* name,
                                          crosscast_kernel** result, crosscast_error** error) {
  return produce(result, error,
                 [&] { return Kernel(value_of(device, "device").device, text_of(name, "name")); });
}

crosscast_status crosscast_kernel_call(crosscast_kernel* kernel, int32_t input_count,
                                       crosscast_array* const* inputs, int32_t output_count,
                                       crosscast_array* const* outputs, int32_t scalar_count,
                                       crosscast_expression* const* scalars,
                                       crosscast_device** chosen, crosscast_error** error) {
  clear(chosen);
  return guard(error, [&] {
    require_list(scalar_count, scalars, "scalars");
    std::vector<Scalar> literals;
    literals.reserve(scalar_count);
    for (std::int32_t k = 0; k < scalar_count; ++k) {
      literals.push_back(literal_of(scalars[k], {"scalars", k}));
    }
    const Device device = value_of(kernel, "kernel")
                              .call(values_of(input_count, inputs, "inputs"),
                                    values_of(output_count, outputs, "outputs"), literals);
    if (chosen == nullptr) return;
    *chosen = make_handle<crosscast_device>([&] { return DescribedDevice(device); }).release();
  });
}
