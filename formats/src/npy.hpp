// NumPy's .npy format, versions 1 to 3: a magic string, a version, a length, a Python dictionary
// and the elements of one array.
#pragma once

#include <optional>
#include <string_view>

#include "crosscast/dtype.hpp"
#include "header.hpp"
#include "input_file.hpp"
#include "tensor.hpp"

namespace crosscast::formats {

bool starts_as_npy(std::string_view start);

/// One tensor, named after the file. `input_dtype` gives raw bytes or integers another meaning.
/// Requires a file that `starts_as_npy`.
Contents read_npy_header(const InputFile& file, std::optional<DType> input_dtype);

/// Gives the tensor its offset, and returns all that comes before it. Requires a type that the
/// format can hold.
Header lay_out_npy(OutputTensor& tensor);

}  // namespace crosscast::formats
