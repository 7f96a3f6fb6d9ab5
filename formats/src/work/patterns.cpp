#include "work/patterns.hpp"

#include <fnmatch.h>

#include <algorithm>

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

}  // namespace crosscast::formats
