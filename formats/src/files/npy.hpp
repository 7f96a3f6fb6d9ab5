// NumPy's .npy format, versions 1 to 3: a magic string, a version, a length, a Python dictionary
// and the elements of one array.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "crosscast/dtype.hpp"
#include "files/header.hpp"
#include "files/tensor.hpp"
#include "io/source.hpp"

namespace crosscast::formats {

bool starts_as_npy(std::string_view start);

/// One tensor, named after the file. `input_dtype` gives raw bytes or integers another meaning.
Contents read_npy(const Source& file, std::optional<DType> input_dtype);
/// The same for a member of an archive, where only raw bytes get that meaning. Absent if it holds
/// records, strings, dates or Python objects.
std::optional<InputTensor> read_npy_member(const Source& member, std::optional<DType> raw_dtype);

/// All that comes before the entry's data.
std::string npy_header(const Entry& entry);
Header lay_out_npy(std::span<Entry> entries, std::string_view metadata,
                   const std::filesystem::path& output);

}  // namespace crosscast::formats
