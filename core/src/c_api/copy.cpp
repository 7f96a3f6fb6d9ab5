// Copies that are complete on return.
#include "crosscast/copy.hpp"

#include <string>

#include "crosscast/creation.hpp"
#include "crosscast/detail/c_api/errors.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

namespace {

/// The caller's values, in the shape of `model`. `Void` may be const.
template <class Void>
Array wrap_values(const Array& model, xc_dtype dtype, std::int64_t size, Void* values) {
  const DType element = dtype_numbered(dtype);
  if (size % element.size() != 0 || size / element.size() != model.size()) {
    throw BadArgument("size", "is " + std::to_string(size) + " bytes, but must be that of " +
                                  std::to_string(model.size()) + " elements of " +
                                  std::string(element.name()));
  }
  require_list(size, values, "values");
  return model.device().runtime().wrap_bytes(values, element, model.shape());
}

}  // namespace

crosscast_status crosscast_copy(crosscast_array* source, crosscast_array* destination,
                                const crosscast_copy_options* options, crosscast_error** error) {
  return guard(error, [&] {
    copy_rounded(value_of(source, "source"), value_of(destination, "destination"),
                 rounding_of(options), copy_options_of(options));
  });
}

crosscast_status crosscast_array_to(crosscast_array* array, crosscast_device* device,
                                    xc_dtype dtype, const crosscast_copy_options* options,
                                    crosscast_array** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const Array& source = value_of(array, "array");
    const CopyOptions settings = copy_options_of(options);
    Array destination =
        empty(device != nullptr ? value_of(device, "device").device : source.device(),
              source.shape(), dtype != 0 ? dtype_numbered(dtype) : source.dtype());
    copy_rounded(source, destination, rounding_of(options), settings);
    return destination;
  });
}

crosscast_status crosscast_array_read(crosscast_array* array, xc_dtype dtype, int64_t size,
                                      void* values, const crosscast_copy_options* options,
                                      crosscast_error** error) {
  return guard(error, [&] {
    const Array& source = value_of(array, "array");
    copy_rounded(source, wrap_values(source, dtype, size, values), rounding_of(options),
                 copy_options_of(options));
  });
}

crosscast_status crosscast_array_write(crosscast_array* array, xc_dtype dtype, int64_t size,
                                       const void* values, const crosscast_copy_options* options,
                                       crosscast_error** error) {
  return guard(error, [&] {
    const Array& destination = value_of(array, "array");
    copy_rounded(wrap_values(destination, dtype, size, values), destination, rounding_of(options),
                 copy_options_of(options));
  });
}
