#include "tile_converter.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "crosscast/runtime.hpp"
#include "long_double.hpp"

namespace crosscast::formats {
namespace {

/// The bytes at one position of a tile. Packed types are never converted, so they move as bytes.
std::int64_t unit_size(const ElementType& type) { return std::max(type.size(), 1); }

Dims without_unit_axes(const Dims& shape) {
  Dims kept;
  for (const std::int64_t extent : shape) {
    if (extent != 1) kept.push_back(extent);
  }
  return kept;
}

/// With the size known, compilers make one instruction of each reversal.
template <std::size_t Size>
void reverse_each(std::span<std::byte> bytes) {
  for (std::size_t start = 0; start < bytes.size(); start += Size) {
    std::byte word[Size];
    std::memcpy(word, &bytes[start], Size);
    for (std::size_t k = 0; k < Size; ++k) bytes[start + k] = word[Size - 1 - k];
  }
}

void swap_byte_order(std::span<std::byte> bytes, const ElementType& type) {
  const int size = type.is_complex() ? type.size() / 2 : type.size();
  if (size == 2) reverse_each<2>(bytes);
  if (size == 4) reverse_each<4>(bytes);
  if (size == 8) reverse_each<8>(bytes);
  if (size > 8) reverse_each<sizeof(long double)>(bytes);
}

/// The start of a buffer of bytes, as `count` elements.
Array elements(const Array& buffer, DType dtype, std::int64_t count) {
  return buffer.offset(0, count * dtype.size()).reinterpret(dtype);
}

/// Copies elements in column-major order to elements in row-major order.
void copy_tile(const Array& source, const Array& destination, const Dims& extents, Mode mode) {
  copy(source.reshape(reversed(extents)).transpose(), destination.reshape(extents), {.mode = mode});
}

}  // namespace

bool needs_transposing(const InputTensor& tensor) {
  return tensor.is_column_major && without_unit_axes(tensor.shape).size() > 1;
}

IterationSpace space_of(const InputTensor& tensor) {
  return in_both_orders(needs_transposing(tensor)
                            ? without_unit_axes(tensor.shape)
                            : Dims{tensor.size_bytes / unit_size(*tensor.type)});
}

std::int64_t tile_capacity(const OutputTensor& tensor, std::int64_t buffer_size) {
  return buffer_size / std::max(unit_size(*tensor.source->type), unit_size(*tensor.type));
}

std::int64_t input_size(const OutputTensor& tensor, const IterationSpace& tile) {
  return tile.size() * unit_size(*tensor.source->type);
}

TileConverter::Buffers::Buffers(const Device& device, std::int64_t size)
    : current(empty(device, {size}, uint8)), spare(empty_like(current)) {}

TileConverter::TileConverter(const InputFile& input, const OutputFile& output, const Device& device,
                             Mode mode, std::int64_t buffer_size)
    : input_(input), output_(output), mode_(mode), host_(device.runtime().cpu(), buffer_size) {
  if (device != host_.current.device()) device_.emplace(device, buffer_size);
}

std::optional<Misfit> TileConverter::convert(const OutputTensor& tensor,
                                             const IterationSpace& tile) {
  const std::optional<DType> from = tensor.source->type->dtype;
  const std::optional<DType> to = tensor.type->dtype;
  const bool is_column_major = tile.rank() > 1;

  read(*tensor.source, tile);
  std::optional<Misfit> misfit;
  if (from && to) {
    if (from != to || is_column_major) misfit = cast(*from, *to, tile);
  } else if (to && !to->is_builtin()) {
    round_long_doubles_to_odd(current_bytes(*tensor.source->type, tile));
    misfit = cast(float64, *to, tile);
  } else {
    if (is_column_major) transpose(*tensor.source->type, tile);
    if (to) misfit = narrow_long_doubles(current_bytes(*tensor.source->type, tile), *to, mode_);
    if (misfit) misfit->position = position_of(tile, unravel(misfit->position, tile.extents()));
  }
  if (!misfit) write(tensor, tile);
  return misfit;
}

std::span<std::byte> TileConverter::current_bytes(const ElementType& type,
                                                  const IterationSpace& tile) const {
  return host_.current.span<std::byte>().first(tile.size() * unit_size(type));
}

void TileConverter::read(const InputTensor& tensor, const IterationSpace& tile) const {
  const std::int64_t unit = unit_size(*tensor.type);
  const std::span<std::byte> bytes = current_bytes(*tensor.type, tile);
  std::span<std::byte> rest = bytes;
  for_each_run(tile, column_major, [&](std::int64_t position, std::int64_t length) {
    input_.read(tensor.offset + position * unit, rest.first(length * unit));
    rest = rest.subspan(length * unit);
  });
  if (tensor.is_big_endian) swap_byte_order(bytes, *tensor.type);
}

/// For the types that no array can hold: each element moves as a few words, on an axis of its own.
void TileConverter::transpose(const ElementType& type, const IterationSpace& tile) {
  const std::int64_t words = type.size() / uint32.size();
  const std::int64_t count = tile.size() * words;
  Dims stored = reversed(tile.extents());
  stored.push_back(words);
  Dims order;
  for (auto axis = tile.rank(); axis-- > 0;) order.push_back(axis);
  order.push_back(tile.rank());

  const Array source = elements(host_.current, uint32, count).reshape(stored).permute(order);
  copy(source, elements(host_.spare, uint32, count).reshape(source.shape()));
  std::swap(host_.current, host_.spare);
}

std::optional<Misfit> TileConverter::cast(DType from, DType to, const IterationSpace& tile) {
  const std::int64_t count = tile.size();
  const Array source = elements(host_.current, from, count);
  const Array destination = elements(host_.spare, to, count);
  try {
    if (device_) {
      // Three copies, since the planner is free to convert on the host during any that crosses.
      const Array uploaded = elements(device_->current, from, count);
      const Array converted = elements(device_->spare, to, count);
      copy(source, uploaded);
      copy_tile(uploaded, converted, tile.extents(), mode_);
      copy(converted, destination);
    } else {
      copy_tile(source, destination, tile.extents(), mode_);
    }
  } catch (const ConversionError& error) {
    return Misfit{position_of(tile, error.index()), error.value(), to_string(error.value()), to};
  }
  std::swap(host_.current, host_.spare);
  return std::nullopt;
}

void TileConverter::write(const OutputTensor& tensor, const IterationSpace& tile) const {
  const std::int64_t unit = unit_size(*tensor.type);
  std::span<const std::byte> rest = current_bytes(*tensor.type, tile);
  for_each_run(tile, row_major, [&](std::int64_t position, std::int64_t length) {
    output_.write(tensor.offset + position * unit, rest.first(length * unit));
    rest = rest.subspan(length * unit);
  });
}

}  // namespace crosscast::formats
