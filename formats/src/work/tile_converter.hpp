#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "crosscast/array.hpp"
#include "crosscast/device.hpp"
#include "crosscast/mode.hpp"
#include "io/sink.hpp"
#include "work/misfit.hpp"
#include "work/output_tensor.hpp"
#include "work/tiling.hpp"

namespace crosscast::formats {

/// Of the floats that became integers, or floats of 8 bits or fewer.
struct ZeroCounts {
  std::atomic<std::int64_t> values = 0;
  std::atomic<std::int64_t> became_zero = 0;
};

struct Conversion {
  Device device;
  Mode mode;
  Rounding rounding = {};
  /// Whether each tensor's name goes into its seed. That of a .npy file is only the file's own.
  bool has_names = true;
  bool can_skip = false;        ///< As for `throw_misfit`.
  ZeroCounts* zeros = nullptr;  ///< May be null.

  /// For the elements from a row-major position on.
  Rounding rounding_at(const InputTensor& tensor, std::int64_t position) const;
};

/// Takes tiles from their files to a sink, through buffers of its own. For one thread at a time.
class TileConverter {
 public:
  TileConverter(const Sink& output, const Conversion& conversion, std::int64_t buffer_size);

  /// Reads, converts and writes a tile of `space_of`. If a value does not fit it writes nothing,
  /// and returns the tile's first such value.
  std::optional<Misfit> operator()(const OutputTensor& tensor, const IterationSpace& tile);

 private:
  /// The tile is in `current`. A step that cannot work in place fills `spare`, and swaps the two.
  struct Buffers {
    Array current;
    Array spare;

    Buffers(const Device& device, std::int64_t size);
  };

  std::span<std::byte> current_bytes(std::int64_t size) const;
  void keep(const Array& values) const;
  std::optional<Misfit> convert_stored(const OutputTensor& tensor, const IterationSpace& tile);
  std::optional<Misfit> decode(const OutputTensor& tensor, const IterationSpace& tile);
  std::optional<Misfit> encode(const OutputTensor& tensor, const IterationSpace& tile) const;
  void count_zeros(DType from, DType to, std::int64_t count) const;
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

  const Sink& output_;
  const Conversion& conversion_;
  Device cpu_;
  Buffers host_;
  std::optional<Buffers> device_;  ///< Absent if the CPU converts.
};

}  // namespace crosscast::formats
