#include "files/safetensors.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "files/safetensors_json.hpp"
#include "io/file_error.hpp"

namespace crosscast::formats {
namespace {

constexpr int length_size = 8;
constexpr std::uint64_t max_header_size = 100'000'000;  // The format's own limit.
constexpr std::size_t data_alignment = 8;

std::string too_long(std::uint64_t header_size) {
  return "its header of " + std::to_string(header_size) + " bytes is above the format's limit of " +
         std::to_string(max_header_size);
}

void require_matching_size(const Source& file, const InputTensor& tensor) {
  const std::optional<std::int64_t> bits = size_in_bits(*tensor.type, tensor.shape);
  if (bits && *bits % 8 == 0 && *bits / 8 == tensor.size_bytes) return;

  const std::string subject = label(tensor) + " is " + std::string(tensor.type->safetensors_name) +
                              " of shape " + to_string(tensor.shape);
  if (!bits) file.reject(subject + ", whose size overflows");
  if (*bits % 8 != 0) file.reject(subject + ", which does not end at a whole byte");
  file.reject(subject + ", which is " + std::to_string(*bits / 8) +
              " bytes, but its data_offsets span " + std::to_string(tensor.size_bytes));
}

/// The format allows no byte outside a tensor, so that a file cannot hide a second content.
/// Requires tensors in the order of their offsets.
void require_exact_cover(const Source& file, std::span<const InputTensor> tensors,
                         std::int64_t data_start) {
  std::int64_t covered = 0;
  std::string_view previous;
  for (const InputTensor& tensor : tensors) {
    if (tensor.offset < covered) {
      file.reject(label(tensor) + " overlaps tensor " + in_quotes(previous));
    }
    if (tensor.offset > covered) {
      file.reject("the " + std::to_string(tensor.offset - covered) + " bytes before " +
                  label(tensor) + " belong to no tensor");
    }
    file.require_bytes(data_start + covered, tensor.size_bytes, label(tensor));
    covered += tensor.size_bytes;
    previous = tensor.name;
  }
  if (const std::int64_t extra = file.size() - data_start - covered; extra > 0) {
    file.reject("its last " + std::to_string(extra) + " bytes belong to no tensor");
  }
}

}  // namespace

bool starts_as_safetensors(std::string_view start) {
  // The top bytes of any length worth reporting are zero, which no text has.
  if (start.size() <= length_size || start[length_size - 1] != '\0') return false;
  const std::size_t first = start.find_first_not_of(" \t\r\n", length_size);
  return first == std::string_view::npos || start[first] == '{';
}

Contents read_safetensors(const Source& file) {
  const std::uint64_t stated_size = file.read_unsigned(0, length_size);
  if (stated_size > max_header_size) file.reject(too_long(stated_size));
  const auto header_size = static_cast<std::int64_t>(stated_size);
  file.require_bytes(length_size, header_size, "its header");
  const std::int64_t data_start = length_size + header_size;

  Contents contents = parse_safetensors_json(file, length_size, data_start);
  std::ranges::sort(contents.tensors, {}, [](const InputTensor& tensor) {
    return std::tie(tensor.offset, tensor.size_bytes, tensor.name);
  });
  require_distinct_names(file, contents.tensors);
  for (const InputTensor& tensor : contents.tensors) require_matching_size(file, tensor);
  require_exact_cover(file, contents.tensors, data_start);
  for (InputTensor& tensor : contents.tensors) {
    tensor.offset += data_start;
    tensor.source = &file;
  }
  return contents;
}

Header lay_out_safetensors(std::span<Entry> entries, std::string_view metadata,
                           const std::filesystem::path& output) {
  if (std::ranges::count(entries, metadata_key, &Entry::name) > 0) {
    fail(ErrorCode::invalid_argument, output,
         "cannot hold a tensor " + in_quotes(metadata_key) +
             ": that name is reserved; rename the input");
  }
  // Wider types go first, which aligns every tensor without a gap.
  // Until then an offset is a number that keeps the order, for which a stable sort would need
  // memory.
  for (const Entry& entry : entries) *entry.offset = &entry - entries.data();
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::pair(-entry.type->bits, *entry.offset); });

  std::uint64_t text_size = 0;
  print_safetensors_json(entries, metadata,
                         [&](std::string_view piece) { text_size += piece.size(); });
  const std::size_t padding = (data_alignment - text_size % data_alignment) % data_alignment;
  const std::uint64_t stated_size = text_size + padding;
  if (stated_size > max_header_size) fail(ErrorCode::file_format, output, too_long(stated_size));

  const auto data_start = static_cast<std::int64_t>(length_size + stated_size);
  std::int64_t end = data_start;
  for (const Entry& entry : entries) *entry.offset = std::exchange(end, end + entry.size_bytes());

  return {data_start, [=](const TextSink& sink) {
            sink({reinterpret_cast<const char*>(&stated_size), length_size});
            print_safetensors_json(entries, metadata, sink);
            sink(std::string(padding, ' '));
          }};
}

}  // namespace crosscast::formats
