// The JSON of a safetensors header: its syntax, but not whether it agrees with the file.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "files/header.hpp"
#include "files/tensor.hpp"
#include "io/source.hpp"

namespace crosscast::formats {

/// The one key that names no tensor.
inline constexpr std::string_view metadata_key = "__metadata__";

/// Parses the text between two offsets. The tensors come in its order, with the offsets and sizes
/// that it states, which count from its end.
Contents parse_safetensors_json(const Source& file, std::int64_t start, std::int64_t end);

/// For tensors whose data lies back to back, in this order. `metadata` is as in Contents.
void print_safetensors_json(std::span<const Entry> entries, std::string_view metadata,
                            const TextSink& sink);

}  // namespace crosscast::formats
