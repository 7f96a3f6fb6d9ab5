// What the file formats have in common: where tensors lie in a file, and how they are stored.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "crosscast/dims.hpp"
#include "crosscast/formats/printable.hpp"
#include "element_type.hpp"

namespace crosscast::formats {

static_assert(std::endian::native == std::endian::little,
              "little-endian files are read and written without swapping their bytes");

struct InputTensor {
  std::string name;
  const ElementType* type = nullptr;
  Dims shape;
  std::int64_t offset = 0;  ///< From the start of the file.
  std::int64_t size_bytes = 0;
  bool is_column_major = false;
  bool is_big_endian = false;
};

/// What a header says, once it has been checked against its file.
struct Contents {
  std::vector<InputTensor> tensors;  ///< In the order of their data.
  std::string metadata;              ///< The JSON text of safetensors' object; empty if none.
};

/// Always row-major and little-endian.
struct OutputTensor {
  const InputTensor* source;
  const ElementType* type;
  std::int64_t offset = 0;  ///< From the start of the file.

  bool is_converted() const { return type->name != source->type->name; }
  std::int64_t size_bytes() const {
    return type != source->type ? type->size_of(element_count(source->shape)) : source->size_bytes;
  }
};

/// How messages refer to a tensor.
inline std::string label(const InputTensor& tensor) { return "tensor " + in_quotes(tensor.name); }

}  // namespace crosscast::formats
