// Packed and quantised arrays.
#include "crosscast/quantize.hpp"

#include <utility>

#include "crosscast/detail/c_api/errors.hpp"
#include "crosscast/packing.hpp"
#include "quantization/schemes.hpp"

using namespace crosscast;
using namespace crosscast::c_api;

crosscast_status crosscast_pack(crosscast_array* values, crosscast_array** result,
                                crosscast_error** error) {
  return produce(result, error, [&] { return pack(value_of(values, "values")); });
}

crosscast_status crosscast_unpack(crosscast_array* bytes, xc_dtype dtype, int32_t rank,
                                  const int64_t* shape, crosscast_array** result,
                                  crosscast_error** error) {
  return produce(result, error, [&] {
    return unpack(value_of(bytes, "bytes"), dtype_numbered(dtype), dims_of(rank, shape, "shape"));
  });
}

crosscast_status crosscast_quantize(crosscast_array* values, const char* scheme,
                                    const crosscast_quantize_options* options,
                                    crosscast_quantized** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const crosscast_quantize_options given = options_of(options);
    QuantizeOptions settings{.scale_dtype = optional_dtype_numbered(given.scale_dtype)};
    if (given.scales != nullptr) settings.scales = parse_scales(given.scales);
    if (given.group_size != 0) settings.group_size = given.group_size;
    if (given.largest_magnitude != 0) settings.largest_magnitude = given.largest_magnitude;
    return quantize(value_of(values, "values"), text_of(scheme, "scheme"), settings);
  });
}

crosscast_status crosscast_quantized_create(const char* scheme, crosscast_array* codes,
                                            crosscast_array* scales, float tensor_scale,
                                            crosscast_quantized** result, crosscast_error** error) {
  return produce(result, error, [&] {
    const std::string_view name = text_of(scheme, "scheme");
    const bool is_encoding = scales == nullptr && detail::find_scheme(name) == nullptr;
    if (is_encoding) return QuantizedArray(name, value_of(codes, "codes"));
    return QuantizedArray(name, value_of(codes, "codes"), value_of(scales, "scales"), tensor_scale);
  });
}

crosscast_status crosscast_quantized_get_info(crosscast_quantized* quantized,
                                              crosscast_quantized_info* info,
                                              crosscast_error** error) {
  return guard(error, [&] {
    const QuantizedArray& array = value_of(quantized, "quantized");
    write_info(info,
               crosscast_quantized_info{.scheme = array.scheme().c_str(),
                                        .rank = static_cast<std::int32_t>(array.shape().size()),
                                        .tensor_scale = array.tensor_scale(),
                                        .shape = array.shape().data(),
                                        .block_shape = array.block_shape().data()});
  });
}

crosscast_status crosscast_quantized_get_parts(crosscast_quantized* quantized,
                                               crosscast_array** codes, crosscast_array** scales,
                                               crosscast_error** error) {
  return produce_both({codes, "codes"}, {scales, "scales"}, error, [&] {
    const QuantizedArray& array = value_of(quantized, "quantized");
    return std::pair(array.codes(), array.scales());
  });
}

crosscast_status crosscast_dequantize(crosscast_quantized* quantized, crosscast_array* destination,
                                      const crosscast_dequantize_options* options,
                                      crosscast_error** error) {
  return guard(error, [&] {
    dequantize_into(value_of(quantized, "quantized"), value_of(destination, "destination"),
                    mode_numbered(options_of(options).mode));
  });
}
