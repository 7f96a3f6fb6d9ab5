#include "quantization/block_encoding.hpp"

#include <algorithm>

#include "algorithms/operands.hpp"
#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "crosscast/runtime.hpp"
#include "runtime/access.hpp"
#include "runtime/runtime_state.hpp"
#include "values/shape.hpp"
#include "values/shape_pattern.hpp"

namespace crosscast::detail {
namespace {

/// The N of a lone parameter of this dtype and the shape [count, N]. Zero for anything else.
std::int64_t row_length(const std::vector<KernelParameter>& parameters, DType dtype) {
  if (parameters.size() != 1 || parameters[0].dtype != dtype) return 0;
  const std::optional<ShapePattern> pattern = ShapePattern::parse(parameters[0].shape);
  return pattern ? pattern->row_length() : 0;
}

/// Starting every backend can load large drivers, so the one that the name starts with is asked
/// first.
Kernel find_decoder(const Device& device, std::string_view name) {
  if (std::optional<Kernel> own = find_kernel(device, name)) return *own;
  const Runtime runtime = device.runtime();
  Access::state(runtime)->start_if_present(name.substr(0, name.find('.')));
  const std::optional<Kernel> on_host = find_kernel(runtime.cpu(), name);
  return on_host ? *on_host : Kernel(runtime, name);
}

}  // namespace

BlockEncoding::BlockEncoding(const Device& device, std::string_view name)
    : decoder_(find_decoder(device, name)) {
  const KernelSignature& signature = decoder_.versions().front().signature;
  bytes_ = row_length(signature.inputs, uint8);
  elements_ = row_length(signature.outputs, float32);
  if (bytes_ == 0 || elements_ == 0 || !signature.scalars.empty()) {
    refuse("use " + decoder_.name() + " as a block encoding",
           "its kernel is " + to_string(signature) +
               ", and not (uint8[count, BYTES]) -> (float32[count, ELEMENTS])");
  }
}

void BlockEncoding::decode(const Array& blocks, const Array& destination, Mode mode) const {
  if (!destination.is_contiguous()) {
    const Array dense = empty_like(destination);
    decode(blocks, dense, mode);
    return copy(dense, destination);
  }
  const Array rows =
      (blocks.is_contiguous() ? blocks : blocks.clone()).reshape({blocks.size() / bytes_, bytes_});
  const Array results = destination.reshape({rows.shape()[0], elements_});
  if (destination.dtype() == float32) {
    decoder_.call({rows}, {results});
    return;
  }

  // On the host, a strip's floats stay in the cache until they are converted.
  const std::int64_t strip_size = destination.is_host_accessible() ? 1 << 15 : 1 << 22;
  const std::int64_t step =
      std::min(std::max<std::int64_t>(strip_size / elements_, 1), rows.shape()[0]);
  const Array buffer = empty(destination.device(), {step, elements_}, float32);
  for (std::int64_t first = 0; first < rows.shape()[0]; first += step) {
    const Array strip = results.slice(0, {first, first + step});
    const Array floats = buffer.slice(0, {0, strip.shape()[0]});
    decoder_.call({rows.slice(0, {first, first + step})}, {floats});
    try {
      copy(floats, strip, {.mode = mode});
    } catch (const ConversionError& error) {
      const std::int64_t position = (first + error.index()[0]) * elements_ + error.index()[1];
      throw ConversionError({unravel(position, destination.shape()), error.value(), float32,
                             destination.dtype(), mode});
    }
  }
}

}  // namespace crosscast::detail
