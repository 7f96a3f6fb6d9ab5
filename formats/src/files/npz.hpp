// NumPy's .npz format: a zip archive of .npy files, stored or deflated.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "files/header.hpp"
#include "files/tensor.hpp"
#include "io/output_path.hpp"
#include "io/source.hpp"

namespace crosscast::formats {

/// `input_dtype` gives a meaning to the members that are raw bytes.
Contents read_npz(const Source& file, std::optional<DType> input_dtype);

/// A member's checksum needs its bytes in order, so the data is first laid out in a scratch file.
Header lay_out_npz(std::span<Entry> entries, std::string_view metadata,
                   const std::filesystem::path& output);
/// Makes the archive from that. It calls `poll` now and then, which may throw.
void write_npz(std::span<const Entry> entries, const Source& scratch, const OutputPath& output,
               const std::function<void()>& poll);

}  // namespace crosscast::formats
