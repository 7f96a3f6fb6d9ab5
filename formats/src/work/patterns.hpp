#pragma once

#include <string>
#include <vector>

#include "files/tensor.hpp"

namespace crosscast::formats {

/// As the shell does. A whole name matches itself, so that one with brackets needs no escapes.
bool matches(const std::string& pattern, const InputTensor& tensor);
/// A quantised tensor goes by the name of its codes too.
bool matches_any(const std::vector<std::string>& patterns, const InputTensor& tensor);

}  // namespace crosscast::formats
