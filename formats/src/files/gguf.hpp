// GGUF, versions 2 and 3: a magic word, typed keys, a record for each tensor, and their data.
#pragma once

#include <string_view>

#include "files/tensor.hpp"
#include "io/source.hpp"

namespace crosscast::formats {

bool starts_as_gguf(std::string_view start);

/// The metadata has the keys that are no lists. Shapes have the outermost axis first.
Contents read_gguf(const Source& file);

}  // namespace crosscast::formats
