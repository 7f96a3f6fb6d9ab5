#include "work/patterns.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "model/linear_layers.hpp"
#include "model/quantization.hpp"

namespace crosscast::formats {

bool matches(const std::string& pattern, const InputTensor& tensor) {
  if (pattern == tensor.name) return true;
  std::string name = tensor.name;
  std::ranges::replace(name, '\0', '\1');  // fnmatch would stop there.
  return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool matches_any(const std::vector<std::string>& patterns, const InputTensor& tensor) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return matches(pattern, tensor) || (tensor.quantization != nullptr &&
                                        matches(pattern, *tensor.quantization->parts.front()));
  });
}

void complete_layer_names(std::vector<std::string>& patterns, const Model& model) {
  const auto matches_some = [&](const std::string& pattern) {
    const auto is_hit = [&](const InputTensor& tensor) { return matches(pattern, tensor); };
    return std::ranges::any_of(model.components, [&](const Component& component) {
      return std::ranges::any_of(component.quantized, is_hit) ||
             std::ranges::any_of(component.shards, [&](const Shard& shard) {
               return std::ranges::any_of(shard.contents.tensors, is_hit);
             });
    });
  };
  for (std::string& pattern : patterns) {
    const std::string completed = pattern + std::string(weight_suffix);
    if (!matches_some(pattern) && matches_some(completed)) pattern = completed;
  }
}

}  // namespace crosscast::formats
