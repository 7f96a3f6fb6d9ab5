#pragma once

#include <cstdint>
#include <memory>

#include "files/tensor.hpp"
#include "model/encoder.hpp"

namespace crosscast::formats {

/// What becomes of one tensor. Its data is always row-major and little-endian.
struct OutputTensor {
  /// In place of an offset: it goes to no file, and is read as values in row-major order.
  static constexpr std::int64_t only_read = -1;

  const InputTensor* source;
  const ElementType* type;  ///< If it is quantised, that of the values on the way.
  std::int64_t offset = 0;  ///< From the start of the file.
  std::shared_ptr<Encoder> encoder = nullptr;

  /// Whether its tiles are arrays of values, and not the bytes of a file.
  bool goes_by_values() const {
    return offset == only_read || encoder || source->quantization != nullptr;
  }
  bool is_converted() const {
    return encoder || source->quantization != nullptr || type->name != source->type->name;
  }
  std::int64_t size_bytes() const {
    return encoder ? encoder->size_bytes() : type->size_of(element_count(source->shape));
  }
};

}  // namespace crosscast::formats
