#pragma once

#include <string>
#include <string_view>

#include "crosscast/dims.hpp"
#include "io/file_error.hpp"
#include "io/source.hpp"

namespace crosscast::formats {

/// For a sound file whose array is of something else.
struct NotNumbers : Error {
  NotNumbers(const Source& file, const std::string& cause)
      : Error(ErrorCode::file_format, about(file.path(), cause)) {}
};

/// The three entries of a .npy header.
struct NpyDictionary {
  std::string descr;
  bool fortran_order = false;
  Dims shape;
};

/// Parses the Python literal, as Python 2 or 3 or another language's writer spells it. On an error
/// it rejects `file`, which the text came from.
NpyDictionary parse_npy_dictionary(std::string_view text, const Source& file);

}  // namespace crosscast::formats
