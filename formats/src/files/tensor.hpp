// What the file formats have in common: where tensors lie in a file, and how they are stored.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crosscast/dims.hpp"
#include "crosscast/formats/printable.hpp"
#include "files/element_type.hpp"
#include "io/source.hpp"

namespace crosscast::formats {

static_assert(std::endian::native == std::endian::little,
              "little-endian files are read and written without swapping their bytes");

inline constexpr std::size_t most_tensors = 250'000;

struct Quantization;

/// A plugin's block encoding, as a file names it.
struct BlockType {
  std::string_view name;
  int elements;
  int bytes;
};

/// A tensor of a file, or the values for which some of those stand together. It is kept small,
/// since `most_tensors` of them must fit the limit on memory.
struct InputTensor {
  std::string name;
  const ElementType* type = nullptr;
  Dims shape;
  std::int64_t offset = 0;  ///< From the start of the source.
  std::int64_t size_bytes = 0;
  bool is_column_major = false;
  bool is_big_endian = false;
  const Source* source = nullptr;
  /// In elements, and none is negative. Null if it is dense, in one of the two orders.
  const Dims* strides = nullptr;
  /// If this is set, the tensor is bytes, and its last axis holds whole blocks.
  const BlockType* block_type = nullptr;

  /// For a tensor of a file that is codes or scales: the values that it serves.
  const InputTensor* whole = nullptr;
  /// For those values: how to compute them. Their type is float32, and their size that of the
  /// parts.
  const Quantization* quantization = nullptr;
};

/// What a header says, once it has been checked against its file.
struct Contents {
  std::vector<InputTensor> tensors;  ///< In the order of their data.
  std::string metadata;              ///< The JSON text of an object of strings; empty if none.
  std::vector<std::string> warnings = {};
  /// Owns what the tensors point to, other than the file: strides, or the members of an archive.
  std::shared_ptr<const void> owner = nullptr;
  /// The names of the arrays that hold no numbers, and so are not among the tensors.
  std::vector<std::string> not_numbers = {};
};

/// A tensor in an output's header. Its data is row-major and little-endian.
struct Entry {
  std::string_view name;
  const char* suffix;  ///< The rest of its name.
  const ElementType* type;
  const Dims* shape;
  std::int64_t* offset;  ///< Where to put that of its data, from the start of the file.

  std::int64_t size_bytes() const { return type->size_of(element_count(*shape)); }
};

/// Rejects the file if two have one name.
void require_distinct_names(const Source& file, std::span<const InputTensor> tensors);
/// Rejects the file if it has more than `most_tensors`.
void require_few_tensors(const Source& file, std::uint64_t count);

/// How messages refer to a tensor.
inline std::string label(const InputTensor& tensor) { return "tensor " + in_quotes(tensor.name); }

}  // namespace crosscast::formats
