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

/// Tiles that fit buffers of `buffer_size` bytes, before and after conversion. The positions in
/// them are the tensor's row-major ones, or for a packed type those of its bytes. Requires a tensor
/// that is not empty.
Tiling tiling_for(const OutputTensor& tensor, std::int64_t buffer_size);

/// The bytes that a tile takes in the input.
std::int64_t input_size(const OutputTensor& tensor, const Tile& tile);

/// Takes tiles from one file to the other, through buffers of its own. For one thread at a time.
class TileConverter {
 public:
  TileConverter(const InputFile& input, const OutputFile& output, const Device& device, Mode mode,
                std::int64_t buffer_size);

  /// Reads, converts and writes a tile of `tiling_for`. If a value does not fit it writes nothing,
  /// and returns the tile's first such value.
  std::optional<Misfit> convert(const OutputTensor& tensor, const Tile& tile);

 private:
  /// The tile is in `current`. A step that cannot work in place fills `spare`, and swaps the two.
  struct Buffers {
    Array current;
    Array spare;

    Buffers(const Device& device, std::int64_t size);
  };

  std::span<std::byte> current_bytes(const ElementType& type, const Tile& tile) const;
  void read(const InputTensor& tensor, const Tile& tile) const;
  void transpose(const ElementType& type, const Tile& tile);
  std::optional<Misfit> cast(DType from, DType to, const Tile& tile);
  void write(const OutputTensor& tensor, const Tile& tile) const;

  const InputFile& input_;
  const OutputFile& output_;
  Mode mode_;
  Buffers host_;
  std::optional<Buffers> device_;  ///< Absent if the CPU converts.
};

}  // namespace crosscast::formats
