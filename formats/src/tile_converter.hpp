#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "crosscast/array.hpp"
#include "crosscast/device.hpp"
#include "crosscast/mode.hpp"
#include "input_file.hpp"
#include "misfit.hpp"
#include "output_file.hpp"
#include "tensor.hpp"
#include "tiling.hpp"

namespace crosscast::formats {

/// Whether a tensor's elements come out in another order than they are stored in.
bool needs_transposing(const InputTensor& tensor);

/// A tensor's elements, or if it stays packed its bytes. Unless the tensor needs transposing, they
/// lie along one axis. Requires a tensor that is not empty.
IterationSpace space_of(const OutputTensor& tensor);

/// How many of those fit a buffer, before and after conversion.
std::int64_t tile_capacity(const OutputTensor& tensor, std::int64_t buffer_size);

/// The bytes that a tile takes in the input.
std::int64_t input_size(const OutputTensor& tensor, const IterationSpace& tile);

struct Conversion {
  Mode mode;
  Rounding rounding;
  /// Whether each tensor's name goes into its seed. That of a .npy file is only the file's own.
  bool has_names;

  /// For the elements from a row-major position on.
  Rounding rounding_at(const InputTensor& tensor, std::int64_t position) const;
};

/// Takes tiles from one file to the other, through buffers of its own. For one thread at a time.
class TileConverter {
 public:
  TileConverter(const InputFile& input, const OutputFile& output, const Device& device,
                const Conversion& conversion, std::int64_t buffer_size);

  /// Reads, converts and writes a tile of `space_of`. If a value does not fit it writes nothing,
  /// and returns the tile's first such value.
  std::optional<Misfit> convert(const OutputTensor& tensor, const IterationSpace& tile);

 private:
  /// The tile is in `current`. A step that cannot work in place fills `spare`, and swaps the two.
  struct Buffers {
    Array current;
    Array spare;

    Buffers(const Device& device, std::int64_t size);
  };

  std::span<std::byte> current_bytes(std::int64_t size) const;
  void read(const OutputTensor& tensor, const IterationSpace& tile) const;
  void transpose(const ElementType& type, const IterationSpace& tile);
  std::optional<Misfit> convert_long_doubles(const OutputTensor& tensor,
                                             const IterationSpace& tile);
  std::optional<Misfit> cast(const InputTensor& tensor, DType from, DType to,
                             const IterationSpace& tile);
  std::optional<Misfit> cast_where_it_lies(const InputTensor& tensor, const Array& source,
                                           const Array& destination,
                                           const IterationSpace& tile) const;
  void write(const OutputTensor& tensor, const IterationSpace& tile) const;

  const InputFile& input_;
  const OutputFile& output_;
  Conversion conversion_;
  Buffers host_;
  std::optional<Buffers> device_;  ///< Absent if the CPU converts.
};

}  // namespace crosscast::formats
