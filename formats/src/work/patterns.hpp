#pragma once

#include <string>
#include <vector>

#include "files/tensor.hpp"
#include "model/model.hpp"

namespace crosscast::formats {

/// As the shell does. A whole name matches itself, so that one with brackets needs no escapes.
bool matches(const std::string& pattern, const InputTensor& tensor);
/// A quantised tensor goes by the name of its codes too.
bool matches_any(const std::vector<std::string>& patterns, const InputTensor& tensor);

/// Adds ".weight" to each pattern that then matches a tensor, and did not before.
void complete_layer_names(std::vector<std::string>& patterns, const Model& model);

}  // namespace crosscast::formats
