#include "model/quantization.hpp"

#include <algorithm>

#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/sdk/detail/arithmetic.hpp"
#include "io/file_error.hpp"

namespace crosscast::formats {

std::string decoding_problem(const Device& cpu, const InputTensor& tensor) {
  const Quantization& quantization = *tensor.quantization;
  try {
    if (quantization.problem.empty())
      quantization.decode(0, empty(cpu, {0}, float32), Mode::checked);
    return quantization.problem;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unavailable) throw;
    return "no plugin that the config allows has a decoder of that name";
  }
}

void require_decodable(const Device& cpu, const InputTensor& tensor) {
  const std::string problem = decoding_problem(cpu, tensor);
  if (problem.empty()) return;
  fail(ErrorCode::file_format, tensor.source->path(),
       "cannot dequantise " + label(tensor) + ", which is " + tensor.quantization->scheme + ": " +
           problem + "; " + raw_option() + " takes the codes and scales as they are");
}

void decode_into(const InputTensor& tensor, std::int64_t first, const Array& values, Mode mode) {
  const Quantization& quantization = *tensor.quantization;
  const std::int64_t granule = quantization.granule;
  const std::int64_t start = first / granule * granule;
  const std::int64_t end =
      std::min(sdk::detail::divide_up(first + values.size(), granule) * granule,
               element_count(tensor.shape));
  if (end - start == values.size()) return quantization.decode(first, values, mode);

  const Array more = empty(values.device(), {end - start}, float32);
  quantization.decode(start, more, mode);
  copy(more.offset(first - start, values.size()), values, {.mode = mode});
}

}  // namespace crosscast::formats
