#include "tile_converter.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "crosscast/packing.hpp"
#include "crosscast/runtime.hpp"
#include "long_double.hpp"

namespace crosscast::formats {
namespace {

/// The bytes of so many positions of a tensor's space, in its input or its output.
std::int64_t size_of(const OutputTensor& tensor, const ElementType& type, std::int64_t positions) {
  return type.is_packed() && tensor.type == tensor.source->type ? positions
                                                                : type.size_of(positions);
}

/// FNV-1a, by Fowler, Noll and Vo.
std::uint64_t hash_of(std::string_view name) {
  std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
  for (const char byte : name) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100'0000'01B3;
  return hash;
}

Misfit misfit_of(const ConversionError& error, std::int64_t position) {
  const bool is_complex = error.source_dtype().kind() == DTypeKind::complex;
  return {position, error.value(),
          is_complex ? detail::complex_text(error.value(), error.imaginary())
                     : to_string(error.value()),
          error.destination_dtype(), error.imaginary()};
}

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

}  // namespace

bool needs_transposing(const InputTensor& tensor) {
  return tensor.is_column_major && without_unit_axes(tensor.shape).size() > 1;
}

IterationSpace space_of(const OutputTensor& tensor) {
  const InputTensor& source = *tensor.source;
  if (needs_transposing(source)) return in_both_orders(without_unit_axes(source.shape));
  const bool stays_packed = tensor.type == source.type && source.type->is_packed();
  return in_both_orders({stays_packed ? source.size_bytes : element_count(source.shape)});
}

std::int64_t tile_capacity(const OutputTensor& tensor, std::int64_t buffer_size) {
  const std::int64_t capacity =
      buffer_size / std::max({tensor.source->type->size(), tensor.type->size(), 1});
  // Four packed elements of any width fill whole bytes.
  return tensor.source->type->is_packed() || tensor.type->is_packed() ? capacity & -4 : capacity;
}

std::int64_t input_size(const OutputTensor& tensor, const IterationSpace& tile) {
  return size_of(tensor, *tensor.source->type, tile.size());
}

Rounding Conversion::rounding_at(const InputTensor& tensor, std::int64_t position) const {
  if (!rounding.is_stochastic()) return rounding;
  return Rounding::stochastic(rounding.seed() ^ (has_names ? hash_of(tensor.name) : 0), position);
}

TileConverter::Buffers::Buffers(const Device& device, std::int64_t size)
    : current(empty(device, {size}, uint8)), spare(empty_like(current)) {}

TileConverter::TileConverter(const InputFile& input, const OutputFile& output, const Device& device,
                             const Conversion& conversion, std::int64_t buffer_size)
    : input_(input),
      output_(output),
      conversion_(conversion),
      host_(device.runtime().cpu(), buffer_size) {
  if (device != host_.current.device()) device_.emplace(device, buffer_size);
}

std::optional<Misfit> TileConverter::convert(const OutputTensor& tensor,
                                             const IterationSpace& tile) {
  const ElementType& stored = *tensor.source->type;
  const std::optional<DType> from = stored.dtype;
  const std::optional<DType> to = tensor.type->dtype;
  const bool is_column_major = tile.rank() > 1;
  const bool changes = tensor.type != &stored;
  const auto keep = [this](const Array& values) {
    copy(values, elements(host_.current, values.dtype(), values.size()));
  };

  read(tensor, tile);
  std::optional<Misfit> misfit;
  if (from && to) {
    if (changes && stored.is_packed())
      keep(unpack(elements(host_.current, uint8, stored.size_of(tile.size())), *from));
    if (from != to || is_column_major) misfit = cast(*tensor.source, *from, *to, tile);
  } else if (to) {
    misfit = convert_long_doubles(tensor, tile);
  } else if (is_column_major) {
    transpose(stored, tile);
  }
  if (misfit) return misfit;
  if (to && changes && tensor.type->is_packed())
    keep(pack(elements(host_.current, *to, tile.size())));
  write(tensor, tile);
  return std::nullopt;
}

std::optional<Misfit> TileConverter::convert_long_doubles(const OutputTensor& tensor,
                                                          const IterationSpace& tile) {
  const InputTensor& source = *tensor.source;
  const DType to = tensor.type->dtype.value_or(float64);
  if (!to.is_builtin()) {
    round_long_doubles_to_odd(current_bytes(source.type->size_of(tile.size())));
    return cast(source, float64, to, tile);
  }
  if (tile.rank() > 1) transpose(*source.type, tile);
  const auto position = [&tile](std::int64_t k) {
    return position_of(tile, unravel(k, tile.extents()));
  };
  const Rounding rounding = conversion_.rounding_at(source, 0);
  std::optional<Misfit> misfit = narrow_long_doubles(
      current_bytes(source.type->size_of(tile.size())), to, conversion_.mode, rounding, position);
  if (misfit) misfit->position = position(misfit->position);
  return misfit;
}

std::span<std::byte> TileConverter::current_bytes(std::int64_t size) const {
  return host_.current.span<std::byte>().first(size);
}

void TileConverter::read(const OutputTensor& tensor, const IterationSpace& tile) const {
  const InputTensor& source = *tensor.source;
  const std::span<std::byte> bytes = current_bytes(input_size(tensor, tile));
  std::span<std::byte> rest = bytes;
  for_each_run(tile, column_major, [&](std::int64_t position, std::int64_t length) {
    const std::int64_t size = size_of(tensor, *source.type, length);
    input_.read(source.offset + size_of(tensor, *source.type, position), rest.first(size));
    rest = rest.subspan(size);
  });
  if (source.is_big_endian) swap_byte_order(bytes, *source.type);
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

std::optional<Misfit> TileConverter::cast(const InputTensor& tensor, DType from, DType to,
                                          const IterationSpace& tile) {
  const std::int64_t count = tile.size();
  const Array source = elements(host_.current, from, count);
  const Array destination = elements(host_.spare, to, count);
  std::swap(host_.current, host_.spare);
  if (!device_) return cast_where_it_lies(tensor, source, destination, tile);

  // Three copies, since the planner is free to convert on the host during any that crosses.
  const Array uploaded = elements(device_->current, from, count);
  const Array converted = elements(device_->spare, to, count);
  copy(source, uploaded);
  std::optional<Misfit> misfit = cast_where_it_lies(tensor, uploaded, converted, tile);
  if (!misfit) copy(converted, destination);
  return misfit;
}

/// From elements in column-major order to elements in row-major order.
std::optional<Misfit> TileConverter::cast_where_it_lies(const InputTensor& tensor,
                                                        const Array& source,
                                                        const Array& destination,
                                                        const IterationSpace& tile) const {
  const Array values = source.reshape(reversed(tile.extents())).transpose();
  const CopyOptions options{.mode = conversion_.mode};
  if (!conversion_.rounding.is_stochastic()) {
    try {
      copy_rounded(values, destination.reshape(tile.extents()), conversion_.rounding, options);
      return std::nullopt;
    } catch (const ConversionError& error) {
      return misfit_of(error, position_of(tile, error.index()));
    }
  }

  // Draws go by the position in the tensor, which counts on only within a run of the tile.
  const Array ordered = values.is_contiguous() ? values : values.clone();
  std::optional<Misfit> misfit;
  std::int64_t done = 0;
  for_each_run(tile, row_major, [&](std::int64_t position, std::int64_t length) {
    try {
      if (!misfit)
        copy_rounded(ordered.offset(done, length), destination.offset(done, length),
                     conversion_.rounding_at(tensor, position), options);
    } catch (const ConversionError& error) {
      misfit = misfit_of(error, position + error.index()[0]);
    }
    done += length;
  });
  return misfit;
}

void TileConverter::write(const OutputTensor& tensor, const IterationSpace& tile) const {
  std::span<const std::byte> rest = current_bytes(size_of(tensor, *tensor.type, tile.size()));
  for_each_run(tile, row_major, [&](std::int64_t position, std::int64_t length) {
    const std::int64_t size = size_of(tensor, *tensor.type, length);
    output_.write(tensor.offset + size_of(tensor, *tensor.type, position), rest.first(size));
    rest = rest.subspan(size);
  });
}

}  // namespace crosscast::formats
