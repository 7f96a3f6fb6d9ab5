// How some tensors of a file stand for the values of one.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "crosscast/array.hpp"
#include "crosscast/device.hpp"
#include "files/tensor.hpp"

namespace crosscast::formats {

/// Rows are decoded and encoded whole, so this bounds the memory.
inline constexpr std::int64_t longest_row = 1 << 20;

struct Quantization {
  std::string scheme;
  std::vector<const InputTensor*> parts = {};      ///< The codes come first.
  std::string problem = {};                        ///< Why it cannot be decoded. Empty if it can.
  std::optional<DType> code_dtype = std::nullopt;  ///< Absent if it is just that of their tensor.
  /// `decode` starts at a multiple of this, and ends at one or at the tensor's end.
  std::int64_t granule = 1;
  /// Whether a run of its values lies all over the file, so that long runs are far quicker.
  bool is_scattered = false;
  /// Fills a contiguous host array of one axis, from a row-major position on.
  std::function<void(std::int64_t first, const Array& values, Mode mode)> decode = {};
};

/// Why a quantised tensor cannot be decoded, which may be for want of a plugin. Empty if it can.
std::string decoding_problem(const Device& cpu, const InputTensor& tensor);
/// Throws Error if there is one.
void require_decodable(const Device& cpu, const InputTensor& tensor);

/// The same as `decode`, for any range. The index of a ConversionError means nothing.
void decode_into(const InputTensor& tensor, std::int64_t first, const Array& values, Mode mode);

}  // namespace crosscast::formats
