#include "work/tile_converter.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "crosscast/copy.hpp"
#include "crosscast/creation.hpp"
#include "crosscast/error.hpp"
#include "crosscast/packing.hpp"
#include "crosscast/runtime.hpp"
#include "crosscast/sdk/detail/text.hpp"
#include "files/elements.hpp"
#include "model/quantization.hpp"
#include "work/long_double.hpp"
#include "work/values.hpp"

namespace crosscast::formats {
namespace {

/// The bytes of so many positions of a tensor's space, in its input or its output.
std::int64_t size_of(const OutputTensor& tensor, const ElementType& type, std::int64_t positions) {
  return type.is_packed() && tensor.type == tensor.source->type ? positions
                                                                : type.size_of(positions);
}

Misfit misfit_of(const ConversionError& error, std::int64_t position) {
  const bool is_complex = error.source_dtype().kind() == DTypeKind::complex;
  return {position, error.value(),
          is_complex ? detail::complex_text(error.value(), error.imaginary())
                     : to_string(error.value()),
          error.destination_dtype(), error.imaginary()};
}

template <class Word>
std::int64_t count_zero_words(std::span<const std::byte> bytes, std::uint64_t mask) {
  std::uint32_t zeros = 0;
  for (std::size_t start = 0; start < bytes.size(); start += sizeof(Word)) {
    Word word;
    std::memcpy(&word, &bytes[start], sizeof(word));
    zeros += (word & static_cast<Word>(mask)) == 0 ? 1 : 0;
  }
  return zeros;
}

/// Of either sign, among the first values of a buffer.
std::int64_t zeros_in(const Array& buffer, const sdk::Format& format, std::int64_t count) {
  const std::span bytes = bytes_of(buffer).first(count * format.size());
  const std::uint64_t mask =
      format.is_float() && format.has_negative_zero ? format.sign_bit() - 1 : format.all_bits();
  if (format.size() == 1) return count_zero_words<std::uint8_t>(bytes, mask);
  if (format.size() == 2) return count_zero_words<std::uint16_t>(bytes, mask);
  return format.size() == 4 ? count_zero_words<std::uint32_t>(bytes, mask)
                            : count_zero_words<std::uint64_t>(bytes, mask);
}

/// The start of a buffer of bytes, as `count` elements.
Array elements(const Array& buffer, DType dtype, std::int64_t count) {
  return buffer.offset(0, count * dtype.size()).reinterpret(dtype);
}

}  // namespace

Rounding Conversion::rounding_at(const InputTensor& tensor, std::int64_t position) const {
  if (!rounding.is_stochastic()) return rounding;
  return Rounding::stochastic(rounding.seed() ^ (has_names ? sdk::detail::fnv1a(tensor.name) : 0),
                              position);
}

TileConverter::Buffers::Buffers(const Device& device, std::int64_t size)
    : current(empty(device, {size}, uint8)), spare(empty_like(current)) {}

TileConverter::TileConverter(const Sink& output, const Conversion& conversion,
                             std::int64_t buffer_size)
    : output_(output),
      conversion_(conversion),
      cpu_(conversion.device.runtime().cpu()),
      host_(cpu_, buffer_size) {
  if (conversion.device != cpu_) device_.emplace(conversion.device, buffer_size);
}

std::optional<Misfit> TileConverter::operator()(const OutputTensor& tensor,
                                                const IterationSpace& tile) {
  if (tensor.encoder) return encode(tensor, tile);
  const bool is_quantized = tensor.source->quantization != nullptr;
  if (std::optional<Misfit> misfit =
          is_quantized ? decode(tensor, tile) : convert_stored(tensor, tile))
    return misfit;

  const std::optional<DType> to = tensor.type->dtype;
  if (to && tensor.type != tensor.source->type && tensor.type->is_packed())
    keep(pack(elements(host_.current, *to, tile.size())));
  write(tensor, tile);
  return std::nullopt;
}

void TileConverter::keep(const Array& values) const {
  copy(values, elements(host_.current, values.dtype(), values.size()));
}

std::optional<Misfit> TileConverter::convert_stored(const OutputTensor& tensor,
                                                    const IterationSpace& tile) {
  const ElementType& stored = *tensor.source->type;
  const std::optional<DType> from = stored.dtype;
  const std::optional<DType> to = tensor.type->dtype;
  const bool is_column_major = tile.rank() > 1;

  read(tensor, tile);
  if (!from && to) return convert_long_doubles(tensor, tile);
  if (!from || !to) {
    if (is_column_major) transpose(stored, tile);
    return std::nullopt;
  }
  if (tensor.type != &stored && stored.is_packed())
    keep(unpack(elements(host_.current, uint8, stored.size_of(tile.size())), *from));
  if (from == to && !is_column_major) return std::nullopt;
  std::optional<Misfit> misfit = cast(*tensor.source, *from, *to, tile);
  if (!misfit) count_zeros(*from, *to, tile.size());
  return misfit;
}

std::optional<Misfit> TileConverter::decode(const OutputTensor& tensor,
                                            const IterationSpace& tile) {
  const DType to = tensor.type->dtype.value_or(float32);
  const std::int64_t count = tile.size();
  if (host_.current.size() < count * to.size()) host_ = Buffers(cpu_, count * to.size());
  const Array values = elements(host_.current, to, count);
  const bool goes_directly = conversion_.rounding == Rounding() && to.is_builtin() &&
                             to.kind() == DTypeKind::floating_point;
  try {
    if (goes_directly) {
      decode_into(*tensor.source, tile.offset(row_major), values, conversion_.mode);
      return std::nullopt;
    }
  } catch (const ConversionError&) {  // NOLINT(bugprone-empty-catch): the longer way finds which
                                      // value it was.
  }
  return cast_where_it_lies(*tensor.source,
                            read_values(cpu_, *tensor.source, tile.offset(row_major), count),
                            values, tile);
}

std::optional<Misfit> TileConverter::encode(const OutputTensor& tensor,
                                            const IterationSpace& tile) const {
  const std::int64_t first = tile.offset(row_major);
  Array values = read_values(cpu_, *tensor.source, first, tile.size());
  if (const DType dtype = tensor.type->dtype.value_or(float32); values.dtype() != dtype) {
    const Array converted = empty_like(values, dtype);
    if (std::optional<Misfit> misfit = cast_where_it_lies(*tensor.source, values, converted, tile))
      return misfit;
    values = converted;
  }
  try {
    tensor.encoder->write(
        tensor.encoder->quantize(device_ ? values.to(conversion_.device) : values), first, output_);
    return std::nullopt;
  } catch (const ConversionError& error) {
    Misfit misfit =
        misfit_of(error, first + error.index()[0] * tensor.source->shape[1] + error.index()[1]);
    misfit.has_no_scale = true;
    return misfit;
  }
}

/// After a cast, whose source is still in the spare buffer.
void TileConverter::count_zeros(DType from, DType to, std::int64_t count) const {
  if (conversion_.zeros == nullptr || from == to || !from.is_builtin() || !to.is_builtin()) return;
  const sdk::Format& source = sdk::format_of(from.id());
  const sdk::Format& result = sdk::format_of(to.id());
  const bool is_coarse = result.is_float() ? result.bits <= 8 : to != bool_ && !result.is_complex();
  if (!source.is_float() || !source.has_zero || !result.has_zero || !is_coarse) return;
  conversion_.zeros->values += count;
  if (const std::int64_t zeros = zeros_in(host_.current, result, count); zeros > 0)
    conversion_.zeros->became_zero += zeros - zeros_in(host_.spare, source, count);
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
  const std::span<std::byte> bytes = current_bytes(size_of(tensor, *source.type, tile.size()));
  if (source.strides != nullptr) return read_elements(cpu_, source, tile.offset(row_major), bytes);
  std::span<std::byte> rest = bytes;
  for_each_run(tile, column_major, [&](std::int64_t position, std::int64_t length) {
    const std::int64_t size = size_of(tensor, *source.type, length);
    source.source->read(source.offset + size_of(tensor, *source.type, position), rest.first(size));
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
